"""Evaluates provisioner blocks, checks them while planning and runs them at apply."""

from collections.abc import Mapping

from landform.addresses import ObjectKey
from landform.config.model import Provisioner, Removed, ResourceBlock
from landform.diagnostics import Error, error
from landform.engine.evaluation.evaluator import Instance
from landform.engine.events import ProvisionerFinished, ProvisionerOutput, ProvisionerStarted
from landform.engine.run import Run
from landform.lang.decode import decode_body
from landform.lang.scope import Scope
from landform.provision.job import Job
from landform.provision.steps import CONNECTION, Provisioners, check, schema_of
from landform.syntax.bodies import merge_bodies
from landform.values.marks import unmark_deep
from landform.values.value import Value, is_wholly_known


def _job(owner: ResourceBlock | Removed, step: Provisioner, scope: Scope, bindings: Mapping[str, Value]) -> Job:
    try:
        schema = schema_of(step.type)
    except Error as failure:
        raise Error(each.located(step.range) for each in failure.diagnostics) from None
    config, marks = unmark_deep(decode_body(step.body, schema, scope, bindings))
    body = step.connection or owner.connection
    if step.connection is not None and owner.connection is not None:
        body = merge_bodies(owner.connection, step.connection)
    connection = None if body is None else decode_body(body, CONNECTION, scope, bindings)
    return Job(step.type, config, connection, secret=bool(marks))


def check_provisioners(run: Run, instance: Instance, planned: Value) -> None:
    """Find what can be found before the object exists."""
    block, context = instance.node.block, run.context
    for step in block.provisioners:
        job = _job(block, step, instance.scope, instance.bindings(planned))
        context.report(check(job, context.directory, context.environ), step.range, str(instance.address))


async def run_provisioners(
    run: Run,
    provisioners: Provisioners,
    key: ObjectKey,
    owner: ResourceBlock | Removed,
    when: str,
    scope: Scope,
    bindings: Mapping[str, Value],
) -> None:
    for step in owner.provisioners:
        if step.when != when:
            continue
        job = _job(owner, step, scope, bindings)
        if not is_wholly_known(job.config):
            raise error("Value still unknown at apply", "The provisioner cannot run.", step.range)
        try:
            await _run_one(run, provisioners, key, step, job)
        except Error as failure:
            problems = [each.located(step.range, str(key)) for each in failure.diagnostics]
            if step.on_failure == "fail" or run.context.interrupt.requested:
                raise Error(problems) from None
            run.evaluator.soften(problems)


async def _run_one(run: Run, provisioners: Provisioners, key: ObjectKey, step: Provisioner, job: Job) -> None:
    context, failed = run.context, True
    context.emit(ProvisionerStarted(key, step.type))
    try:
        await provisioners.run(
            job,
            str(key),
            lambda line: context.emit(ProvisionerOutput(key, step.type, line)),
            lambda problem: context.warn(problem.located(step.range, str(key))),
        )
        failed = False
    finally:
        context.emit(ProvisionerFinished(key, step.type, failed))
