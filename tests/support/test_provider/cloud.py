"""The fake provider's world, in a directory that tests and any number of provider processes share."""

import json
import os
import time
from pathlib import Path

DIRECTORY_VARIABLE = "FAKE_PROVIDER_DIR"


class Cloud:
    def __init__(self, directory):
        self.directory = Path(directory)
        for part in ("objects", "faults", "spent"):
            (self.directory / part).mkdir(parents=True, exist_ok=True)

    def objects(self):
        """The attributes of every live object, by id."""
        found = {path.stem: _read(path) for path in sorted((self.directory / "objects").glob("*.json"))}
        return {id: attributes for id, attributes in found.items() if attributes is not None}

    def names(self):
        return sorted(attributes["name"] for attributes in self.objects().values())

    def get(self, id):
        return _read(self._object(id))

    def put(self, attributes):
        _write(self._object(attributes["id"]), attributes)

    def remove(self, id):
        self._object(id).unlink(missing_ok=True)

    def _object(self, id):
        return self.directory / "objects" / f"{id.replace('/', '_')}.json"

    def record(self, op, **details):
        line = json.dumps({"op": op, "pid": os.getpid(), **details}, default=lambda _: "(unknown)")
        with open(self.directory / "log.jsonl", "ab", buffering=0) as log:
            log.write(f"{line}\n".encode())

    def log(self, *ops):
        """The log in order, or only its entries for some operations."""
        path = self.directory / "log.jsonl"
        entries = map(json.loads, path.read_text().split("\n")[:-1] if path.exists() else [])
        return [entry for entry in entries if not ops or entry["op"] in ops]

    def writes(self):
        """Each change that was really made, such as ("created", "a")."""
        return [(entry["op"], entry["name"]) for entry in self.log("created", "updated", "deleted")]

    def clear_log(self):
        (self.directory / "log.jsonl").unlink(missing_ok=True)

    def wait_for(self, op, count=1, seconds=60):
        deadline = time.monotonic() + seconds
        while len(entries := self.log(op)) < count:
            assert time.monotonic() < deadline, f"{op} was logged {len(entries)} times, not {count}"
            time.sleep(0.01)
        return entries

    def fault(self, on, do, name=None, times=None, **details):
        """Misbehave in operation `on`, for the object with this `name` or for all, so many `times` or always."""
        key = f"{time.time_ns()}"
        rule = {"key": key, "on": on, "do": do, "name": name, "times": times, **details}
        _write(self.directory / "faults" / f"{key}.json", rule)

    def clear_faults(self):
        """This also releases the calls that hang."""
        for path in (self.directory / "faults").glob("*.json"):
            path.unlink()

    def has_fault(self, rule):
        return (self.directory / "faults" / f"{rule['key']}.json").exists()

    def take_fault(self, op, name):
        """The oldest rule that applies, or an empty dict."""
        for rule in map(_read, sorted((self.directory / "faults").glob("*.json"))):
            if rule and rule["on"] == op and rule["name"] in (None, name) and self._spend(rule):
                return rule
        return {}

    def _spend(self, rule):
        for turn in range(rule["times"] or 0):
            try:
                (self.directory / "spent" / f"{rule['key']}-{turn}").touch(exist_ok=False)
                return True
            except FileExistsError:
                continue
        return rule["times"] is None


def _read(path):
    try:
        return json.loads(path.read_text())
    except FileNotFoundError:
        return None


def _write(path, content):
    draft = path.with_suffix(f".{os.urandom(4).hex()}")
    draft.write_text(json.dumps(content))
    draft.replace(path)
