"""Landing zones from the command line."""

import pytest

import landform
from landform.diagnostics import Error
from landform.rollout.file import load_rollout
from tests.zones.support import a_project, write_zone


def test_the_rendered_rollout_adopts_too(project, google):
    google.add_project("example-data")
    write_zone(project.path, a_project())
    project.landform("blueprint", "render", "zone.yaml", "-out=out")
    shown = project.landform("rollout", "plan", "out", "-no-color", "-detailed-exitcode", code=2).output
    assert "1 to import" in shown
    assert "google_storage_bucket.example-data-state will be created" in shown
    assert "Not a landing zone" in project.landform("rollout", "plan", "out", "-projects=a", code=1).output


def test_projects_picks_from_the_yaml(project, google):
    write_zone(project.path, a_project(), a_project("other"), a_project("third"))
    shown = project.landform(
        "rollout", "status", "zone.yaml", "-projects", "example-data,example-third", "-json"
    ).json()
    assert {each["stack"].partition("_")[0] for each in shown["stacks"]} == {"example-data", "example-third"}


def test_the_map_of_a_zone(project):
    write_zone(project.path, a_project())
    drawn = project.landform("map", "zone.yaml", "-format=json").json()
    edges = {(edge["source"], edge["target"]) for edge in drawn["edges"]}
    assert ("stack.example-data_audit", "stack.example-data_resources") in edges
    assert b"stack.example-data_audit" in landform.draw_map(project.path / "zone.yaml", format="json")
    assert not (project.path / "zone.stacks").exists()


def test_the_schema_has_the_extras(project):
    bucket = project.landform("blueprint", "schema", "landing-zone").json()["$defs"]["Bucket"]
    assert bucket["properties"].keys() == {"name", "location", "_iam_members", "_ttl_days"}
    assert "additionalProperties" not in bucket


@pytest.mark.parametrize(
    "line",
    [
        'adopt = ["a.b"]',
        'adopt = { "a.b" = "" }',
        'adopt = { "a b" = "1" }',
        "adopt = var.a",
        "keep = 1",
        'keep = ["?"]',
    ],
)
def test_a_bad_adopt_or_keep_is_located(tmp_path, line):
    (tmp_path / "rollout.hcl").write_text(f'stack "a" {{\n  source = "."\n  {line}\n}}\n')
    with pytest.raises(Error) as caught:
        load_rollout(tmp_path / "rollout.hcl")
    assert str(caught.value.diagnostics[0].range) == "rollout.hcl:3"
