import json

import pytest

from tests.support.ssh import Lab


@pytest.fixture(scope="session")
def lab(tools):
    with Lab(tools) as lab:
        yield lab


class Stack:
    """Many resources for one apply, each with its own connection and steps."""

    def __init__(self, project, key):
        self.project, self.resources = project, {}
        self._defaults = {"host": "127.0.0.1", "private_key": key.private, "timeout": "30s"}

    def add(self, name, server, *steps, **connection):
        """A step is an inline command, or a provisioner block in JSON."""
        blocks = [{"remote-exec": {"inline": [s]}} if isinstance(s, str) else s for s in steps or ["true"]]
        settings = {**self._defaults, "port": server.port, **connection}
        self.resources[name] = {"connection": settings, "provisioner": blocks}
        self.save()

    def save(self):
        self.project.write("main.tf.json", json.dumps({"resource": {"terraform_data": self.resources}}).encode())

    def apply(self, **options):
        """Each resource's output and diagnostics, as one text."""
        self.result = self.project.apply("-json", **options)
        said = dict.fromkeys(self.resources, "")
        for event in self.result.json_lines():
            if problem := event.get("diagnostic"):
                name = problem.get("address", "").partition(".")[2]
                said[name] = said.get(name, "") + f"{problem['summary']}: {problem['detail']}\n"
            elif event["type"] == "provision_progress":
                said[event["hook"]["resource"]["resource_name"]] += event["hook"]["output"] + "\n"
        return said

    def stored(self):
        exists = (self.project.path / "terraform.tfstate").exists() and self.project.read("terraform.tfstate")
        return self.project.read_json("terraform.tfstate")["resources"] if exists else []

    def tainted(self):
        return {each["name"] for each in self.stored() if each["instances"][0].get("status") == "tainted"}


@pytest.fixture
def stack(project, lab):
    project.env["HOME"] = project.path
    return Stack(project, lab.key("user"))
