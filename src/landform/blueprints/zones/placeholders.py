"""`{{.KEY}}` in an imported file. Values go in after parsing, so none can change the file's structure."""

import re
from collections.abc import Mapping

from landform.blueprints.document import Node, Scalar, parse_document
from landform.diagnostics import Source, did_you_mean, error
from landform.limits import MAX_BLUEPRINT_BYTES

# Private-use characters, which YAML takes as plain text wherever they stand.
_OPEN, _FILL = "\ue000", "\ue001"


def parse_template(source: Source) -> Node:
    """Each placeholder is masked by text of the same length, so that positions hold for the file as written."""
    written = source.text
    source.text = re.sub(r"\{\{[^{}\n]*\}\}", _mask, written)
    try:
        return parse_document(source)
    finally:
        source.text = written


def _mask(found: re.Match[str]) -> str:
    key = re.fullmatch(r"\{\{\s*\.([A-Za-z0-9_]+)\s*\}\}", found[0])
    return f"{_OPEN}{key[1] if key else ''}".ljust(len(found[0]), _FILL)


def fill(scalar: Scalar, data: Mapping[str, Scalar]) -> Scalar:
    if _OPEN not in scalar.text:
        return scalar
    parts = re.split(f"{_OPEN}([A-Za-z0-9_]*){_FILL}+", scalar.text)
    values = [_value(key, scalar, data) for key in parts[1::2]]
    parts[1::2] = [value.text for value in values]
    if sum(map(len, parts)) > MAX_BLUEPRINT_BYTES:
        raise error("Blueprint is too large", f"This value grows past {MAX_BLUEPRINT_BYTES >> 20} MiB.", scalar.range)
    return Scalar(scalar.range, "".join(parts), scalar.bare and all(value.bare for value in values))


def _value(key: str, scalar: Scalar, data: Mapping[str, Scalar]) -> Scalar:
    if not key:
        raise error("Unsupported template action", "Only {{.KEY}} is filled in. Write the rest out.", scalar.range)
    if key not in data:
        detail = f'The import of this file gives no "{key}" under data.{did_you_mean(key, data)}'
        raise error("Missing template data", detail, scalar.range)
    return data[key]
