"""Rollouts from the command line."""

import os
import pty
import shutil
import signal
from pathlib import Path

import pytest

from tests.rollout.estate import LINK, link, take_log

EXAMPLE = Path(__file__).parents[2] / "examples" / "rollout"


@pytest.fixture
def example(project):
    shutil.copytree(EXAMPLE, project.path, dirs_exist_ok=True)
    return project


def rollout(project, *words, **options):
    return project.landform("rollout", *words, "-jobs=1", **options)


def test_the_documented_example(example):
    declined = rollout(example, "apply", stdin="no\n", code=1)
    assert "Rollout plan: 3 to add, 0 to change, 0 to destroy. Stacks: 3 to change." in declined.stdout
    assert "vpc_id = (known after apply)" in declined.stdout.partition('── app["us"]: changes')[2]
    assert not (example.path / "rollout.stacks.json").exists()

    applied = rollout(example, "apply", stdin="yes\n")
    assert applied.stdout.count("Enter a value") == 1
    assert (
        '── app["eu"]: applied\nterraform_data.server: Creating...\nterraform_data.server: Creation' in applied.stdout
    )
    rollout(example, "plan", "-detailed-exitcode")
    lines = rollout(example, "plan", "-json", "-detailed-exitcode", "-var=cidr=10.1.0.0/16", code=2).json_lines()
    changes = {line["stack"]: line["change"]["action"] for line in lines if line["type"] == "planned_change"}
    assert changes == {"net": "replace", 'app["eu"]': "update", 'app["us"]': "update"}
    assert lines[-1]["stacks"] == {"planned": 3}
    outputs = rollout(example, "output", "-json", '-only=app["eu"]').json()
    assert {name: each["url"]["value"] for name, each in outputs.items()} == {'app["eu"]': "https://eu.example.com"}
    assert "Resources: 3 destroyed" in rollout(example, "destroy", "-auto-approve").stdout


def test_a_secret_stays_one_downstream(example):
    example.edit("network/main.tf", "value = terraform_data.vpc.id", 'value = "hunter2"\n  sensitive = true')
    applied = rollout(example, "apply", "-auto-approve")
    assert "vpc_id = (sensitive value)" in applied.stdout.partition('── app["us"]')[2]
    shown = applied.output + rollout(example, "output").output + example.read("rollout.stacks.json")
    assert "hunter2" not in shown
    assert "hunter2" in example.read("rollout.tfstate.d/app.eu/terraform.tfstate")


def test_an_error_names_its_stack(example):
    example.edit("rollout.hcl", "stack.net.vpc_id", "stack.net.vpcid")
    words = rollout(example, "plan", code=1).words
    assert 'with stack.app["us"], on rollout.hcl line 16' in words
    assert 'Did you mean "vpc_id"?' in words


def test_the_map_of_an_estate(example):
    drawn = example.landform("map", "rollout.hcl", "-format=json").json()
    assert {(edge["source"], edge["target"]) for edge in drawn["edges"]} == {
        ('stack.app["eu"]', "stack.net"),
        ('stack.app["us"]', "stack.net"),
    }
    assert not (example.path / ".landform").exists()


def test_a_terminal_gets_a_live_table(project):
    project.write_files({"link/main.tf": LINK, "rollout.hcl": link("a") + link("b", "stack.a.id")})
    hold, (screen, terminal), seen = project.write("a.hold", ""), pty.openpty(), b""
    words = ("rollout", "apply", "-auto-approve")
    with project.start("landform", *words, stdout=terminal, env={"TERM": "xterm"}) as process:
        os.close(terminal)
        while b"1/2 done, terraform_data.it" not in seen:
            seen += os.read(screen, 4096)
        hold.unlink()
        while b"Apply complete!" not in seen:
            seen += os.read(screen, 4096)
    os.close(screen)
    assert process.returncode == 0
    assert b"1 running, 1 waiting" in seen


def test_ctrl_c_at_a_second_question_stops_every_stack(project):
    many = link("many", extra='for_each = toset([stack.a.id, "other"])')
    project.write_files({"link/main.tf": LINK, "rollout.hcl": link("a") + many})
    (screen, terminal), seen = pty.openpty(), b""
    with project.start("landform", "rollout", "apply", "-no-color", stdin=terminal, stdout=terminal) as process:
        os.close(terminal)
        os.write(screen, b"yes\n")
        while seen.count(b"Enter a value") < 2:
            seen += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        while b"carry on" not in seen:
            seen += os.read(screen, 4096)
    os.close(screen)
    assert b"Stacks: 1 applied, 2 skipped." in seen
    assert (process.returncode, take_log(project)) == (1, ["create a"])
