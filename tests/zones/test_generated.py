"""The file of generated fields, and what is refused before a run starts."""

import pytest

from landform.blueprints.zones.compiler import compile_zone
from landform.diagnostics import Error
from landform.rollout.address import StackAddress
from landform.rollout.results import Outcome, StackResult
from landform.rollout.zones.generated import write_fields
from landform.state.model import StoredOutput
from tests.zones.support import a_project, generated, roll, write_zone


def test_instances_are_kept_until_a_state_shows_that_they_are_gone(tmp_path):
    path = write_zone(tmp_path, a_project(compute_instances=[{"name": name, "zone": "z"} for name in "ab"]))

    def after(status, **ids):
        outputs = {f"instance_id_{name}": StoredOutput(id_) for name, id_ in ids.items()}
        address = StackAddress("example-data_resources")
        result = StackResult(address=address, source="", status=status, outputs=outputs, place="gs://state")
        write_fields(compile_zone(path, path.name), Outcome(stacks=[result]))
        found = generated(path)["projects"].get("example-data", {}).get("gce_instance_info", [])
        return [(each["name"], each["id"]) for each in found]

    assert after("failed", b="02") == [("b", "02")]
    assert after("failed", a="1") == after("skipped") == [("a", "1"), ("b", "02")]
    assert after("applied", a="3") == [("a", "3")]
    assert after("destroyed") == []


def test_a_file_with_other_content_is_not_written_over(tmp_path):
    path = write_zone(tmp_path, a_project())
    path.with_name("generated.yaml").write_text("notes: mine\n")
    with pytest.raises(Error, match="File would be lost"):
        roll(path, "apply")
    assert generated(path) == {"notes": "mine"}


def test_an_unknown_project_is_refused(tmp_path):
    with pytest.raises(Error, match='Did you mean "example-data"'):
        roll(write_zone(tmp_path, a_project()), "plan", projects=["example-dta"])
