"""The conformance suite against landform: one test per scenario, and one per family of expressions."""

import json
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.support import conformance_mirror
from tests.support.project import LANDFORM

SUITE = Path(__file__).parent / "conformance"
SCENARIOS = sorted(path.stem for path in SUITE.glob("scenarios/*.txtar"))
with (SUITE / "expressions.jsonl").open("rb") as lines:
    FAMILIES = Counter(json.loads(line)["id"].partition("-")[0] for line in lines)


@pytest.fixture(autouse=True)
def providers(tmp_path, tools, monkeypatch):
    monkeypatch.setenv("TF_CLI_CONFIG_FILE", str(conformance_mirror.build(tmp_path, tools)))


def run_suite(suite, only):
    command = [sys.executable, SUITE / "run", "--engine", shlex.quote(str(LANDFORM)), "--jobs=1", "--only", only, suite]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.strip()


@pytest.mark.parametrize("family", sorted(FAMILIES))
def test_expressions(family):
    assert run_suite("expressions", f"{family}-*") == f"{FAMILIES[family]} passed, 0 failed"


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(name):
    assert run_suite("scenarios", name) == "1 passed, 0 failed"
