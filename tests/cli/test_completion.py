"""The completion scripts, and the help that they are made from."""

import subprocess

import pytest

from landform.cli.completion_scripts import SHELLS
from landform.cli.table import COMMANDS, load_command


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("landform pl", "plan"),
        ("landform -chdir=state state r", "rm replace-provider"),
        ("landform -chdir state wor", "workspace"),
        ("landform state rm -dry", "-dry-run"),
        ("landform plan -refresh=false -var", "-var= -var-file="),
        ("landform fmt -wr", "-write=false"),
        ("landform completion z", "zsh"),
        ("landform apply ", ""),
        ("landform plan -var-file=", ""),
    ],
)
def test_bash_completes(line, expected):
    script = SHELLS["bash"]() + 'COMP_LINE=$1 COMP_POINT=${#1} _landform; echo "${COMPREPLY[*]}"'
    assert subprocess.check_output(["bash", "-c", script, "bash", line], text=True).strip() == expected


@pytest.mark.parametrize("shell", SHELLS)
def test_every_command_and_flag_is_offered(shell):
    script = SHELLS[shell]()
    assert all(name in script and all(each.name in script for each in load_command(name).flags) for name in COMMANDS)


def test_the_command(project):
    assert project.landform("completion", "fish").stdout == SHELLS["fish"]()
    assert "bash, zsh, fish" in project.landform("completion", "csh", code=1).words
