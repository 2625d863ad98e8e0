"""Putting the fake provider in a filesystem mirror."""

import json
import platform
import shlex
import sys
from pathlib import Path

from tests.support.test_provider.cloud import DIRECTORY_VARIABLE, Cloud
from tests.support.tools import write_cli_config

SOURCE = "example.test/landform/fake"
REQUIREMENTS = f'terraform {{\n  required_providers {{\n    fake = {{ source = "{SOURCE}" }}\n  }}\n}}\n'
_DEFAULTS = {"schema_version": 1, "plan_destroy": True, "schema_optional": True, "identity": True, "tls": False}


def install(mirror, version="1.0.0", **options):
    """Add one version to an unpacked mirror, and return its executable. The options change the package's hash."""
    assert options.keys() <= _DEFAULTS.keys(), f"the options are {list(_DEFAULTS)}"
    machine = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    executable = Path(mirror, SOURCE, version, f"{sys.platform}_{machine}", f"terraform-provider-fake_v{version}")
    executable.parent.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-P", "-m", "tests.support.test_provider.server", json.dumps(_DEFAULTS | options)]
    root = shlex.quote(str(Path(__file__).parents[3]))
    executable.write_text(f"#!/bin/sh\nPYTHONPATH={root} exec {shlex.join(command)}\n")
    executable.chmod(0o755)
    return executable


def add_to_project(project, **options):
    """Make the provider available to a `Project`, beside the real ones, and return its `Cloud`."""
    home = project.path.parent / f"{project.path.name}-fake"
    install(home / "mirror", **options)
    write_cli_config(home / "mirror.tfrc", home / "mirror", project.tools.mirror)
    cloud = Cloud(home / "cloud")
    project.env |= {"TF_CLI_CONFIG_FILE": str(home / "mirror.tfrc"), DIRECTORY_VARIABLE: str(cloud.directory)}
    project.write("fake_provider.tf", REQUIREMENTS)
    return cloud
