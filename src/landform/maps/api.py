"""The way in: from a folder, a file or a state to a map, and from a map to a picture."""

from pathlib import Path

from landform.diagnostics import error
from landform.maps.derive.build import build_map
from landform.maps.inputs.detect import STANDARD_INPUT, read_bytes, read_path
from landform.maps.inputs.state import state_items
from landform.maps.inventory import Inventory
from landform.maps.model import Map, View
from landform.maps.writers.formats import Style, write
from landform.state.model import State
from landform.workspace.directory import WorkingDirectory

Source = Path | bytes | State


def draw(
    source: Source,
    directory: WorkingDirectory,
    format: str = "svg",
    view: View | None = None,
    style: Style | None = None,
) -> bytes:
    """The map of a configuration, blueprint, state or plan, as a file of the format given."""
    return write(read_map(source, directory, view), format, style)


def read_map(source: Source, directory: WorkingDirectory, view: View | None = None) -> Map:
    """`directory` supplies variables and the start of a relative path, and is told of warnings."""
    result = build_map(read_inventory(source, directory), view or View())
    if isinstance(source, Path):
        result.title = (directory.path / source).resolve().name
    elif isinstance(source, State):
        result.title = directory.path.name
    return result


def read_inventory(source: Source, directory: WorkingDirectory) -> Inventory:
    try:
        if isinstance(source, State):
            inventory = Inventory(state_items(source))
        elif isinstance(source, bytes):
            inventory = read_bytes(source, directory, STANDARD_INPUT, directory.path)
        else:
            inventory = read_path(directory.path / source, directory, str(source))
    except RecursionError:
        raise error("Unreadable input", "A value in it is nested too deeply to map.") from None
    directory.warn(inventory.warnings)
    return inventory
