"""The providers of the conformance scenarios: `python -m tests.support.conformance_mirror DIR` prints a CLI file."""

import sys
from pathlib import Path

from tests.support.test_provider.install import install
from tests.support.tools import ensure, write_cli_config


def build(directory, tools):
    """A value for TF_CLI_CONFIG_FILE with the real providers and both schema versions of the fake one."""
    install(directory / "mirror", "1.0.0", schema_version=0)
    install(directory / "mirror", "2.0.0")
    return write_cli_config(directory / "mirror.tfrc", directory / "mirror", tools.mirror)


if __name__ == "__main__":
    print(build(Path(sys.argv[1]).absolute(), ensure()))
