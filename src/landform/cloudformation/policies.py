"""IAM policies, which the provider takes as JSON text and CloudFormation as data."""

import json
import re
from typing import Any

from landform.cloudformation.arguments import Arguments
from landform.cloudformation.symbols import symbol
from landform.cloudformation.terms import Json, Opaque, Term, Text, terms_in, text
from landform.values.json_codec import dump_json
from landform.values.value import Value


def document(arguments: Arguments, name: str) -> Any:
    value = arguments.get(name)
    if value is None:
        return None
    if (data := _parsed(value)) is None:
        if isinstance(value, Term):
            detail = f'"{name}": The JSON must be known now, apart from values inside its strings.'
            arguments.report.inexpressible(detail, arguments.range(name), arguments.address)
        else:
            arguments.fail(name, f'"{name}" must be a JSON object.', "Invalid argument")
    elif _has_null(data):
        arguments.fail(name, f'"{name}" holds a null, which a template cannot. Leave that member out.')
        return None
    return data


def _has_null(data: Any) -> bool:
    inner = data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
    return data is None or any(map(_has_null, inner))


def _parsed(value: Any) -> dict[str, Any] | None:
    if isinstance(value, Json):
        return value.data if isinstance(value.data, dict) else None
    parts = value.parts if isinstance(value, Text) else (value,)
    # Each term is spelled as half a surrogate pair: no real text has one, and JSON takes it only inside a string.
    source = "".join(part if isinstance(part, str) else f"\ud800{at}\ud800" for at, part in enumerate(parts))

    def restored(data: Any) -> Any:
        if isinstance(data, dict):
            if any("\ud800" in key for key in data):
                raise ValueError
            return {key: restored(item) for key, item in data.items()}
        if isinstance(data, str):
            pieces = re.split("\ud800([0-9]+)\ud800", data)
            return text(*[parts[int(piece)] if at % 2 else piece for at, piece in enumerate(pieces)])
        return [restored(item) for item in data] if isinstance(data, list) else data

    try:
        data = restored(json.loads(source))
        json.dumps(data, default=str, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, IndexError, RecursionError):
        return None
    return data if isinstance(data, dict) else None


def policy_document(arguments: Arguments) -> dict[str, Value]:
    """The data source `aws_iam_policy_document`, which asks AWS nothing."""
    statements = [each for source in _statements(arguments, "source_policy_documents") for each in source]
    own = [_statement(block) for block in arguments.blocks("statement")]
    for group in (own, *_statements(arguments, "override_policy_documents")):
        for statement in group:
            sids = [each.get("Sid") for each in statements]
            if statement.get("Sid") and statement["Sid"] in sids:
                statements[sids.index(statement["Sid"])] = statement
            else:
                statements.append(statement)
    data = _present(Version=arguments.get("version", "2012-10-17"), Id=arguments.get("policy_id"), Statement=statements)
    if any(terms_in(data)):
        value = symbol(Json(data, Opaque("A policy document with deploy-time values can only be used as a policy.")))
        return {"json": value, "minified_json": value}
    return {"json": dump_json(data, 2).decode(), "minified_json": dump_json(data).decode()}


def _statements(arguments: Arguments, name: str) -> list[list[dict[str, Any]]]:
    groups = []
    for source in filter(None, arguments.items(name)):
        parsed = _parsed(source)
        found = None if parsed is None else parsed.get("Statement", [])
        found = [found] if isinstance(found, dict) else found
        if isinstance(found, list) and all(isinstance(each, dict) for each in found):
            groups.append(found)
        else:
            arguments.fail(name, f'Each of "{name}" must be a policy whose statements are known now.')
    return groups


def _statement(block: Arguments) -> dict[str, Any]:
    conditions: dict[str, dict[str, Any]] = {}
    for condition in block.blocks("condition"):
        tests = conditions.setdefault(condition.known("test", "", str), {})
        variable = _variables(condition.known("variable", "", str))
        tests[variable] = _merged(condition, "values", tests.get(variable))
    return _present(
        Sid=block.known("sid"),
        Effect=block.get("effect", "Allow"),
        Action=_one_or_many(block.get("actions")),
        NotAction=_one_or_many(block.get("not_actions")),
        Resource=_one_or_many(_variables(block.get("resources"))),
        NotResource=_one_or_many(_variables(block.get("not_resources"))),
        Principal=_principals(block, "principals"),
        NotPrincipal=_principals(block, "not_principals"),
        Condition=conditions,
    )


def _principals(block: Arguments, name: str) -> Any:
    found: dict[str, Any] = {}
    for principal in block.blocks(name):
        kind = principal.known("type", "", str)
        found[kind] = _merged(principal, "identifiers", found.get(kind))
    return "*" if found == {"*": "*"} else found


def _merged(block: Arguments, name: str, earlier: Any) -> Any:
    if earlier is None:
        return _one_or_many(_variables(block.known(name, [], list)))
    return [*(earlier if isinstance(earlier, list) else [earlier]), *_variables(block.known(name, [], list))]


def _variables(value: Any) -> Any:
    """The data source spells IAM's own `${...}` as `&{...}`."""
    if isinstance(value, list):
        return [_variables(item) for item in value]
    if isinstance(value, Text):
        return text(*map(_variables, value.parts))
    return value.replace("&{", "${") if isinstance(value, str) else value


def _one_or_many(value: Any) -> Any:
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _present(**members: Any) -> dict[str, Any]:
    return {name: value for name, value in members.items() if value not in (None, [], {})}
