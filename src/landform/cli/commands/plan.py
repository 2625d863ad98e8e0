"""`plan`, and the planning options that `apply` shares."""

from landform.cli.arguments import Flag
from landform.cli.command import Command
from landform.cli.flags import COMPACT_WARNINGS, INPUT, JSON, LOCKING, PARALLELISM, SHOW_SENSITIVE, STATE, VARIABLES
from landform.cli.invocation import Invocation
from landform.diagnostics import error
from landform.engine.changes import PlanMode, PlanOptions
from landform.syntax.address import parse_instance, parse_target
from landform.syntax.parse import read_source

TARGETING = (
    Flag("target", "Plan only this module or resource, and what it needs. May be repeated.", "ADDRESS"),
    Flag("target-file", "Read -target addresses from a file, one a line.", "FILE"),
    Flag("exclude", "Leave out this module or resource, and what needs it. May be repeated.", "ADDRESS"),
    Flag("exclude-file", "Read -exclude addresses from a file, one a line.", "FILE"),
)
NO_REFRESH = Flag("refresh", "Trust the state instead of reading each object again.", on=True)
PLANNING = (
    Flag("destroy", "Plan to destroy everything."),
    Flag("refresh-only", "Plan only to update the state to match the real objects."),
    NO_REFRESH,
    Flag("replace", "Replace this instance even if nothing in it changed. May be repeated.", "ADDRESS"),
    *TARGETING,
)
_CONCISE = Flag("concise", "Print no progress lines.")
RUNNING = (*VARIABLES, INPUT, *LOCKING, PARALLELISM, COMPACT_WARNINGS, _CONCISE, SHOW_SENSITIVE, JSON)
LACKING = (
    "allow-deferral",
    "consolidate-errors",
    "consolidate-warnings",
    "deprecation",
    "ignore-remote-version",
    "invoke",
    "json-into",
    "suppress-forget-errors",
)


def plan_options(call: Invocation, mode: PlanMode = "normal") -> PlanOptions:
    arguments = call.arguments
    arguments.refuse_together("destroy", "refresh-only", "replace")
    mode = "destroy" if arguments.on("destroy") else "refresh-only" if arguments.on("refresh-only") else mode
    refresh = arguments.on("refresh") or not arguments.all("refresh")
    if mode == "refresh-only" and not refresh:
        raise error("Incompatible options", "-refresh-only with -refresh=false would do nothing.")
    targets, excludes = (tuple(map(parse_target, _addresses(call, name))) for name in ("target", "exclude"))
    if targets and excludes:
        raise error("Incompatible options", "-target and -exclude cannot be used together.")
    replace = tuple(map(parse_instance, arguments.all("replace")))
    for address in replace:
        if address.resource.mode != "managed":
            raise error(
                "Invalid -replace address", f"Only managed resources can be replaced, and {address} is not one."
            )
    return PlanOptions(mode=mode, refresh=refresh, targets=targets, excludes=excludes, replace=replace)


def _addresses(call: Invocation, flag: str) -> list[str]:
    addresses = call.arguments.all(flag)
    for name in call.arguments.all(f"{flag}-file"):
        lines = map(str.strip, read_source(call.path / name, name).text.splitlines())
        found = [line for line in lines if line and not line.startswith("#")]
        if not found:  # an empty list would mean "everything"
            raise error("No addresses", f"{name}, given with -{flag}-file, names no module or resource.")
        addresses += found
    return addresses


def _plan(call: Invocation) -> int:
    options, out = plan_options(call), call.arguments.text("out")
    proposal, schemas = call.run(lambda workspace: workspace.plan(options))
    if out:
        from landform.workspace.plan_file import save_plan

        save_plan(call.path / out, proposal)
    call.view.plan(proposal.plan, schemas)
    if out and proposal.plan.has_changes and not call.in_automation:
        from shlex import quote

        call.view.message(f"\nSaved the plan to: {out}\nTo apply exactly this plan, run: landform apply {quote(out)}")
    return 2 if proposal.plan.has_changes and call.arguments.on("detailed-exitcode") else 0


PLAN = Command(
    _plan,
    "landform plan -var region=eu-west-1 -out=tfplan",
    (
        Flag("out", "Save the plan, for apply to carry out exactly.", "FILE"),
        Flag("detailed-exitcode", "Exit with 2 if there are changes, 0 if there are none."),
        *PLANNING,
        *RUNNING,
        STATE,
    ),
    lacking=(*LACKING, "generate-config-out"),
    streams=True,
)
