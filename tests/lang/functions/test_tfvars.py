"""The expected texts are those of OpenTofu 1.11.5 and Terraform 1.15.5."""

import pytest

from landform.lang.function import FunctionError
from landform.lang.functions.tfvars import BUILTIN_PROVIDER_FUNCTIONS
from landform.values.equality import same


def provider_call(name, argument):
    return BUILTIN_PROVIDER_FUNCTIONS[name].call([argument])


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("[{ a = { b = 1 } }, { c = 1 }]", "[{\n  a = {\n    b = 1\n  }\n  }, {\n  c = 1\n}]"),
        (
            r'{ a = 1, a-b = -1.5, bbb = [1, { x = 1, yy = "$${a}\u00a0" }, [{ z = [] }]], "d e" = {} }',
            '{\n  a   = 1\n  a-b = -1.5\n  bbb = [1, {\n    x  = 1\n    yy = "$${a}\\u00a0"\n'
            '    }, [{\n      z = []\n  }]]\n  "d e" = {}\n}',
        ),
    ],
)
def test_encode_expr(run, source, expected):
    assert provider_call("encode_expr", run(source)) == expected


def test_tfvars_round_trip(run):
    value = run(r'{ a = 1, bbb = { x = 1 }, cc = "x\ny", e = 1, ff = null }')
    text = provider_call("encode_tfvars", value)
    assert text == 'a = 1\nbbb = {\n  x = 1\n}\ncc = "x\\ny"\ne  = 1\nff = null\n'
    assert same(provider_call("decode_tfvars", text), value)


@pytest.mark.parametrize("text", ["a = upper(1)", "a = b", "a {}", "a ="])
def test_decode_tfvars_takes_only_constants(text):
    with pytest.raises(FunctionError, match="invalid tfvars"):
        provider_call("decode_tfvars", text)
