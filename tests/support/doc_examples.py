"""The fenced examples of the README and the pages in docs/. One whose first line is `# NAME.EXT` is a file."""

import re
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}
_FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)
_FILE_HEADER = re.compile(r"# ([\w/.-]+\.\w+)\n")


def blocks(page):
    """Each block's language and text."""
    return [(language, textwrap.dedent(text)) for language, text in _FENCE.findall(PAGES[page].read_text("utf-8"))]


def prose(path):
    return _FENCE.sub("", path.read_text("utf-8"))


def examples(page, language):
    return [text for found, text in blocks(page) if found == language]


def example_files(page, language):
    return {match[1]: text for text in examples(page, language) if (match := _FILE_HEADER.match(text))}


def lines_of(text):
    return [line for line in text.replace("\\\n", " ").splitlines() if line.strip()]


def filled_in(text, values):
    """An example with real values for its placeholders, such as hosts, ids and paths."""
    for placeholder, value in values.items():
        assert placeholder in text, f"{placeholder!r} is not in the example"
        text = text.replace(placeholder, str(value))
    return text
