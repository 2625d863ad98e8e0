"""Evaluating a configuration against a state as it stands, without planning."""

from collections.abc import Iterable

from landform.addresses import ObjectKey
from landform.diagnostics import Diagnostic
from landform.engine.evaluation.evaluator import Instance
from landform.engine.graph.nodes import Node, ProviderNode, ResourceNode
from landform.engine.objects import decode_stored
from landform.engine.run import Run
from landform.engine.schedule import run_steps
from landform.state.model import State
from landform.values.value import EPHEMERAL, Unknown, mark


def publish_stored(run: Run, instance: Instance, state: State) -> None:
    """An instance that the state lacks, or holds in an older schema, is unknown."""
    schema, stored = run.schema_of(instance.node), state.objects.get(ObjectKey(instance.address))
    if stored is not None and stored.attributes is not None and stored.schema_version == schema.version:
        instance.publish(decode_stored(stored, schema))
    elif instance.address.resource.mode == "ephemeral":
        instance.publish(mark(Unknown(schema.block.type), frozenset({EPHEMERAL})))
    else:
        instance.publish(Unknown(schema.block.type))
        if stored is None:
            instance.values.leave_out(instance.address.key)


async def evaluate_stored(run: Run, nodes: Iterable[Node], state: State) -> list[Diagnostic]:
    """Evaluate nodes without asking any provider, and give the errors."""

    def visit(node: Node) -> None:
        if isinstance(node, ResourceNode):
            for instance in run.evaluator.instances(node):
                publish_stored(run, instance, state)
        elif not isinstance(node, ProviderNode):
            run.evaluator.visit(node)

    run.evaluator.conditions_only_warn = True
    return await run_steps(nodes, visit, run.limiter)
