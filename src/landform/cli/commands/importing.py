"""`import`."""

from landform.cli.command import Command
from landform.cli.flags import COMPACT_WARNINGS, INPUT, LOCKING, PARALLELISM, STATE_FILES, VARIABLES
from landform.cli.invocation import Invocation
from landform.syntax.address import parse_instance


def _import(call: Invocation) -> None:
    address, id_ = parse_instance(call.arguments.words[0]), call.arguments.words[1]
    call.run(lambda workspace: workspace.import_object(address, id_))
    call.view.message(f"\nImport successful! The state now tracks {address}.")


IMPORT = Command(
    _import,
    "landform import aws_instance.web i-0123456789abcdef0",
    (*VARIABLES, INPUT, *LOCKING, PARALLELISM, COMPACT_WARNINGS, *STATE_FILES),
    "ADDRESS ID",
    ("config", "ignore-remote-version"),
)
