"""Whatever the text, only a tree or diagnostics come out. LANDFORM_FUZZ_EXAMPLES sets how many texts to try."""

import json
import os

from hypothesis import given, settings
from hypothesis import strategies as st

from landform.diagnostics import Error, Source
from landform.syntax import address, parse

fuzz = settings(
    max_examples=int(os.environ.get("LANDFORM_FUZZ_EXAMPLES", "200")), derandomize=True, database=None, deadline=None
)
WORDS = r'a é 1 1.5 1e999999999999 for in if else endif endfor null module " \ \u ${ %{ ~ $ % { } [ ] ( ) . * , : :: ='
FRAGMENTS = st.sampled_from([*WORDS.split(), "=>", "...", "?", "-", "<<-E\n", "E\n", "\n", "\r", " ", "#", "/*", "*/"])
VALID = st.sampled_from(
    [
        'b "l" {\n  a = { for k, v in m.*.x : k => f(v[0]...) if !c }\n  n { x = -1 }\n}\n',
        'a = <<-E\n  %{ for x in [1, 2] ~}\n  ${x ? "y" : z[*].w}\n  %{ endfor }\n  E\n',
        '{"b": {"l": [{"a": "${f(1)} %{if c}\\n%{endif}"}]}, "dynamic": {"x": {}}, "a": [1.5e3, null]}',
        'module.a["k"].data.b.c[0]',
    ]
)


@st.composite
def damaged(draw):
    text = draw(VALID)
    at = draw(st.integers(0, len(text)))
    return text[:at] + "".join(draw(st.lists(FRAGMENTS, max_size=3))) + text[at + draw(st.integers(0, 4)) :]


@fuzz
@given(damaged() | st.lists(FRAGMENTS).map("".join) | st.text())
def test_only_diagnostics_come_out(text):
    readers = [
        lambda: parse.parse_file(Source("f.tf", text)).content(["a"], {"b": 1}),
        lambda: parse.parse_file(Source("f.json", text)).guess(),
        lambda: parse.parse_file(Source("f.json", text)).partial(["a"], {"b": 1}),
        lambda: parse.parse_file(Source("f.json", json.dumps({"a": text}))).just_attributes(),
        lambda: parse.parse_expression(Source("e", text)),
        lambda: parse.parse_template(Source("t", text)),
        lambda: address.parse_target(text),
        lambda: address.parse_provider_address(text),
    ]
    for read in readers:
        try:
            read()
        except Error as problem:
            for range in filter(None, [diagnostic.range for diagnostic in problem.diagnostics]):
                assert 0 <= range.start <= range.end <= len(range.source.text)
                assert range.column <= len(range.source.line_text(range.line)) + 1 + text.count("\r")
