"""What travels with an object from call to call, as a provider sees it from landform and from OpenTofu."""

from tests.support.test_provider.install import add_to_project

CONFIGURATION = """
terraform {
  provider_meta "fake" { module_name = "shop" }
}
resource "fake_versioned" "a" {
  count = 2
  name  = "a${count.index}"
  value = "one"
}
"""
CALLS = ("read", "plan", "plan_delete", "create", "update", "delete")


def calls_of_a_lifetime(project, tool):
    cloud = add_to_project(project)
    project.write("main.tf", CONFIGURATION)
    project.run(tool, "init")
    project.apply(tool=tool)
    project.edit("main.tf", '"one"', '"two"')
    project.edit("main.tf", "count = 2", "count = 1")
    project.apply(tool=tool)
    project.apply("-destroy", tool=tool)
    return cloud.log(*CALLS)


def carried(calls):
    return {(call["op"], call["name"], str(call["meta"]), call["private"]) for call in calls}


def test_meta_private_data_and_identity_reach_every_call(project):
    ours = calls_of_a_lifetime(project, "landform")
    assert ("delete", "a1", "{'module_name': 'shop'}", "applied a1") in carried(ours)
    assert carried(ours) == carried(calls_of_a_lifetime(project.sibling("peer"), "tofu"))
    # OpenTofu 1.11 has no identities to compare with.
    assert {call["op"] for call in ours if call["identity"]} == set(CALLS) - {"create"}
