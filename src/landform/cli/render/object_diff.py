"""The diff of a whole object or output, with its secrets hidden unless they were asked for."""

from landform.cli.render.block_diff import diff_block
from landform.cli.render.diff_model import NO_PATHS, Diff, PathTree
from landform.cli.render.value_diff import diff_values
from landform.schema.model import Block
from landform.schema.secrets import sensitive_paths
from landform.values.marks import mark_paths, unmark_deep
from landform.values.types import DYNAMIC
from landform.values.value import SENSITIVE, Value, mark

_SECRET = frozenset({SENSITIVE})


def diff_object(
    before: Value, after: Value, block: Block, forcing: PathTree = NO_PATHS, *, show_sensitive: bool = False
) -> Diff:
    old, new = (unmark_deep(side)[0] if show_sensitive else _with_schema_marks(side, block) for side in (before, after))
    return diff_block(old, new, block, forcing)


def output_value(value: Value, sensitive: bool, *, show_sensitive: bool = False) -> Value:
    if show_sensitive:
        return unmark_deep(value)[0]
    return mark(value, _SECRET) if sensitive else value


def diff_output(before: Value | None, after: Value | None) -> Diff:
    return diff_values(before, after, DYNAMIC)


def _with_schema_marks(value: Value, block: Block) -> Value:
    """A state from an older tool may not list what its provider now calls sensitive."""
    paths = sensitive_paths(block, unmark_deep(value)[0])
    return mark_paths(value, [(path, _SECRET) for path in paths]) if paths else value
