"""Nothing is computed on a placeholder, and nothing is lost or leaked."""

import pytest

from landform.cloudformation.export import export_cloudformation
from landform.diagnostics import Error

V = {"Ref": "V"}


def export(directory, expression, variable='default = "ab"'):
    (directory / "main.tf").write_text(
        f'resource "aws_sns_topic" "t" {{\n display_name = {expression}\n}}\n'
        f'resource "aws_vpc" "v" {{ cidr_block = "10.0.0.0/16" }}\nvariable "v" {{\n{variable}\n}}\n'
    )
    return export_cloudformation(directory)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('"$${x} ${var.v}"', {"Fn::Join": ["", ["${x} ", V]]}),
        ('format("%s-%02d", var.v, 1)', {"Fn::Join": ["", [V, "-01"]]}),
        ('try(lookup({ a = var.v }, "a", ""), "no")', V),
        ("element(concat([var.v], []), 0)", V),
        ("upper(var.v)", "AB"),
        ('var.v == "ab" ? "yes" : "no"', "yes"),
        ('try({ ab = "hit" }[var.v], "miss")', "hit"),
        ('[for x in toset(["z", var.v]) : x][0]', "ab"),
        ("jsonencode([var.v])", '["ab"]'),
        ("aws_vpc.v.cidr_block", "10.0.0.0/16"),
    ],
)
def test_expressed_or_fixed(tmp_path, expression, expected):
    exported = export(tmp_path, expression)
    assert next(iter(exported.template["Resources"].values()))["Properties"]["DisplayName"] == expected
    assert any(note.summary.startswith("Variable is") for note in exported.notes) == isinstance(expected, str)


@pytest.mark.parametrize(
    "expression",
    [
        "upper(aws_vpc.v.id)",
        'aws_vpc.v.id == "" ? 1 : 2',
        'try(aws_vpc.v.dhcp_options_id, "")',
        "timestamp()",
        '"{{resolve:ssm:a}}"',
    ],
)
def test_refused_with_a_line(tmp_path, expression):
    with pytest.raises(Error) as failure:
        export(tmp_path, expression)
    assert [each.range.line <= 2 for each in failure.value.diagnostics] == [True]


@pytest.mark.parametrize(
    "expression", ["var.v", '"a${var.v}"', 'sensitive("hunter2")', '"${sensitive("hunter2")}${var.v}"']
)
def test_secrets_stay_out(tmp_path, expression):
    exported = export(tmp_path, expression, 'default = "hunter2"\nsensitive = true')
    assert "hunter2" not in exported.text
    assert {each["NoEcho"] for each in exported.template["Parameters"].values()} == {True}


def test_modules_order_and_retention(tmp_path):
    (tmp_path / "m").mkdir()
    (tmp_path / "m/main.tf").write_text('resource "aws_sqs_queue" "q" {\nlifecycle { prevent_destroy = true }\n}')
    (tmp_path / "main.tf").write_text(
        'module "m" {\nsource = "./m"\nfor_each = toset(["a-b", "a_b"])\n}\n'
        'resource "aws_sns_topic" "t" { depends_on = [module.m] }'
    )
    *queues, topic = export_cloudformation(tmp_path).template["Resources"].items()
    assert [queue["DeletionPolicy"] for _, queue in queues] == ["Retain", "Retain"]
    assert topic[1]["DependsOn"] == [id for id, _ in queues]


@pytest.mark.parametrize(
    ("source", "count"),
    [
        ('resource "aws_x" "a" {}\ndata "aws_ami" "b" {}\nresource "aws_sqs_queue" "c" { odd = 1 }', 3),
        ('resource "aws_sqs_queue" "c" { count = 501 }', 1),
    ],
)
def test_all_errors_at_once(tmp_path, source, count):
    (tmp_path / "main.tf").write_text(source)
    with pytest.raises(Error) as failure:
        export_cloudformation(tmp_path)
    assert len(failure.value.diagnostics) == count
