"""OpenTofu accepts the fake provider, so what other tests learn from it holds for real plugins."""

from tests.support.test_provider.install import add_to_project

CONFIG = """
    terraform {
      provider_meta "fake" { module_name = "root" }
    }
    provider "fake" { label = "east" }
    ephemeral "fake_lease" "l" { name = "l" }
    resource "fake_object" "a" {
      name        = provider::fake::join("-", "a", "b")
      value       = "v"
      password_wo = ephemeral.fake_lease.l.token
      anything    = { n = [1, "x"] }
    }
    resource "fake_nested" "n" {
      name        = "n"
      single_attr = { key = "a", token_wo = "w" }
      list_attr   = [{ key = fake_object.a.id }]
      set_attr    = [{ key = "a" }, { key = "b", token = "t" }]
      map_attr    = { k = { key = "a" } }
      single_block { key = "a" }
      list_block { key = "a" }
      set_block { key = "a" }
      map_block "k" { key = "a" }
    }
    resource "fake_versioned" "v" {
      name = "v"
      text = "kept"
    }
    data "fake_lookup" "a" { name = fake_object.a.name }
    output "found" { value = data.fake_lookup.a.value }
"""


def test_opentofu_runs_it(project):
    cloud = add_to_project(project, schema_version=0)
    project.write("main.tf", CONFIG)
    project.tofu("init")
    project.apply(tool="tofu")
    assert cloud.names() == ["a-b", "n", "v"] and project.outputs("tofu") == {"found": "v"}
    [sent] = [entry for entry in cloud.log("create") if entry["name"] == "a-b"]
    assert (sent["write_only"], sent["meta"]) == (["token-for-l"], {"module_name": "root"})

    add_to_project(project, version="2.0.0")
    project.edit("main.tf", "text =", "value =")
    project.tofu("init", "-upgrade")
    project.assert_no_changes(tool="tofu")

    project.tofu("destroy", "-auto-approve")
    assert cloud.objects() == {}
