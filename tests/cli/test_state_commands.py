"""Commands on the state, beyond the conformance scenarios."""

import asyncio
import json

import pytest

from landform.addresses import ObjectKey
from landform.state.backends.local import LocalBackend
from landform.state.session import StateSession
from landform.syntax.address import parse_instance

TWO = 'resource "terraform_data" "a" {}\nresource "terraform_data" "b" { input = terraform_data.a.id }'
UNUSABLE = {
    "damaged": b'{"version": 4, "resources": [',
    "newer": b'{"version": 5, "serial": 1, "lineage": "x", "resources": []}',
    "encrypted": b'{"serial": 1, "lineage": "x", "meta": {}, "encrypted_data": "AAAA", "encryption_version": "v0"}',
}


@pytest.mark.parametrize("kind", UNUSABLE)
def test_an_unusable_state_is_refused_and_left_alone(project, kind):
    project.write("main.tf", TWO)
    state = project.write("terraform.tfstate", UNUSABLE[kind])
    for command in ("init", "apply -auto-approve", "output", "state rm terraform_data.a"):
        assert "terraform.tfstate" in project.landform(*command.split(), code=1).stderr
        assert state.read_bytes() == UNUSABLE[kind]
    assert sorted(path.name for path in project.path.iterdir()) == ["main.tf", "terraform.tfstate"]


def test_moving_between_state_files(project):
    project.write("main.tf", TWO)
    project.apply()
    project.landform("state", "mv", "-state-out=other.tfstate", "terraform_data.b", "terraform_data.c")
    assert project.tofu("state", "list").stdout.split() == ["terraform_data.a"]
    assert project.tofu("state", "list", "-state=other.tfstate").stdout.split() == ["terraform_data.c"]


def test_push_refuses_an_empty_or_unrelated_state(project):
    project.write("main.tf", TWO)
    project.apply()
    before = project.read("terraform.tfstate")
    unrelated = json.dumps(json.loads(before) | {"lineage": "other", "resources": []})
    assert "Empty state file" in project.landform("state", "push", "-force", "-", code=1).stderr
    assert "unrelated" in project.landform("state", "push", "-", stdin=unrelated, code=1).words
    assert project.read("terraform.tfstate") == before
    project.landform("state", "push", "-force", "-", stdin=unrelated)
    assert project.landform("state", "list").stdout == ""


def test_list_by_id_and_replace_provider(project):
    project.write("main.tf", TWO)
    project.apply()
    id_ = project.read_json("terraform.tfstate")["resources"][0]["instances"][0]["attributes"]["id"]
    assert project.landform("state", "list", f"-id={id_}").stdout == "terraform_data.a\n"
    command = ("state", "replace-provider", "terraform.io/builtin/terraform", "example.com/acme/other")
    project.landform(*command, stdin="no\n", code=1)
    assert "acme" not in project.read("terraform.tfstate")
    project.landform(*command, stdin="yes\n")
    assert project.read("terraform.tfstate").count("example.com/acme/other") == 2


def test_workspace_selection_is_shared_with_tofu(project):
    project.write("main.tf", TWO)
    project.env["TF_DATA_DIR"] = "elsewhere"
    project.apply()
    project.landform("workspace", "new", "-state=terraform.tfstate", "copy")
    assert project.tofu("workspace", "show").stdout == "copy\n"
    project.assert_no_changes(tool="tofu")
    project.tofu("workspace", "select", "default")
    assert project.landform("workspace", "list").stdout.split() == ["*", "default", "copy"]
    assert "Invalid workspace name" in project.landform("plan", env={"TF_WORKSPACE": "../up"}, code=1).stderr
    project.landform("workspace", "delete", "-force", "copy")
    assert not (project.path / "terraform.tfstate.d/copy").exists()


def test_graph_providers_and_version(project):
    project.write("main.tf", TWO + '\nresource "null_resource" "n" {}')
    project.landform("init")
    assert '"resource terraform_data.b" -> "resource terraform_data.a"' in project.landform("graph").stdout
    assert "hashicorp/null]" in project.landform("providers").stdout
    schemas = project.landform("providers", "schema", "-json").json()["provider_schemas"]
    assert {name for schema in schemas.values() for name in schema["resource_schemas"]} >= {"null_resource"}
    assert list(project.landform("version", "-json").json()["provider_selections"].values()) == ["3.3.0"]


def test_an_interrupted_operation_is_reported_beside_the_data_until_settled(project):
    async def begin_and_never_finish():
        async with StateSession(LocalBackend(project.path).store("default"), "apply") as session:
            await session.begin(ObjectKey(parse_instance("terraform_data.lost")), "create")

    project.write("main.tf", TWO)
    project.apply()
    asyncio.run(begin_and_never_finish())
    for command in ("state pull", "show -json", "output -json"):
        result = project.landform(*command.split())
        assert isinstance(result.json(), dict) and "terraform_data.lost" in result.stderr
    backend = project.write("backend.tf", 'terraform {\n backend "local" { path = "x" }\n}')
    assert "not settled" in project.landform("init", "-force-copy", code=1).stderr
    backend.unlink()
    assert project.landform("state", "settle", "terraform_data.lost").stdout == "Settled terraform_data.lost\n"
    assert project.landform("state", "list").stderr == ""
