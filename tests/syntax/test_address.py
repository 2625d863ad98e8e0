import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from landform.addresses import BUILTIN_PROVIDER, InstanceAddress, Resource
from landform.diagnostics import Error
from landform.syntax import address
from landform.values.strings import normalize

keys = st.none() | st.integers(0, 10**6) | (st.text() | st.text('$%{}"\\~a\n')).map(normalize)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(st.just("m-1"), keys), max_size=2), st.sampled_from(["managed", "data", "ephemeral"]), keys)
def test_printed_instances_parse_back(module, mode, key):
    instance = InstanceAddress(tuple(module), Resource(mode, "a_b", "module"), key)
    assert address.parse_instance(str(instance)) == instance


@pytest.mark.parametrize(
    ("parser", "text", "printed"),
    [
        (address.parse_target, 'module.a["x"].module.b', 'module.a["x"].module.b'),
        (address.parse_target, " resource.a.b [ 1 ]\r\n", "a.b[1]"),
        (address.parse_config_resource, "module.a[0].data.b.c", "module.a.data.b.c"),
        (
            address.parse_provider_address,
            'module.a.provider["h.io/n/t"].x["k"]',
            'module.a.provider["h.io/n/t"].x["k"]',
        ),
        (address.parse_provider_address, "provider.aws.x", 'provider["registry.terraform.io/hashicorp/aws"].x'),
        (address.parse_provider_source, "DataDog/DataDog", "registry.terraform.io/datadog/datadog"),
        (address.parse_provider_source, "localhost:8443/a/b-c", "localhost:8443/a/b-c"),
        (address.parse_provider_source, "terraform", str(BUILTIN_PROVIDER)),
    ],
)
def test_spellings(parser, text, printed):
    assert str(parser(text)) == printed


@pytest.mark.parametrize(
    ("parser", "texts"),
    [
        (address.parse_target, ["", "a", "module", "data.a", "a.b.c", "a.b[x]", "a.b[1.5]", "a.b[-1]", "a[0].b"]),
        (address.parse_instance, ["module.a"]),
        (address.parse_module, ["a.b", "module.a.b.c"]),
        (address.parse_provider_address, ["provider", "a.b", 'module.a[0].provider["a/b"]']),
        (address.parse_provider_source, ["", "a/", "a/b/c/d", "a_b/c", "../a/b", "a/b--c", "a/terraform-provider-b"]),
    ],
)
def test_refusals(parser, texts):
    for text in texts:
        with pytest.raises(Error, match="Invalid"):
            parser(text)
