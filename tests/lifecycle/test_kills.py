"""`kill -9` of the real command, with the real `local` provider. LANDFORM_KILLS says how many."""

import json
import os
import random
import signal
import subprocess
import time
from collections import Counter

import pytest

from landform.state.backends.local import LocalBackend
from landform.state.reading import read_state
from tests.lifecycle.leftovers import processes_in
from tests.providers.driving import eventually

KILLS = int(os.environ.get("LANDFORM_KILLS", "8"))
COUNT, PARALLELISM = 60, 10
PHASES = ("create", "delete-then-create", "create-then-delete", "destroy")
# Each object is a file of its own, whose name says which instance made it.
CONFIGURATION = """
    resource "local_file" "f" {
      count    = %d
      filename = "objects/%d-${count.index}"
      content  = "x"
      lifecycle { create_before_destroy = %s }
    }
"""


class Site:
    def __init__(self, project, phase):
        self.project = project
        self.phase = phase
        self.generation = 0
        (project.path / "objects").mkdir()
        self.configure()
        project.landform("init")

    def configure(self):
        self.generation += 1
        creates_first = json.dumps(self.phase == "create-then-delete")
        self.project.write("main.tf", CONFIGURATION % (COUNT, self.generation, creates_first))

    def files(self):
        return {f"objects/{name}" for name in os.listdir(self.project.path / "objects")}

    def read(self):
        """The address of each tracked file, and the interrupted operations as (action, address)."""
        state, warnings = read_state(LocalBackend(self.project.path).store("default"))
        assert all(each.code != "journal-conflict" for each in warnings)
        tracked = {json.loads(each.attributes)["filename"]: str(key.address) for key, each in state.objects.items()}
        return tracked, [(each.summary.split()[1], each.address) for each in warnings if each.code == "state-unsettled"]

    def prepare(self):
        """Leave all of the phase's work to do, and say how many operations that is."""
        if self.phase == "create":
            for name in self.files():
                (self.project.path / name).unlink()
        elif not len(self.files()) == len(self.read()[0]) == COUNT:
            self.project.apply()
        self.configure()
        return COUNT if self.phase in ("create", "destroy") else 2 * COUNT

    def kill_an_apply(self, rng):
        """Most kills come at a random point of the work, the others at a random time after the start."""
        operations, before = self.prepare(), self.files()
        command = "destroy" if self.phase == "destroy" else "apply"
        with self.project.start("landform", command, "-auto-approve", stdout=subprocess.DEVNULL) as process:
            if rng.random() < 0.15:
                time.sleep(rng.uniform(0, 1))
            else:
                goal = rng.randint(1, operations)
                while len(before ^ self.files()) < goal and process.poll() is None:
                    time.sleep(0.002)
                time.sleep(rng.uniform(0, 0.01))
            process.kill()
            errors = process.stderr.read()
        assert process.returncode in (0, -signal.SIGKILL), errors
        eventually(lambda: not processes_in(self.project.path))
        return process.returncode != 0

    def check(self, tally):
        (tracked, warnings), files = self.read(), self.files()
        untracked = files - tracked.keys()
        assert len(warnings) <= PARALLELISM
        for name in untracked:
            assert ("create", f"local_file.f[{name.rpartition('-')[2]}]") in warnings, f"{name} was forgotten"
        for name in tracked.keys() - files if self.phase != "create" else ():
            assert ("delete", tracked[name]) in warnings, f"the delete of {name} was forgotten"
        # The peers cannot use the recovery copy, so the file itself must be whole too.
        stored = self.project.path / "terraform.tfstate"
        if stored.exists() and (data := stored.read_bytes()):
            assert json.loads(data)["version"] == 4
        tally.update(kills=1, in_flight=bool(warnings), warnings=len(warnings), untracked=len(untracked))
        return untracked, warnings

    def tidy(self, untracked, warnings):
        """Do as the warnings say. The provider cannot import, so untracked files are deleted."""
        for name in untracked:
            (self.project.path / name).unlink()
        if warnings:
            said = self.project.landform("state", "list").words
            assert all(f"Interrupted {action} of {address}" in said for action, address in warnings)
            self.project.landform("state", "settle", "-all")


@pytest.mark.parametrize("phase", PHASES)
def test_a_kill_at_any_instant_forgets_nothing(project, phase):
    rng, tally, site = random.Random(phase), Counter(), Site(project, phase)
    while tally["kills"] < KILLS / len(PHASES) or tally["in_flight"] < tally["kills"] / 3:
        tally["runs"] += 1
        assert tally["runs"] < KILLS + 20, f"the kills keep missing the work: {tally}"
        if site.kill_an_apply(rng):
            site.tidy(*site.check(tally))
    print(f"\n{phase}: {dict(tally)}")
    project.apply()
    tracked, warnings = site.read()
    assert tracked.keys() == site.files() and len(tracked) == COUNT and not warnings
