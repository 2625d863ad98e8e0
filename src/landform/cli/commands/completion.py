"""`completion`."""

from landform.cli.command import Command
from landform.cli.completion_scripts import SHELLS
from landform.cli.invocation import Invocation
from landform.diagnostics import error


def _completion(call: Invocation) -> None:
    [shell] = call.arguments.words
    if shell not in SHELLS:
        raise error("Unsupported shell", f'There is completion for {", ".join(SHELLS)}, but not for "{shell}".')
    print(SHELLS[shell](), end="")


COMPLETION = Command(_completion, "landform completion bash > landform.bash", words="SHELL", prints_data=True)
