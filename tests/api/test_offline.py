"""`evaluate` and `load`."""

import asyncio
import pickle
import shutil
import sys
from decimal import Decimal
from pathlib import Path

import pytest

import landform
from landform import UNKNOWN, Sensitive
from landform.limits import MAX_NESTING


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"a": [1, 0.1, None, True], "b": ("x",)}, {"a": [1, 0.1, None, True], "b": ["x"]}),
        ({"b", "a"}, ["a", "b"]),
        (10**40, 10**40),
        (Decimal("2.50"), 2.5),
        (
            [10**400, Decimal("-1e-400"), Decimal("1.23456e-322")],
            [10**400, Decimal("-1e-400"), Decimal("1.23456e-322")],
        ),
        ([5e-324, sys.float_info.max, float("inf")], [5e-324, sys.float_info.max, float("inf")]),
        (Path("a/b"), "a/b"),
        ([Sensitive({"k": Sensitive(1)}), UNKNOWN], [Sensitive({"k": 1}), UNKNOWN]),
    ],
)
def test_values_go_in_and_come_back(given, expected):
    assert landform.evaluate("var.x", {"x": given}) == expected


def endless():
    found = []
    found.append(found)
    return found


NO_NUMBERS = [float("nan"), Decimal("NaN"), Decimal("1e9999999999"), Decimal("1e-9999999999")]


@pytest.mark.parametrize("given", [object(), b"x", {1: 2}, *NO_NUMBERS, "\udc80", endless()], ids=type)
def test_unusable_values_are_refused_by_name(given):
    with pytest.raises(landform.Error, match='"x" cannot be used'):
        landform.evaluate("var.x", {"x": given})


def test_a_number_beyond_a_float_keeps_its_value(project):
    project.write("main.tf", 'output "sizes" { value = [1e400, 1e-400] }')
    workspace = landform.Workspace(project.path)
    plan = workspace.plan()
    workspace.apply(plan)
    assert plan.outputs == workspace.outputs() == {"sizes": [10**400, Decimal("1e-400")]}
    assert landform.evaluate("1e400") == 10**400
    for beyond in ("1e9999999999", "1e-9999999999", 'tonumber("1p9999999999")', 'jsondecode("1e400000000")'):
        with pytest.raises(landform.Error, match="number"):
            landform.evaluate(beyond)


@pytest.mark.parametrize("path", ["a\0", "\ud800", b"a", None, "loop/a"], ids=ascii)
def test_an_unusable_path_is_an_error_wherever_it_is_given(project, monkeypatch, path):
    project.write("main.tf", "")
    (project.path / "loop").symlink_to("loop")
    monkeypatch.chdir(project.path)
    for call in (
        landform.load,
        landform.draw_map,
        landform.export_cloudformation,
        landform.Workspace().plan().save,
        lambda path: landform.Workspace(path).plan(),
        lambda path: landform.evaluate('file("main.tf")', directory=path),
        lambda path: landform.load(var_files=[path]),
        lambda path: landform.run_rollout(path, "plan"),
    ):
        with pytest.raises(landform.Error, match=r"must be a string or a path|symbolic links|No rollout file"):
            call(path)


def test_errors_point_at_the_source_and_hold_no_secret():
    with pytest.raises(landform.Error) as caught:
        landform.evaluate("1 + tonumber(var.key)", {"key": Sensitive("hunter2")})
    [problem] = pickle.loads(pickle.dumps(caught.value)).diagnostics
    assert (problem.range.line, problem.range.column, problem.severity) == (1, 14, "error")
    assert "hunter2" not in f"{caught.value} {caught.value!r}"
    with pytest.raises(landform.Error, match='Did you mean "name"'):
        landform.evaluate("var.nmae", {"name": 1})


def test_an_unknown_is_not_a_truth_value():
    assert pickle.loads(pickle.dumps(UNKNOWN)) is UNKNOWN
    with pytest.raises(TypeError):
        bool(landform.evaluate("var.x == 1", {"x": UNKNOWN}))


def test_deep_input_works_up_to_the_limit_and_is_refused_past_it():
    limit, depth = sys.getrecursionlimit(), MAX_NESTING - 1
    assert landform.evaluate("abs(" * depth + "-1" + ")" * depth) == 1
    assert landform.evaluate("+".join(["1"] * 900)) == 900
    with pytest.raises(landform.Error, match="too deep"):
        landform.evaluate("[" * 5000 + "]" * 5000)
    assert sys.getrecursionlimit() == limit


