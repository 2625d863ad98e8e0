"""The entry to the exporter."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from landform.cloudformation.attempt import Attempt, Exporter
from landform.cloudformation.blame import explained
from landform.cloudformation.report import Report, once_each
from landform.cloudformation.sources import load_source
from landform.cloudformation.text import Format, check_limits, dump_template
from landform.cloudformation.variables import Input, read_inputs
from landform.config.inputs import VariableSource, collect_variables
from landform.config.model import Config
from landform.diagnostics import Diagnostic, Error, did_you_mean, error
from landform.values.value import Value


class Exported(Struct, frozen=True):
    template: dict[str, Any]
    text: str
    notes: list[Diagnostic]  # each thing that was fixed, added or left out


def export_cloudformation(
    path: Path,
    *,
    format: Format = "json",
    variables: Mapping[str, Value] | None = None,
    variable_sources: Sequence[VariableSource] = (),
    environ: Mapping[str, str] | None = None,
    workspace: str = "default",
) -> Exported:
    """Export a directory, one configuration file or a blueprint. Raises `Error` with all that cannot be expressed."""
    directory, environ = path if path.is_dir() else path.parent, environ or {}
    config = load_source(path, environ)
    module = config.root.module
    given, warnings = collect_variables(module, directory, variable_sources, environ)
    for name in (variables or {}).keys() - module.variables.keys():
        raise error(
            "Value for undeclared variable", f'There is no variable "{name}".{did_you_mean(name, module.variables)}'
        )
    inputs = read_inputs(module, {**given, **(variables or {})})
    report = Report()
    report.notes += [*config.warnings, *warnings]
    _check_state_blocks(config, report)
    try:
        attempt = _best_attempt(Exporter(config, directory, inputs, workspace), inputs, report)
    except RecursionError:
        raise error("Nesting too deep", "An expression or value has too many levels to export. Flatten it.") from None
    text = dump_template(attempt.template, format)
    check_limits(attempt.template, text, report)
    if report.errors:
        raise Error(report.errors)
    return Exported(attempt.template, text, once_each(report.notes + attempt.report.notes))


def _check_state_blocks(config: Config, report: Report) -> None:
    for tree in config.root.walk():
        for block in tree.module.imports:
            detail = "A stack would create this resource, not adopt it. Remove the import block."
            report.error("Import cannot be exported", detail, block.range)
    for where in [each.range for each in config.root.module.moved] + [
        each.range for each in config.root.module.removed
    ]:
        report.note("Not carried over", "This block is about a state, and a new stack has none.", where)


def _best_attempt(exporter: Exporter, inputs: Mapping[str, Input], report: Report) -> Attempt:
    """Fix every variable that can be fixed, then free as many as the template can express."""
    free = [name for name, each in inputs.items() if each.is_forced]
    best = exporter.attempt(free)
    if best.report.errors or report.errors:
        raise Error(explained(report.errors + best.report.errors, best.graph, inputs))
    reasons = {name: each.obstacle for name, each in inputs.items() if each.obstacle and not each.is_forced}
    pending = [[name for name in inputs if name not in free and name not in reasons]]
    while pending:
        if not (group := pending.pop()):
            continue
        trial = exporter.attempt([*free, *group])
        if not trial.report.errors:
            free, best = [*free, *group], trial
        elif len(group) > 1:
            pending += [group[len(group) // 2 :], group[: len(group) // 2]]
        else:
            reasons[group[0]] = f"a parameter cannot do what it is used for, at {trial.report.errors[0].range}"
    for name, reason in reasons.items():
        report.note("Variable is fixed", f"var.{name} is fixed at its value, as {reason}.", inputs[name].variable.range)
    return best
