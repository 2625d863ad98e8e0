"""Writing `.tf.json`. Every string is plain text, and is escaped as such, unless it is `Raw`."""

import json
import re
from collections.abc import Callable
from typing import Any

_ESCAPES = {"\n": "\\n", '"': '\\"', "\\": "\\\\"}


class Raw(str):
    """Written as it is: a template, or text in a place that is not one, such as a variable's default."""

    __slots__ = ()


def escape(text: str) -> Raw:
    if isinstance(text, Raw):
        return text
    # OpenTofu stops reading a template at a carriage return that stands alone.
    return Raw(re.sub(r"(?<![$%])([$%]*)\r(?!\n)", r'${"\1\\r"}', _doubled(text)))


def _doubled(text: str) -> str:
    return text.replace("${", "$${").replace("%{", "%%{")


def expression(source: str) -> Raw:
    """`source` is in the native syntax. Any user's text in it must have gone through `quote`."""
    return Raw(f"${{{source}}}")


def quote(text: str) -> str:
    """Plain text as a string literal inside an expression."""
    body = re.sub(r'[\x00-\x1f"\\]', lambda found: _ESCAPES.get(found[0], f"\\u{ord(found[0]):04x}"), _doubled(text))
    return f'"{body}"'


def template(*parts: str) -> str:
    """Plain text and `Raw` parts, joined so that neither changes the meaning of its neighbour."""
    if not any(isinstance(part, Raw) for part in parts):
        return "".join(parts)
    runs: list[str] = []
    for part in filter(None, parts):
        if runs and not isinstance(part, Raw) and not isinstance(runs[-1], Raw):
            runs[-1] += part
        else:
            runs.append(part)
    result = ""
    for run in map(escape, runs):
        if run.startswith(("$", "%", "{")) and (signs := result[len(result.rstrip("$%")) :]):
            result = result.removesuffix(signs) + expression(f'"{signs}"')
        result += run
    return Raw(result)


def verbatim(data: Any) -> Any:
    """Data for a place where strings are not templates."""
    return _map_strings(data, Raw)


def identifier(name: str) -> str:
    """The nearest name that a block may have. Two names may give the same one."""
    cleaned = re.sub("[^A-Za-z0-9_-]", "_", name)
    return cleaned if re.match("[A-Za-z_]", cleaned) else f"_{cleaned}"


def dump(document: dict[str, Any]) -> str:
    return json.dumps(_map_strings(document, escape), indent=2, ensure_ascii=False) + "\n"


def _map_strings(data: Any, change: Callable[[str], str]) -> Any:
    if isinstance(data, dict):
        return {change(key): _map_strings(item, change) for key, item in data.items()}
    if isinstance(data, list | tuple):
        return [_map_strings(item, change) for item in data]
    return change(data) if isinstance(data, str) else data
