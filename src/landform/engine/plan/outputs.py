"""Changes to the root module's outputs."""

from collections.abc import Mapping

from landform.config.model import Output
from landform.engine.changes import Action, OutputChange
from landform.state.model import StoredOutput
from landform.values.equality import equals
from landform.values.marks import unmark_deep
from landform.values.paths import unknown_as_null
from landform.values.value import NULL, Null, Value


def output_change(before: StoredOutput | None, output: Output | None, value: Value) -> OutputChange:
    """`output` is None for one that goes away."""
    old, was_sensitive = (NULL, False) if before is None else (before.value, before.sensitive)
    if output is None:
        return OutputChange(Action.DELETE, old, NULL, was_sensitive, was_sensitive)
    new = unmark_deep(value)[0]
    if isinstance(new, Null) and isinstance(old, Null):
        action = Action.NO_OP
    elif before is None:
        action = Action.CREATE
    else:
        action = Action.NO_OP if equals(old, new) is True and was_sensitive == output.sensitive else Action.UPDATE
    return OutputChange(action, old, new, output.sensitive, was_sensitive)


def store_outputs(stored: dict[str, StoredOutput], declared: Mapping[str, Output], values: Mapping[str, Value]) -> None:
    for name, marked in values.items():
        value = unknown_as_null(unmark_deep(marked)[0])
        if isinstance(value, Null):
            stored.pop(name, None)
        else:
            stored[name] = StoredOutput(value, declared[name].sensitive, declared[name].deprecated)
