"""What every view of a plan's changes agrees on."""

from landform.engine.changes import Action, Change


def is_data_removal(change: Change) -> bool:
    """Dropping a data source from the state is bookkeeping, which is never shown."""
    return change.action is Action.DELETE and change.address.resource.mode == "data"
