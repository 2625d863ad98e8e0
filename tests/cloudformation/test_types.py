"""Every supported type: its properties, and cfn-lint's verdict."""

import json
from pathlib import Path

import pytest
import yaml

from landform.cloudformation.export import export_cloudformation
from landform.cloudformation.rules.table import RULES
from tests.cloudformation.templates import entries, lint_errors, readable

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples"
CASES = yaml.safe_load((HERE / "every_type.yaml").read_text())


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    directory = tmp_path_factory.mktemp("types")
    (directory / "base.tf").write_text((HERE / "every_type.tf").read_text())
    resources = {name: {"x": case["given"]} for name, case in CASES.items()}
    (directory / "x.tf.json").write_text(json.dumps({"resource": resources}))
    return export_cloudformation(directory)


@pytest.mark.parametrize("name", CASES)
def test_properties(everything, name):
    for key in CASES[name]["gives"]:
        expected = {field: value for case in CASES.values() for field, value in case["gives"].get(key, {}).items()}
        assert readable(entries(everything)[key].get("Properties", {})) == expected


def test_every_type_and_every_entry_is_asserted(everything):
    assert {name.replace("_alb", "_lb") for name in RULES} == CASES.keys()
    assert entries(everything).keys() == {key for case in CASES.values() for key in case["gives"]}


def test_data_is_kept_on_deletion_as_the_provider_would(everything):
    policies = {key.split()[0]: entry.get("DeletionPolicy") for key, entry in entries(everything).items()}
    assert {id: policy for id, policy in policies.items() if policy} == {
        "DbInstanceX": "Snapshot",
        "RdsClusterX": "Snapshot",
        "EbsVolumeX": "Delete",
    }


def test_all_types_and_the_examples_pass_cfn_lint(everything, tools, tmp_path):
    in_default_vpc = tmp_path / "a.yaml"
    in_default_vpc.write_text(
        "appname: a\nadmins: [{name: a, email: a@example.com}]\nservers: [{name: a, size: t3.micro}]"
    )
    sources = [EXAMPLES / "aws-web", EXAMPLES / "blueprint/shop.yaml", EXAMPLES / "blueprint/small.yaml"]
    others = [export_cloudformation(path, format="yaml") for path in (*sources, HERE / "usual.tf", in_default_vpc)]
    assert lint_errors(tools, tmp_path, everything, *others) == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "aws-web",
            ['"BackupRetentionPeriod": 0', '"CidrIp": "127.0.0.1/32"', '"Targets": [{"Id": {"Ref": "InstanceWeb0'],
        ),
        (
            "blueprint/shop.yaml",
            ['{"Ref": "AWS::StackName"}', '"HttpTokens": "required"', '"AllowedValues": ["dev", "prod"]'],
        ),
    ],
)
def test_examples(name, expected):
    exported = export_cloudformation(EXAMPLES / name, format="yaml")
    assert yaml.safe_load(exported.text) == exported.template
    assert [text for text in expected if text not in json.dumps(exported.template)] == []
    assert export_cloudformation(EXAMPLES / name, format="yaml").text == exported.text
