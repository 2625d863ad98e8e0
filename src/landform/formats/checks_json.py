"""The `checks` of a plan or state."""

from collections.abc import Iterable

from landform.addresses import format_module, format_module_path
from landform.formats.masks import Json, present
from landform.state.model import CheckedObject, CheckResult
from landform.syntax.address import parse_config_resource, parse_instance


def checks_json(checks: Iterable[CheckResult]) -> list[Json]:
    return [
        {
            "address": _static_address(check),
            "status": check.status,
            **present(instances=[_instance(check, item) for item in sorted(check.objects, key=lambda o: o.address)]),
        }
        for check in sorted(checks, key=lambda check: check.address)
    ]


def _static_address(check: CheckResult) -> Json:
    if check.kind == "resource":
        path, (mode, type_, name) = parse_config_resource(check.address)
        fields = present(kind="resource", mode=mode, module=format_module_path(path), name=name, type=type_)
    else:
        module, name = _split(check.address)
        fields = present(kind="output_value" if check.kind == "output" else check.kind, module=module, name=name)
    return fields | {"to_display": check.address}


def _instance(check: CheckResult, item: CheckedObject) -> Json:
    if check.kind == "resource":
        instance = parse_instance(item.address)
        address = present(module=format_module(instance.module))
        if instance.key is not None:
            address["instance_key"] = instance.key
    else:
        address = present(module=_split(item.address)[0])
    problems = [{"message": message} for message in item.failures]
    return {"address": address | {"to_display": item.address}, "status": item.status, **present(problems=problems)}


def _split(address: str) -> tuple[str, str]:
    """The module and the name in an address such as `module.a.output.name`."""
    rest, _, name = address.rpartition(".")
    return rest.rpartition(".")[0], name
