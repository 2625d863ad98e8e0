"""Where states are kept, and the record of stacks."""

import sys
from unittest import mock

import pytest

import landform
from landform.diagnostics import Error
from landform.engine.context import Interrupt
from tests.rollout.estate import LINK, S3_BACKEND, Run, link, s3_settings, take_log


@pytest.fixture
def pair(project):
    project.write_files({"link/main.tf": LINK, "rollout.hcl": link("a") + link("b", "stack.a.id")})
    return project


def test_selection(pair):
    assert Run(pair, "apply", only=("b",)).errors("b") == ["Upstream stack is not applied"]
    assert Run(pair, "apply", only=("a",)).statuses == {"a": "applied"}
    assert Run(pair, "apply", only=("stack.b",)).statuses == {"a": "read", "b": "applied"}
    with pytest.raises(Error, match="b has resources and needs a"):
        Run(pair, "destroy", only=("a",))
    assert take_log(pair) == ["create a", "create b"]


def test_a_failed_destroy_keeps_what_it_needs_and_a_removed_stack_is_reported(pair):
    Run(pair, "apply")
    pair.write("b.fail", "")
    assert Run(pair, "destroy").statuses == {"a": "skipped", "b": "failed"}
    pair.write("rollout.hcl", link("a"))
    for operation in ("apply", "destroy"):
        assert [entry.name for entry in Run(pair, operation).outcome.removed] == ["b"]
    assert "The stack b has been removed" in pair.landform("rollout", "plan").words
    events = []
    landform.run_rollout(pair.path, "status", on_event=events.append)
    assert "The stack b has been removed" in str(events)


def test_a_state_cannot_be_shared_moved_or_left_behind(project):
    project.write("link/main.tf", LINK)
    at_source = 'backend = { path = "terraform.tfstate" }'
    project.write("rollout.hcl", link("a", extra=at_source) + link("b", extra=at_source))
    with pytest.raises(Error, match="a and b would both keep their state at link/terraform"):
        Run(project, "apply")
    project.write("rollout.hcl", link("a", extra=at_source))
    Run(project, "apply")
    project.write("rollout.hcl", link("a"))
    assert Run(project, "plan").errors("a") == ["Backend configuration changed"]
    assert Run(project, "plan", reconfigure=True).errors("a") == ["The stack would leave a state behind"]
    project.edit("rollout.hcl", 'stack "a" {', f'stack "renamed" {{\n{at_source}')
    assert Run(project, "apply").statuses == {"renamed": "unchanged"}
    assert [entry["name"] for entry in project.read_json("rollout.stacks.json")["stacks"]] == ["renamed"]


def test_a_state_that_is_lost_or_swapped_is_no_fresh_start(pair):
    Run(pair, "apply")
    a, b = (pair.path / "rollout.tfstate.d" / name / "terraform.tfstate" for name in "ab")
    b.write_bytes(a.read_bytes())
    assert Run(pair, "apply").errors("b") == ["The stack's state is missing"]
    b.unlink()
    assert Run(pair, "destroy").statuses == {"a": "skipped", "b": "failed"}
    assert take_log(pair) == ["create a", "create b"]
    assert Run(pair, "apply", reconfigure=True).statuses == {"a": "unchanged", "b": "applied"}
    assert pair.read_json("rollout.stacks.json")["stacks"][1]["lineage"] in b.read_text()


def test_a_stack_stays_recorded_while_it_keeps_resources(project):
    project.write_files({"link/main.tf": LINK, "rollout.hcl": link("a", extra='keep = ["terraform_data.first"]')})
    Run(project, "apply")
    assert Run(project, "destroy").stacks["a"].resources == 1
    project.write("rollout.hcl", "")
    assert [entry.name for entry in Run(project, "plan").outcome.removed] == ["a"]


def test_a_stack_that_never_had_its_turn_is_not_recorded(project):
    project.write_files({"link/main.tf": LINK, "rollout.hcl": link("a") + link("b")})
    interrupt = Interrupt()

    def event(run, *_):
        if run.questions:
            interrupt.request()

    with mock.patch.object(Run, "event", event):
        assert Run(project, "apply", interrupt=interrupt).statuses["b"] == "skipped"
    assert [entry["name"] for entry in project.read_json("rollout.stacks.json")["stacks"]] == ["a"]


BUCKET = """
variable "url" {}
resource "terraform_data" "bucket" {
  input = var.url
  provisioner "local-exec" {
    interpreter = ["PYTHON", "-c"]
    command     = "from urllib.request import *; urlopen(Request('${self.input}', method='PUT'))"
  }
}
output "id" { value = terraform_data.bucket.id }
"""


def test_a_stack_moves_into_the_bucket_that_it_makes_and_out_again(project, moto, s3, bucket_name):
    project.write("boot/main.tf", BUCKET.replace("PYTHON", sys.executable) + S3_BACKEND)
    project.write("link/main.tf", LINK + S3_BACKEND)
    boot = f"""stack "boot" {{
      source = "./boot"
      inputs = {{ url = "{moto.url}/{bucket_name}" }}
      creates_backend = true
      {s3_settings(bucket_name, "boot")}
    }}\n"""
    project.write("rollout.hcl", boot + link("a", "stack.boot.id", s3_settings(bucket_name, "a")))

    def keys():
        return [item["Key"] for item in s3.list_objects_v2(Bucket=bucket_name)["Contents"]]

    assert Run(project, "apply").statuses == {"boot": "applied", "a": "applied"}
    assert keys() == ["a", "boot"]
    assert project.read("rollout.tfstate.d/boot/terraform.tfstate") == ""
    assert Run(project, "plan").statuses == {"boot": "unchanged", "a": "unchanged"}
    assert Run(project, "destroy").statuses == {"boot": "destroyed", "a": "destroyed"}
    assert keys() == ["a"]
    assert project.read_json("rollout.tfstate.d/boot/terraform.tfstate")["resources"] == []
