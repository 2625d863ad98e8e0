"""How landform's cost grows with size, and the parser's speed: `python -m benchmarks.growth [--only TEXT]`."""

import argparse
import time
from collections.abc import Callable

from benchmarks import shapes
from benchmarks.bench import Bench, bench, header, row
from benchmarks.measure import Measurement
from landform.diagnostics import Source
from landform.syntax.parse import parse_file

ALL_STEPS = ("plan", "apply", "no-change plan", "destroy")
SHAPES = [
    ("`count`", shapes.counted_data, 2000, ALL_STEPS),
    ("Separate blocks", shapes.separate_blocks, 1000, ALL_STEPS),
    ("Pairs", shapes.pairs, 300, ALL_STEPS),
    ("Module instances", shapes.modules, 1000, ALL_STEPS),
    ("Locals", shapes.evaluation, 4000, ("plan",)),
    # The state of a chain is quadratic by format, so only its first plan can be linear.
    ("Dependency chain", shapes.chain, 500, ("plan",)),
    ("`count`, to 100,000", shapes.counted_data, 10_000, ("plan",)),
]
_ARGUMENTS = {
    "plan": ["plan"],
    "apply": ["apply", "-auto-approve"],
    "no-change plan": ["plan", "-detailed-exitcode"],
    "destroy": ["destroy", "-auto-approve"],
}


def lifecycle(
    site: Bench, shape: Callable[[int], shapes.Files], size: int, steps: tuple[str, ...]
) -> list[Measurement]:
    directory = site.project("landform", shape(size))
    return [site.run("landform", directory, *_ARGUMENTS[step]) for step in steps]


def parser_speed() -> float:
    """Megabytes a second, on the example stack and on expression-heavy locals together."""
    text = "\n".join(shapes.aws_web().values()) * 100 + shapes.evaluation(4000)["main.tf"]
    started = time.perf_counter()
    parse_file(Source("main.tf", text))
    return len(text.encode()) / 1e6 / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="shapes whose name has this text")
    options = parser.parse_args()
    header("Shape", "Step", "Size", "Seconds", "MiB", "Ten times the size: time", "memory")
    with bench() as site:
        lifecycle(site, shapes.pairs, 1, ("plan",))  # fills the caches
        for name, shape, size, steps in SHAPES:
            if options.only not in name:
                continue
            runs = zip(
                steps, lifecycle(site, shape, size, steps), lifecycle(site, shape, size * 10, steps), strict=True
            )
            for step, small, large in runs:
                growth = f"{large.wall / small.wall:.1f}×", f"{large.peak_bytes / small.peak_bytes:.1f}×"
                row(name, step, f"{size * 10:,}", f"{large.wall:.2f}", f"{large.peak_bytes / 2**20:.0f}", *growth)
    print(f"\nThe parser reads {parser_speed():.1f} MB/s.")


if __name__ == "__main__":
    main()
