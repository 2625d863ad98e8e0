"""Small projects on disk, written in one string each."""

import re

from landform.config.loader import load_config
from landform.diagnostics import Error


def write(directory, text):
    """`@name ` starts a file (the first is main.tf), and in native syntax `;` ends a line."""
    parts = ["main.tf", *re.split(r"@(\S+) ", text)]
    for name, content in zip(parts[::2], parts[1::2], strict=True):
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(content.replace(";", "\n"), encoding="utf-8")


def load(directory, text, **options):
    write(directory, text)
    return load_config(directory, **options)


def errors(directory, text, **options):
    try:
        load(directory, text, **options)
    except Error as problem:
        return [diagnostic.summary for diagnostic in problem.diagnostics if diagnostic.is_error]
    return []
