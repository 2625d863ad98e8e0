"""A scratch area in which landform and its peers run the same work, on loopback."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.measure import Measurement, measure
from benchmarks.shapes import Files
from tests.support.environment import loopback_environment
from tests.support.project import LANDFORM
from tests.support.tools import Tools, ensure

PEERS = ("tofu", "terraform")


class Bench:
    def __init__(self, root: Path, tools: Tools, limit: float) -> None:
        self.root = root
        self.tools = tools
        self.limit = limit
        self.env = loopback_environment(root / "cache")

    def project(self, tool: str, files: Files) -> Path:
        """A new, initialised directory."""
        directory = Path(tempfile.mkdtemp(dir=self.root))
        for name, text in files.items():
            (directory / name).parent.mkdir(exist_ok=True)
            (directory / name).write_text(text)
        self.run(tool, directory, "init")
        return directory

    def run(self, tool: str, directory: Path, *arguments: str) -> Measurement:
        program = LANDFORM if tool == "landform" else self.tools.bin / tool
        return measure([str(program), *arguments, "-input=false", "-no-color"], directory, self.env, self.limit)

    def clear_caches(self) -> None:
        """Remove all that landform keeps between runs."""
        shutil.rmtree(self.root / "cache", ignore_errors=True)


@contextmanager
def bench(limit: float = 3600) -> Iterator[Bench]:
    with tempfile.TemporaryDirectory(prefix="landform-bench-") as root:
        yield Bench(Path(root), ensure(), limit)


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |")
    sys.stdout.flush()


def header(*titles: str) -> None:
    print()
    row(*titles)
    print("|" + "---|" * len(titles))
