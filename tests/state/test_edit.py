import json

import pytest

from landform.addresses import OPENTOFU_REGISTRY, TERRAFORM_REGISTRY, Provider, ProviderAddress
from landform.diagnostics import Error
from landform.state import edit
from landform.state.codec import decode_state, encode_state
from landform.state.model import State
from landform.syntax.address import parse_target
from tests.state.objects import key, names, state_of, stored

T = "terraform_data"
START = (
    "a",
    "n[0]",
    "n[1]",
    'e["k"]',
    f"module.one.{T}.r",
    f"module.one.module.in.{T}.r",
    f"module.many[0].{T}.r",
    f"module.many[1].{T}.r",
)


def move(state, source, destination, into=None):
    return edit.move(state, parse_target(source), parse_target(destination), into)


def ids(state):
    return {str(key): json.loads(stored.attributes)["id"] for key, stored in state.objects.items()}


@pytest.mark.parametrize(
    ("source", "destination"),
    [
        (f"{T}.a", f"{T}.b"),
        (f"{T}.a", f"{T}.n[2]"),
        (f"{T}.a", f"{T}.a[0]"),
        (f"{T}.a", f"{T}.n[0]"),
        (f"{T}.a", "null_resource.a"),
        (f"{T}.a", f"data.{T}.a"),
        (f"{T}.a", "module.new"),
        (f"{T}.n", f"module.one.{T}.n"),
        (f"{T}.n", f"{T}.e"),
        (f"{T}.n", f"{T}.z[0]"),
        (f"{T}.n[1]", f"{T}.z"),
        (f"{T}.n[1]", "module.new"),
        (f"{T}.absent", f"{T}.z"),
        ("module.one", 'module.two["k"]'),
        ("module.one", "module.many[0]"),
        ("module.one", "module.one.module.deeper"),
        ("module.one", f"{T}.z"),
        ("module.many[1]", "module.single"),
    ],
)
def test_moves_agree_with_tofu(source, destination, project):
    state = state_of(*START)
    path = project.write("terraform.tfstate", encode_state(state))
    if project.tofu("state", "mv", source, destination, code=None).code:
        with pytest.raises(Error):
            move(state, source, destination)
    else:
        move(state, source, destination)
    assert ids(state) == ids(decode_state(path.read_bytes(), "state"))


def test_a_module_call_moves_with_all_its_instances():
    state = state_of(*START)
    assert move(state, "module.many", "module.b") == [
        ("module.many[0]", "module.b[0]"),
        ("module.many[1]", "module.b[1]"),
    ]


def test_deposed_objects_and_dependencies_follow_a_move():
    state = state_of("a")
    state.objects |= {key("a", "00000001"): stored(), key("user"): stored(dependencies=(f"{T}.a", f"{T}.b"))}
    move(state, f"{T}.a", f"{T}.z")
    assert names(state) == ["user", "z", "z (deposed object 00000001)"]
    assert state.objects[key("user")].dependencies == (f"{T}.b", f"{T}.z")


def test_a_move_between_states():
    source, destination = state_of("a", "b"), state_of("b")
    move(source, f"{T}.a", f"{T}.a", destination)
    with pytest.raises(Error, match="already in the state"):
        move(source, f"{T}.b", f"{T}.b", destination)
    assert (names(source), names(destination)) == (["b"], ["a", "b"])


def test_remove():
    state = state_of(*START)
    assert len(edit.remove(state, map(parse_target, (f"{T}.n[0]", "module.one", "module.many")))) == 5
    assert names(state) == ["a", 'e["k"]', "n[1]"]
    with pytest.raises(Error, match=f'Did you mean "{T}.a"'):
        edit.remove(state, [parse_target(f"{T}.aa")])


def test_taint():
    state, address = state_of("a"), key("a").address
    edit.set_tainted(state, address, True)
    assert state.objects[key("a")].tainted
    edit.set_tainted(state, address, False)
    with pytest.raises(Error, match="not tainted"):
        edit.set_tainted(state, address, False)
    with pytest.raises(Error, match="No such resource instance"):
        edit.set_tainted(state, key("b").address, True)


def test_providers_are_replaced_and_hosts_adopted():
    ours, theirs, private = (
        Provider(host, "hashicorp", "aws") for host in (TERRAFORM_REGISTRY, OPENTOFU_REGISTRY, "example.com")
    )
    state = State(
        objects={
            key(name): stored(provider=ProviderAddress((), p, "east")) for name, p in (("a", theirs), ("b", private))
        }
    )

    def providers(state):
        return [stored.provider for stored in state.objects.values()]

    assert providers(edit.adopt_hosts(state, [ours])) == [((), ours, "east", None), ((), private, "east", None)]
    assert edit.adopt_hosts(state, [ours, theirs]) == state
    assert edit.replace_provider(state, private, theirs) == [key("b")]
    assert providers(state) == [((), theirs, "east", None)] * 2
