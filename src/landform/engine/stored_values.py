"""Evaluating a configuration against a state as it stands, without planning."""

from landform.addresses import ObjectKey
from landform.engine.evaluation.evaluator import Instance
from landform.engine.objects import decode_stored
from landform.engine.run import Run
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
