"""Format 3, of Terraform 0.7 to 0.11. Flatmaps and schema versions are kept as they are, for providers to upgrade."""

from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct

from landform.addresses import ConfigResource, InstanceAddress, ModulePath, ObjectKey, Resource, format_module_path
from landform.diagnostics import Error
from landform.state import wire
from landform.state.model import State, StoredObject, StoredOutput
from landform.values.convert import ConversionError
from landform.values.json_codec import decode_implied


class _Instance(Struct):
    id: str = ""
    attributes: dict[str, str] | None = None
    meta: dict[str, Raw] | None = None
    tainted: bool = False


class _Resource(Struct):
    depends_on: list[str] | None = None
    primary: _Instance | None = None
    deposed: list[_Instance] | None = None
    provider: str = ""


class _Output(Struct):
    value: Raw
    sensitive: bool = False


class _Module(Struct):
    path: list[str]
    outputs: dict[str, _Output] | None = None
    resources: dict[str, _Resource] | None = None


class _File(Struct):
    modules: list[_Module]
    serial: Annotated[int, Meta(ge=0)] = 0
    lineage: str = ""


def decode_format3(data: bytes) -> State:
    file = msgspec.json.decode(data, type=_File)
    state = State(file.lineage, file.serial)
    for module in file.modules:
        if module.path[:1] != ["root"] or not all(map(wire.is_name, module.path)):
            raise ValueError(f"{module.path!r} is not the path of a module")
        if len(module.path) == 1:
            state.outputs = {name: _output(name, output) for name, output in (module.outputs or {}).items()}
        _add_resources(state, tuple(module.path[1:]), module.resources or {})
    return state


def _output(name: str, output: _Output) -> StoredOutput:
    try:
        return StoredOutput(decode_implied(bytes(output.value)), output.sensitive)
    except (ConversionError, Error):
        raise ValueError(f'the value of output "{name}" cannot be read') from None


def _add_resources(state: State, path: ModulePath, entries: dict[str, _Resource]) -> None:
    module = wire.read_module(format_module_path(path))
    named = [(*_split_name(name), entry) for name, entry in entries.items()]
    counted = {resource for resource, index, _ in named if index is not None}
    for resource, index, entry in named:
        # Format 3 could leave the index off the first of several instances.
        address = InstanceAddress(module, resource, 0 if index is None and resource in counted else index)
        instances = {f"{number:08x}": old for number, old in enumerate(entry.deposed or (), 1)}
        for deposed, instance in [(None, entry.primary), *instances.items()]:
            if instance is None:
                continue
            if (key := ObjectKey(address, deposed)) in state.objects:
                raise ValueError(f"it holds {key} twice")
            state.objects[key] = _object(path, resource, entry, instance)


def _split_name(name: str) -> tuple[Resource, int | None]:
    parts = name.split(".")
    is_data = parts[0] == "data" and len(parts) > 2
    rest = parts[1:] if is_data else parts
    if len(rest) not in (2, 3) or not all(map(wire.is_name, rest[:2])) or not all(map(str.isdecimal, rest[2:])):
        raise ValueError(f"{name!r} is not the address of a resource")
    return Resource("data" if is_data else "managed", rest[0], rest[1]), int(rest[2]) if rest[2:] else None


def _object(path: ModulePath, resource: Resource, entry: _Resource, instance: _Instance) -> StoredObject:
    meta = dict(instance.meta or {})
    version = msgspec.json.decode(meta.pop("schema_version", b"0"), type=Annotated[int, Meta(ge=0)], strict=False)
    flatmap = dict(instance.attributes or {})
    if instance.id and not flatmap.get("id"):
        flatmap["id"] = instance.id
    return StoredObject(
        wire.read_provider(_provider(path, resource, entry.provider)),
        None,
        version,
        flatmap,
        instance.tainted,
        msgspec.json.encode(meta) if meta else b"",
        dependencies=_dependencies(path, entry.depends_on or []),
    )


def _provider(path: ModulePath, resource: Resource, text: str) -> str:
    if text.startswith(("provider.", "module.")):
        return text
    # Before Terraform 0.11 it was `aws.east`, or left for the resource type to imply.
    local = f"provider.{text or resource.type.partition('_')[0]}"
    return f"{format_module_path(path)}.{local}" if path and text else local


def _dependencies(path: ModulePath, names: list[str]) -> tuple[str, ...]:
    """Format 4 lists resources only, so mentions of modules, locals and variables are dropped."""
    found = set()
    for name in names:
        parts = name.split(".")
        size = 3 if parts[0] == "data" else 2
        if parts[0] not in ("module", "local", "var") and len(parts) >= size and all(map(wire.is_name, parts[:size])):
            found.add(str(ConfigResource(path, _split_name(".".join(parts[:size]))[0])))
    return tuple(sorted(found))
