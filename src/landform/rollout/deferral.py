"""Telling a plan that has failed from one that has to wait for other stacks."""

from collections.abc import Collection

from landform.diagnostics import Diagnostic
from landform.engine.evaluation.expansion import UNKNOWN_EXPANSION
from landform.engine.provider_pool import UNKNOWN_PROVIDER_CONFIG
from landform.rollout.jobs import Job
from landform.values.value import is_wholly_known

# These are also given for values that are wrong. Such a stack fails once its inputs are known.
_NEEDS_KNOWN = {
    "Unknown backend setting": "its backend settings",
    "Invalid module source": "the source of a module",
    "Invalid module version": "the version of a module",
    "Invalid provider instance key": "the key of a provider",
    "Invalid import id argument": "the id of an import",
    "Invalid import identity argument": "the identity of an import",
    "Invalid import to argument": "the target of an import",
}


def reason_to_defer(job: Job, errors: list[Diagnostic], unreadable: Collection[str]) -> str:
    """Nothing unless every error may go away. `unreadable` holds the addresses whose read or import failed."""
    reasons = [_reason(job, each, unreadable) for each in errors]
    return reasons[0] if all(reasons) else ""


def _reason(job: Job, problem: Diagnostic, unreadable: Collection[str]) -> str:
    unknown = sorted(name for name, value in job.options.variables.items() if not is_wholly_known(value))
    if unknown and (what := _unknown_part(problem)):
        where = f" at {problem.range}" if problem.range else ""
        return f"{what}{where} cannot be worked out before these inputs are known: {', '.join(unknown)}"
    if not job.upstream_pending:
        return ""
    if problem.code == "backend-failed" and not job.recorded_place:
        return f"its backend cannot be reached before the stacks that it needs are applied ({problem.detail})"
    if problem.address in unreadable:
        return f"{problem.address} cannot be read before the stacks that it needs are applied ({problem.summary})"
    return ""


def _unknown_part(problem: Diagnostic) -> str:
    if problem.code == UNKNOWN_EXPANSION:
        return "the count or for_each"
    if problem.code == UNKNOWN_PROVIDER_CONFIG:
        return "the provider settings"
    return _NEEDS_KNOWN.get(problem.summary, "")
