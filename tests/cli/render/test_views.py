import io
import json
import os
import re
import time

import pytest

from landform.addresses import InstanceAddress, ObjectKey, Resource
from landform.cli.render import progress
from landform.cli.render.human_view import HumanView
from landform.cli.render.json_view import JsonView
from landform.diagnostics import Diagnostic, Range, Source, warning
from landform.engine.events import ApplyStarted, OperationFinished, OperationStarted, ProvisionerOutput, Warned

KEY = ObjectKey(InstanceAddress((), Resource("managed", "thing", "a")))


class Screen:
    def __init__(self, **options):
        self.stdout, self.stderr = io.StringIO(), io.StringIO()
        self.view = HumanView(self.stdout, self.stderr, **{"color": False, "live": False, **options})

    def after(self, *events):
        for event in events:
            self.view.event(event)
        self.view.close()
        return self.stdout.getvalue()


def wait_for(stream, text):
    deadline = time.monotonic() + 30
    while text not in stream.getvalue():
        assert time.monotonic() < deadline, stream.getvalue()
        time.sleep(0.01)


def error_text(name, text, part):
    start = text.index(part)
    screen = Screen()
    screen.view.diagnostics([Diagnostic("Bad", "Why.", Range(Source(name, text), start, start + len(part)))])
    assert screen.after() == ""
    return screen.stderr.getvalue()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_error_shows_its_line_and_block(newline):
    text = 'locals {}\nresource "a" "b" {\n  x = oops\n}\n'.replace("\n", newline)
    assert error_text("main.tf", text, "oops") == (
        'Error: Bad\n\n  on main.tf line 3, in resource "a" "b":\n   3:   x = oops\n\nWhy.\n\n'
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("prod.tfvars", 'password = "hunter2" oops'),
        ("prod.tfvars", "key = <<E\nhunter2= oops\nE\n"),
        ("prod.tfvars.json", '{"password": "hunter2", oops}'),
        ("main.tf", 'variable "p" {\n  sensitive = true\n  default = ["hunter2", oops]\n}\n'),
    ],
)
def test_an_error_does_not_quote_a_secret_from_the_source(name, text):
    shown = error_text(name, text, "oops")
    assert f"on {name} line" in shown
    assert "hunter2" not in shown


def test_a_huge_line_is_cut_around_the_problem():
    shown = error_text("main.tf", "x = [" + "1," * 20_000 + "oops" + ",1" * 20_000, "oops")
    assert "oops" in shown
    assert len(shown) < 1000


def test_repeated_warnings_fold_and_different_ones_do_not():
    repeats = [Warned(Diagnostic("Old", "Same.", severity="warning", address=f"a.b[{n}]")) for n in range(50)]
    text = Screen().after(*repeats, Warned(warning("Old", "Other.")))
    assert text.count("Warning: Old") == 2
    assert "(and 49 more similar warnings elsewhere)" in text
    assert Screen(compact_warnings=True).after(*repeats).count("Old") == 1


def test_a_warning_found_again_by_the_apply_is_said_once():
    screen = Screen()
    screen.view.diagnostics([warning("Old")])
    assert screen.after(Warned(warning("Old"))).count("Old") == 1


def test_progress_in_a_pipe(monkeypatch):
    monkeypatch.setattr(progress, "REMINDER_SECONDS", 0.05)
    screen = Screen()
    screen.view.event(OperationStarted(KEY, "create"))
    wait_for(screen.stdout, "thing.a: Still creating... [")
    lines = screen.after(OperationFinished(KEY, "create", 61.2, "i-1")).splitlines()
    assert lines[0] == "thing.a: Creating..."
    assert "thing.a: Creation complete after 1m1s [id=i-1]" in lines


def test_concise_has_no_progress():
    assert Screen(concise=True).after(OperationStarted(KEY, "refresh", "i-1")) == ""


def test_the_live_panel_counts_and_is_erased():
    screen = Screen(live=True)
    screen.view.event(ApplyStarted(3))
    screen.view.event(OperationStarted(KEY, "delete"))
    screen.view.event(OperationFinished(KEY, "delete", 0))
    screen.view.event(OperationStarted(KEY, "create"))
    wait_for(screen.stdout, "1 done, 1 running, 1 waiting")
    *_, panel, height, rest = re.split(r"\r\x1b\[(\d+)A\x1b\[J", screen.after())
    assert "Creating thing.a" in panel
    assert (height, rest) == ("3", "")


def test_other_peoples_text_cannot_drive_the_terminal():
    hostile = "\x1b[2J\x9b0m\r\u202e"
    source = Source(hostile, f"x = {hostile}")
    screen = Screen()
    screen.view.message(hostile)
    screen.view.diagnostics([Diagnostic(hostile, hostile, Range(source, 0, 6), address=hostile)])
    text = screen.after(OperationStarted(KEY, "update", hostile + "\n"), ProvisionerOutput(KEY, "file", hostile))
    assert (text + screen.stderr.getvalue()).replace("\n", "").isprintable()


def test_a_reader_that_went_away_does_not_stop_the_run():
    reading, writing = os.pipe()
    os.close(reading)
    stderr = io.StringIO()
    with io.TextIOWrapper(io.FileIO(writing, "w"), write_through=True) as stdout:
        view = HumanView(stdout, stderr, color=False, live=False)
        view.event(OperationStarted(KEY, "create"))
        view.message("lost")
        view.diagnostics([Diagnostic("Still heard")])
        view.close()
    assert "Still heard" in stderr.getvalue()


def test_the_stream_reports_slow_and_failed_operations(monkeypatch):
    monkeypatch.setattr(progress, "REMINDER_SECONDS", 0.05)
    stdout = io.StringIO()
    view = JsonView(stdout)
    view.event(OperationStarted(KEY, "create"))
    wait_for(stdout, "apply_progress")
    view.event(OperationFinished(KEY, "create", 2.2, failed=True))
    view.diagnostics([Diagnostic("Refused")])
    view.close()
    events = {event["type"]: event for event in map(json.loads, stdout.getvalue().splitlines())}
    assert list(events) == ["version", "apply_start", "apply_progress", "apply_errored", "diagnostic"]
    assert events["apply_errored"]["hook"]["elapsed_seconds"] == 2
    assert events["diagnostic"]["@level"] == "error"
