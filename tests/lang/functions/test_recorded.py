"""Edge cases against what OpenTofu 1.11.5's console printed for `[EXPRESSION]`, with the variables below unset.

The cases are model-written. `printed` is null where OpenTofu refuses the expression.
"""

import json
import pathlib

from landform.diagnostics import Error
from landform.values.hcl_text import format_value
from landform.values.types import BOOL, DYNAMIC, NUMBER, STRING, ListType, MapType, ObjectType, TupleType
from landform.values.value import Object, Unknown

CASES = [json.loads(line) for line in pathlib.Path(__file__).with_name("recorded.jsonl").read_text().splitlines()]
TYPES = {"s": STRING, "n": NUMBER, "b": BOOL, "l": ListType(STRING), "m": MapType(STRING), "d": DYNAMIC}
TYPES |= {"o": ObjectType({"a": STRING}), "t": TupleType((STRING, NUMBER))}
FILES = {
    **dict.fromkeys(("a.txt", "b.txt", ".hid", "sub/c.txt", "sub/deep/d.txt"), b"hi\n"),
    "bin": b"\xff\x00",
    "bom": b"\xef\xbb\xbfa\r\n",
    "t": b"${v}",
    "rec": b'%{for i in range(min(n,1))}${n}${templatefile("f/rec",{n=n - 1})}%{endfor}',
    "cond": b"${true ? 1 : x}",
}


def test_results_are_the_recorded_ones(run, tmp_path):
    (tmp_path / "f/sub/deep").mkdir(parents=True)
    (tmp_path / "f/link").symlink_to("sub")
    for name, data in FILES.items():
        (tmp_path / "f" / name).write_bytes(data)
    variables = Object({name: Unknown(type) for name, type in TYPES.items()})

    def printed(text):
        try:
            return format_value(run(f"[{text}]", var=variables))
        except Error:
            return None

    assert {case["expr"]: printed(case["expr"]) for case in CASES} == {case["expr"]: case["printed"] for case in CASES}
