"""`provisioner` and `connection` blocks."""

from landform.config import arguments
from landform.config.model import Provisioner
from landform.config.report import Report
from landform.diagnostics import error
from landform.lang.references import body_references
from landform.syntax.tree import Block, Body, Content, Reference

BLOCKS = {"provisioner": 1, "connection": 0}


def read_provisioners(content: Content, report: Report) -> tuple[tuple[Provisioner, ...], Body | None]:
    """The provisioners of a block, and the connection that they share."""
    connection = _connection(content, report)
    provisioners = []
    for block in arguments.blocks_of(content, "provisioner"):
        with report:
            provisioners.append(provisioner := _provisioner(block, report))
            if provisioner.when == "destroy":
                for body in filter(None, (provisioner.body, provisioner.connection, connection)):
                    _check_destroy_time(body, report)
    return tuple(provisioners), connection


def _connection(content: Content, report: Report) -> Body | None:
    block = arguments.single_block(content, "connection", report)
    return block.body if block else None


def _provisioner(block: Block, report: Report) -> Provisioner:
    content, rest = block.body.partial(("when", "on_failure"), {"connection": 0, "_": 0, "lifecycle": 0})
    arguments.refuse_reserved(content, ("lifecycle",), "provisioner", report)
    return Provisioner(
        type=block.labels[0],
        range=block.range,
        body=arguments.with_escaped(rest, content, report),
        connection=_connection(content, report),
        when="destroy" if _picks(content, "when", "destroy", "create", report) else "create",
        on_failure="continue" if _picks(content, "on_failure", "continue", "fail", report) else "fail",
    )


def _picks(content: Content, name: str, word: str, default: str, report: Report) -> bool:
    expression = arguments.optional(content, name)
    if expression is None:
        return False
    given = arguments.bare_reference(arguments.unquoted(expression, report))
    if given is None or given.steps or given.root not in (word, default):
        raise error(f'Invalid "{name}" keyword', f"It must be {default} or {word}.", expression.range)
    return given.root == word


def _outlives_configuration(reference: Reference) -> bool:
    return reference.root in ("self", "path", "terraform", "tofu") or arguments.is_instance_key(reference)


def _check_destroy_time(body: Body, report: Report) -> None:
    for reference in body_references(body):
        if not _outlives_configuration(reference):
            detail = (
                "Other objects may be gone by the time this runs. A destroy-time provisioner and its connection can "
                "use only self, count.index, each.key, path and terraform. Keep the value in the resource itself."
            )
            report.error("Invalid reference from destroy provisioner", detail, reference.range)
