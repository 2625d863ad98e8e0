"""Whatever a state or a journal holds, it is read or gives a diagnostic. LANDFORM_FUZZ_EXAMPLES sets how many tries."""

import contextlib
import copy
import json
import zlib
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from landform.addresses import ObjectKey
from landform.diagnostics import Error
from landform.state.backends.local import LocalBackend
from landform.state.codec import decode_state, encode_state
from landform.state.compare import same_content
from landform.state.model import CheckedObject, CheckResult, StoredOutput
from landform.state.records import Begin, Header, Saved, Settle, Snapshot, encode_change, encode_record
from landform.state.recovery import digest, recover
from landform.state.unsettled import describe_unsettled
from landform.values.value import Attr, Index, Tuple
from tests.state.objects import examples, key, state_of, stored

fuzz = settings(
    max_examples=examples(300), deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
WORDS = [
    "",
    "module.a[",
    "module.a[0]",
    "provider.",
    "provider.a.b",
    'provider["a/b"]',
    "data",
    "string",
    "number",
    "dynamic",
    "set",
    "root",
    "a.b.²",
    "\ud800",
    "1e999999999",
]
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=5)
    | st.sampled_from(WORDS),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["type", "value", *WORDS]), inner, max_size=3)
    ),
    max_leaves=5,
)


def sample():
    state = state_of("a", serial=2)
    paths = ((Attr("input"), Index(0)),)
    state.objects[key('module.m["k"].terraform_data.b[0]', "00000001")] = stored(
        private=b"p", sensitive_paths=paths, dependencies=("a.b",), identity=b"{}"
    )
    state.outputs["o"] = StoredOutput(Tuple(("s", 1)), True)
    state.checks = (CheckResult("check", "check.c", "fail", (CheckedObject("check.c", "fail", ("no",)),)),)
    return state


OLD = {
    "provider": "aws.b",
    "depends_on": ["a.b"],
    "primary": {"id": "i", "attributes": {"a": "b"}, "meta": {"schema_version": "1"}},
    "deposed": [{"id": "j"}],
}
FORMAT_3 = {
    "version": 3,
    "modules": [
        {"path": ["root"], "outputs": {"o": {"value": ["a"]}}, "resources": {"aws_a.b.0": OLD}},
        {"path": ["root", "m"], "resources": {"data.a.b": OLD}},
    ],
}
STORE = LocalBackend(Path("/nowhere")).store("default")
BASE = encode_state(state_of("a"))
RECORDS = [
    Header(1, STORE.identity, "default"),
    Snapshot("one", 1, digest(BASE)),
    Begin(1, key("a"), "create", "now"),
    Begin(2, ObjectKey(key("module.m[0].a.b").address), "delete", "now"),
    encode_change(sample(), sample().objects, [1], results=True),
    Saved(1),
    Settle([3]),
]


def slots(node):
    for slot in range(len(node)) if isinstance(node, list) else node if isinstance(node, dict) else ():
        yield node, slot
        yield from slots(node[slot])


@st.composite
def altered(draw, document):
    document = copy.deepcopy(document)
    for _ in range(draw(st.integers(1, 2))):
        if not (places := list(slots(document))):
            break
        parent, slot = places[draw(st.integers(0, len(places) - 1))]
        if draw(st.integers(0, 3)):
            parent[slot] = draw(JSON)
        elif isinstance(parent, dict):
            parent[draw(st.sampled_from(WORDS))] = parent.pop(slot)
        else:
            del parent[slot]
    return document


@st.composite
def spliced(draw, data):
    start = draw(st.integers(0, len(data)))
    return data[:start] + draw(st.binary(max_size=4)) + data[start + draw(st.integers(0, 40)) :]


def as_state(document):
    return json.dumps(document).encode()


def as_journal(documents):
    return b"".join(b"%08x %s\n" % (zlib.crc32(body), body) for body in map(as_state, documents))


STATE = encode_state(sample())


@fuzz
@given(spliced(STATE) | altered(json.loads(STATE)).map(as_state) | altered(FORMAT_3).map(as_state))
def test_a_state_is_refused_or_can_be_written_back(data):
    try:
        state = decode_state(data, "state")
    except Error:
        return
    assert same_content(decode_state(encode_state(state), "state"), state)


@fuzz
@given(
    spliced(b"".join(map(encode_record, RECORDS)))
    | altered([json.loads(encode_record(r)[9:]) for r in RECORDS]).map(as_journal),
    st.sampled_from([BASE, encode_state(state_of("z", serial=5))]),
)
def test_a_journal_is_refused_or_recovered(journal, data):
    with contextlib.suppress(Error):
        found = recover(STORE, data, journal, live=False)
        assert len(describe_unsettled(found.unsettled)) == len(found.unsettled)
        assert json.loads(encode_state(found.state))["serial"] >= found.stored[1]
