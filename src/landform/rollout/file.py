"""Reading a rollout file."""

from pathlib import Path

from landform.config import arguments
from landform.config.named_values import read_variable
from landform.config.report import Report
from landform.diagnostics import Range, error
from landform.rollout.adoption import read_adopt, read_keep
from landform.rollout.model import Rollout, StackBlock
from landform.rollout.needs import link_stacks
from landform.syntax.parse import parse_file, read_source
from landform.syntax.tree import Block, Body

FORMAT_VERSION = 1
_STACK_ARGUMENTS = ("source", "for_each", "inputs", "backend", "depends_on", "creates_backend", "adopt", "keep")


def load_rollout(path: Path) -> Rollout:
    """Checks all that needs no evaluation. `path` is absolute."""
    if not path.exists():
        raise error("No rollout file", f"{path} does not exist. Name the file, or run where rollout.hcl is.")
    body = parse_file(read_source(path, path.name))
    _check_version(body)
    rollout, report = Rollout(path=path), Report()
    declared: dict[str, Range] = {}

    def declare(kind: str, name: str, where: Range) -> None:
        # Stacks get directories named after them, and some disks ignore case.
        first = declared.setdefault(f"{kind} {name.lower() if kind == 'stack' else name}", where)
        if first is not where:
            report.duplicate(f'{kind} "{name}"', first, where)

    for block in report.content(body, ("format_version",), {"variable": 1, "locals": 0, "stack": 1}).blocks:
        with report:
            if block.type == "locals":
                for name, attribute in block.body.just_attributes().items():
                    declare("local value", name, attribute.range)
                    rollout.locals[name] = attribute.expression
                continue
            declare(block.type, block.labels[0], block.range)
            if block.type == "variable":
                rollout.variables[block.labels[0]] = read_variable(block, report)
            else:
                rollout.stacks[block.labels[0]] = _read_stack(block, rollout, report)
    report.raise_errors()
    link_stacks(rollout)
    return rollout


def _check_version(body: Body) -> None:
    """Before anything else, since a newer file may hold what this version cannot read."""
    expression = arguments.optional(body.partial(("format_version",), {})[0], "format_version")
    if expression is None:
        return
    version = arguments.constant(expression)
    if type(version) is not int or version < 1:
        raise error("Invalid format_version", f"Write format_version = {FORMAT_VERSION}.", expression.range)
    if version > FORMAT_VERSION:
        detail = f"The file has format {version}, and this version reads format {FORMAT_VERSION}. Upgrade landform."
        raise error("Rollout file from a newer landform", detail, expression.range)


def _read_stack(block: Block, rollout: Rollout, report: Report) -> StackBlock:
    (name,) = block.labels
    arguments.check_name(name, "stack name", block, report)
    as_block = [each for each in block.body.guess().blocks if each.type == "backend"]
    if as_block and as_block[0].labels:
        detail = "The backend block of the stack's own module gives the type. Write only the settings here."
        raise error("Backend type in a rollout file", detail, as_block[0].range)
    expected = [each for each in _STACK_ARGUMENTS if each != "backend" or not as_block]
    content = report.content(block.body, expected, {"backend": 0} if as_block else {})
    where, source = arguments.required(content, "source", block).range, arguments.text(content, "source")
    if not source or "\0" in source or not (rollout.directory / source).is_dir():
        detail = f"{source!r} is not a directory. A stack's source is a path, starting from {rollout.directory}."
        raise error("Invalid stack source", detail, where)
    backend = arguments.single_block(content, "backend", report)
    return StackBlock(
        name=name,
        range=block.range,
        source=source,
        for_each=arguments.optional(content, "for_each"),
        inputs=arguments.optional(content, "inputs"),
        backend=arguments.optional(content, "backend"),
        backend_body=backend.body if backend else None,
        depends_on=tuple(
            arguments.unquoted(item, report) for item in arguments.items_of(arguments.optional(content, "depends_on"))
        ),
        creates_backend=arguments.flag(content, "creates_backend"),
        adopt=read_adopt(arguments.optional(content, "adopt")),
        keep=read_keep(arguments.optional(content, "keep")),
    )
