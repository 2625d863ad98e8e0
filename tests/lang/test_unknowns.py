"""Replacing inputs by unknowns never gives an error or a result that the real inputs contradict."""

import random

from landform.diagnostics import Error
from landform.lang.evaluate import evaluate
from landform.values.equality import same
from landform.values.refinements import excludes
from landform.values.type_facts import conforms
from landform.values.value import UNKNOWN, List, Map, Object, Tuple, Unknown, is_wholly_known, type_of
from tests.lang.evaluating import expression, scope, value

INPUTS = {
    "s": '"ab"',
    "n": "1",
    "b": "true",
    "l": 'tolist(["p", "q"])',
    "m": "tomap({ ab = 2, k = 3 })",
    "o": 'tolist([{ id = "x" }, { id = "y" }])',
}
# Each capital letter stands for an expression of one type.
FORMS = {
    "S": [
        "s",
        '"k"',
        '"a-${S}"',
        '"${N}${S}"',
        "(B ? S : S)",
        "L[N]",
        "o[N].id",
        "try(L[N], S)",
        '"%{for x in L}${x}%{endfor}"',
    ],
    "N": ["n", "0", "(N + N)", "(N * N)", "(-N)", "(B ? N : N)", "m[S]", "length(L)", "(B ? 0 : 2)"],
    "B": [
        "b",
        "false",
        "(!B)",
        "(B && B)",
        "(B || B)",
        "(N < N)",
        "(N >= N)",
        "(S == S)",
        "(L != L)",
        "(S == null)",
        "can(L[N])",
        "([S, N] == [S, N])",
    ],
    "L": [
        "l",
        "tolist([S])",
        "o[*].id",
        "(B ? L : L)",
        "tolist([for x in L : S if B])",
        "L[*]",
        "tolist(keys({ for x in L : x => N... }))",
    ],
}


def generate(generator, kind, depth):
    form = generator.choice(FORMS[kind] if depth else FORMS[kind][:2])
    return "".join(generate(generator, char, max(depth - 1, 0)) if char in FORMS else char for char in form)


def allows(early, final):
    if isinstance(early, Unknown):
        return conforms(type_of(final), early.type) and not excludes(early, final)
    if is_wholly_known(early):
        return same(early, final)
    if isinstance(early, List | Tuple):
        return len(early.items) == len(final.items) and all(map(allows, early.items, final.items))
    assert isinstance(early, Map | Object)
    return all(allows(item, final.entries[name]) for name, item in early.entries.items())


def test_unknowns_never_contradict_the_final_result():
    generator, compared = random.Random(9), 0
    known = {name: value(text) for name, text in INPUTS.items()}
    for _ in range(1500):
        text = generate(generator, generator.choice("SNBL"), 3)
        parsed = expression(text)
        try:
            final = evaluate(parsed, scope(**known))
        except Error:
            continue
        for _ in range(3):
            hidden = {name: generator.choice([item, UNKNOWN, Unknown(type_of(item))]) for name, item in known.items()}
            assert allows(evaluate(parsed, scope(**hidden)), final), (text, hidden)
            compared += 1
    assert compared > 2000
