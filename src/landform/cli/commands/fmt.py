"""`fmt`."""

import codecs
import sys
from functools import partial

from landform.cli.arguments import Flag
from landform.cli.command import Command
from landform.cli.invocation import Invocation
from landform.config.report import Report
from landform.diagnostics import Source, error
from landform.formatting.files import files_under, overwrite, unified_diff
from landform.formatting.source import format_source
from landform.install.files import reporting_os_errors
from landform.limits import MAX_SOURCE_BYTES
from landform.syntax.parse import decode_source, read_source

_FAILED, _UNFORMATTED = 2, 3  # the peers' exit codes


def _fmt(call: Invocation) -> int:
    targets, report, changed = call.arguments.words or ["."], Report(), False
    if "-" in targets and len(targets) > 1:
        raise error("Incompatible arguments", "Format standard input or files, not both.")
    for target in targets:
        with report, reporting_os_errors(f"Cannot read {target}"):
            find = partial(files_under, call.path, recursive=call.arguments.on("recursive"))
            for name in [target] if target == "-" else find(target):
                with report:
                    changed |= _format_input(call) if target == "-" else _format_file(call, name)
    if report.errors:
        call.view.diagnostics(report.diagnostics)
        return _FAILED
    return _UNFORMATTED if changed and call.arguments.on("check") else 0


def _format_input(call: Invocation) -> bool:
    data = sys.stdin.buffer.read(MAX_SOURCE_BYTES + 1) if sys.stdin else b""
    source = decode_source(data, "<stdin>")
    old, new = _as_saved(source, data), format_source(source)
    _show(call, source.name, old, new, listing=False)
    return old != new


def _format_file(call: Invocation, name: str) -> bool:
    arguments, path = call.arguments, call.path / name
    source = read_source(path, name)
    with path.open("rb") as file:
        old, new = _as_saved(source, file.read(len(codecs.BOM_UTF8))), format_source(source)
    writing = arguments.on("write") and not arguments.on("check")
    if writing and old != new:
        with reporting_os_errors(f"Failed to write {name}"):
            overwrite(path, new.encode())
    _show(call, name, old, new, listing=arguments.on("list"), written=writing)
    return old != new


def _as_saved(source: Source, start: bytes) -> str:
    """Formatting drops a byte order mark, so a file with one is not formatted yet."""
    return "\ufeff" + source.text if start.startswith(codecs.BOM_UTF8) else source.text


def _show(call: Invocation, name: str, old: str, new: str, *, listing: bool, written: bool = False) -> None:
    if listing and old != new:
        print(name)
    if call.arguments.on("diff"):
        sys.stdout.write(unified_diff(name, old, new))
    elif not (listing or written or call.arguments.on("check")):
        call.print_bytes(new.removesuffix("\n").encode() + b"\n")  # the peers end what they print with a line break


FMT = Command(
    _fmt,
    "landform fmt -check -diff -recursive",
    (
        Flag("check", "Change nothing, and exit with 3 if a file is not formatted."),
        Flag("diff", "Show the changes."),
        Flag("recursive", "Format the files in subdirectories too."),
        Flag("list", "Do not list the files that change.", on=True),
        Flag("write", "Do not change the files.", on=True),
    ),
    "[TARGET...]",
    prints_data=True,
)
