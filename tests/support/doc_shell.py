"""A shell into which a page's commands are typed, one line at a time."""

import os
import re
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress

from tests.support.doc_examples import ROOT, lines_of
from tests.support.project import LANDFORM, Result

# These would install software or run the suite again. tests/docs/test_commands.py checks what they name.
_CANNOT_RUN = re.compile(r"(make|pip install|python -m benchmarks\.\w+)( [^;&|]*)?(#.*)?")
_TIMEOUT_SECONDS = 900


def runnable_lines(text):
    return [line for line in lines_of(text) if not _CANNOT_RUN.fullmatch(line)]


class Shell:
    def __init__(self, project, cleanup):
        self._project, self._cleanup = project, cleanup
        self.directory = project.path

    def run(self, text):
        """The result of each line of a block. Every question is answered with yes, and every line must succeed."""
        return [self.run_line(line) for line in runnable_lines(text)]

    def run_line(self, line):
        project, place = self._project, self._project.path.with_suffix(".pwd")
        path = os.pathsep.join((str(LANDFORM.parent), str(project.tools.bin), os.environ["PATH"]))
        env = {**os.environ, **project.env, "PATH": path}
        options = {"cwd": self.directory, "env": env, "encoding": "utf-8", "start_new_session": True}
        if line.endswith(" &"):
            self._cleanup.callback(_end, subprocess.Popen(["bash", "-c", line[:-2]], **options))
            return None
        script = f'{line}\nstatus=$?; printf %s "$PWD" > "$0"; exit $status'
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(["bash", "-eo", "pipefail", "-c", script, place], **options, **pipes)
        try:
            stdout, stderr = process.communicate("yes\n", _TIMEOUT_SECONDS)
        finally:
            if process.poll() is None:
                _end(process)
        assert process.returncode == 0, f"{line}\n{stdout}{stderr}"
        self.directory = project.path / place.read_text()
        return Result(0, stdout, stderr)


def _end(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@contextmanager
def checkout_shell(project):
    """It starts in the project, beside a copy of examples/. What it left running is ended with it."""
    left_by_runs = shutil.ignore_patterns(".*", "*.tfstate*", "*.stacks*", "generated*")
    shutil.copytree(ROOT / "examples", project.path / "examples", ignore=left_by_runs)
    with ExitStack() as cleanup:
        yield Shell(project, cleanup)