def test_load_expands_without_init(project):
    project.write_files(
        {
            "main.tf": """\
                variable "names" {}
                variable "missing" {}
                variable "password" { sensitive = true }
                resource "aws_db_instance" "db" {
                  for_each = toset(var.names)
                  password = var.password
                  vpc      = module.net[0].id
                  dynamic "rule" {
                    for_each = [80]
                    content { port = rule.value }
                  }
                }
                module "net" {
                  source = "./net"
                  count  = var.missing
                }
            """,
            "net/main.tf": 'resource "aws_vpc" "v" {}\noutput "id" { value = aws_vpc.v.id }\n',
            "terraform.tfvars": 'password = "hunter2"\n',
        }
    )
    first, second, vpc = resources = landform.load(project.path, variables={"names": ["a", "b"]})
    assert (first.address, second.key, first.expanded) == ('aws_db_instance.db["a"]', "b", True)
    assert first.arguments == {"password": Sensitive("hunter2"), "vpc": UNKNOWN, "rule": [{"port": 80}]}
    assert {name: str(each) for name, each in first.argument_ranges.items()} == {
        "password": "main.tf:6",
        "vpc": "main.tf:7",
        "rule": "main.tf:8",
    }
    assert (vpc.module, vpc.expanded, str(vpc.range)) == ("module.net", False, "net/main.tf:1")
    assert "hunter2" not in repr(resources)
    assert [each.address for each in landform.load(project.path / "net/main.tf")] == ["aws_vpc.v"]
    assert not (project.path / ".terraform").exists()


def test_load_raises_for_what_it_cannot_read(project):
    for path in (project.path, project.path / "absent"):
        with pytest.raises(landform.Error):
            landform.load(path)
    project.write("main.tf", 'resource "a_b" "c" {\n  x = 1 + "one"\n}\n')
    with pytest.raises(landform.Error, match=r"main\.tf:2"):
        landform.load(project.path)


def test_a_sensitive_variable_reaches_no_map_or_template(project):
    project.write("main.tf", 'variable "name" {}\nresource "aws_vpc" "v" { cidr_block = var.name }\n')
    assert b"10.7.0.0" in landform.draw_map(project.path, {"name": "10.7.0.0/16"}, format="json")
    assert b"10.7.0.0" not in landform.draw_map(project.path, {"name": Sensitive("10.7.0.0/16")}, format="json")
    with pytest.raises(landform.Error, match="cannot be exported"):
        landform.export_cloudformation(project.path, {"name": Sensitive("10.7.0.0/16")})


def test_a_failed_stack_is_raised(project):
    project.write_files(
        {"rollout.hcl": 'stack "a" { source = "./a" }', "a/main.tf": 'output "x" { value = 1 + "one" }'}
    )
    with pytest.raises(landform.Error, match=r"(?s)Stack a failed.*main\.tf:1"):
        landform.run_rollout(project.path, "plan")


def test_a_nul_in_a_stacks_backend_is_refused(project):
    stack = 'stack "a" {\n source = "./a"\n backend = { path = "a\\u0000" }\n}'
    project.write_files({"rollout.hcl": stack, "a/main.tf": ""})
    with pytest.raises(landform.Error, match=r'rollout\.hcl:1: Invalid backend: "path" holds a NUL'):
        landform.run_rollout(project.path, "plan")


def test_a_secret_is_as_true_as_its_value():
    assert [bool(Sensitive(each)) for each in (False, "", "x")] == [False, False, True]
    with pytest.raises(TypeError):
        bool(Sensitive(UNKNOWN))


def test_every_kind_of_input_is_read_inside_an_event_loop(project):
    examples = Path(__file__).parents[2] / "examples"
    shutil.copytree(examples / "landing-zone", project.path, dirs_exist_ok=True)

    async def main():
        assert "aws_instance.web" in [each.address for each in landform.load(examples / "blueprint/small.yaml")]
        assert "AWS::EC2::Instance" in landform.export_cloudformation(examples / "blueprint/small.yaml").text
        assert b"terraform_data" in landform.draw_map(examples / "rollout/rollout.hcl", format="json")
        with pytest.raises(landform.Error, match='Did you mean "example-trials_audit"'):
            landform.run_rollout(project.path / "zone.yaml", "plan", only="example-trials_adit")

    asyncio.run(main())
