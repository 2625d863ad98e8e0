"""The fenced examples of a page in docs/. One whose first line is `# NAME.EXT` is a file."""

import re
from pathlib import Path

_FILE_HEADER = re.compile(r"# ([\w/.-]+\.\w+)\n")


def examples(page, language):
    text = (Path(__file__).parents[2] / "docs" / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)


def example_files(page, language):
    return {match[1]: text for text in examples(page, language) if (match := _FILE_HEADER.match(text))}
