"""Compares our maps with InfraMap's expected ones: `python -m tests.maps.check_reference DIRECTORY`.

The directory holds InfraMap's test states and an `expected.json`. They are not part of this repository.
"""

import json
import sys
from pathlib import Path

from landform.maps.api import draw
from landform.maps.model import View
from landform.workspace.directory import WorkingDirectory
from landform.workspace.options import Options


def differences(state, case):
    directory = WorkingDirectory(Options(directory=state.parent, environ={}))
    drawn = json.loads(draw(state, directory, "json", View(**case["options"])))

    def ours(name):
        return "internet" if name.startswith("im_out.") else name

    doubtful = [entry["edge"] for entry in case.get("doubtful_edges", [])]
    nodes = set(map(ours, case["nodes"]))
    wanted = {tuple(map(ours, edge)) for edge in case["edges"] if edge not in doubtful}
    free = {tuple(map(ours, edge)) for edge in doubtful}
    edges = {(edge["source"], edge["target"]) for edge in drawn["edges"]}
    return [
        *(f"missing node {name}" for name in sorted(nodes - {node["id"] for node in drawn["nodes"]})),
        *(f"missing edge {a} -> {b}" for a, b in sorted(wanted - edges)),
        *(f"extra edge {a} -> {b}" for a, b in sorted(edges - wanted - free) if {a, b} <= nodes),
    ]


def main(folder):
    cases = json.loads((folder / "expected.json").read_text("utf-8"))["cases"]
    found = {name: differences(folder / name, case) for name, case in cases.items()}
    for name, problems in found.items():
        for problem in problems:
            print(f"{name}: {problem}")
    passed = sum(not problems for problems in found.values())
    print(f"{passed} of {len(cases)} reference maps match.")
    return 0 if cases and passed == len(cases) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
