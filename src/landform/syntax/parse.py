"""From files and text to trees."""

from pathlib import Path

from landform.diagnostics import Range, Source, error
from landform.limits import MAX_SOURCE_BYTES
from landform.syntax.json_body import JsonBody, json_body, with_constants
from landform.syntax.json_text import parse_json
from landform.syntax.native import parse_body, parse_expression, parse_template
from landform.syntax.tree import Body, Literal

__all__ = ["decode_source", "parse_expression", "parse_file", "parse_json_constants", "parse_template", "read_source"]


def read_source(path: Path, name: str) -> Source:
    """The text of a file, which diagnostics will call `name`."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SOURCE_BYTES + 1)
    except (OSError, ValueError) as problem:
        reason = problem.strerror if isinstance(problem, OSError) else problem
        raise error("Failed to read file", f"{name} cannot be read: {reason}.") from None
    return decode_source(data, name)


def decode_source(data: bytes, name: str) -> Source:
    if len(data) > MAX_SOURCE_BYTES:
        raise error("File is too large", f"{name} is larger than {MAX_SOURCE_BYTES >> 20} MiB. Split it up.")
    try:
        return Source(name, data.decode("utf-8-sig"))
    except UnicodeDecodeError as problem:
        line = problem.object.count(b"\n", 0, problem.start) + 1
        # Only the line's number is given away: the file may hold secrets.
        where = Range(Source(name, "\n" * (line - 1)), line - 1, line - 1)
        raise error("Invalid character encoding", f"{name} is not valid UTF-8. Save it as UTF-8.", where) from None


def parse_file(source: Source) -> Body:
    return _json_file(source) if source.name.endswith(".json") else parse_body(source)


def parse_json_constants(source: Source) -> Body:
    """A JSON file whose strings are plain text, as in `.tfvars.json`."""
    return with_constants(_json_file(source))


def _json_file(source: Source) -> JsonBody:
    root = parse_json(source)
    if isinstance(root, Literal):
        raise error("Root value must be object", "The file must hold a JSON object or an array of them.", root.range)
    return json_body(root)
