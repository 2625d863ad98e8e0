"""Every supported type: its properties, and cfn-lint's verdict."""

import json
import re
from pathlib import Path

import pytest
import yaml
from cfnlint.api import ManualArgs, lint

from landform.cloudformation.export import export_cloudformation
from landform.cloudformation.rules.table import RULES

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


def without_hash(id):
    return re.sub("(?<=X)[0-9A-F]{10}|(?<=gress)[0-9A-F]{8}$", "", id)


def readable(data):
    """In the notation of every_type.yaml."""
    match data:
        case {"Ref": target}:
            return f"<{without_hash(target)}>"
        case {"Fn::GetAtt": [target, attribute]}:
            return f"<{without_hash(target)}.{attribute}>"
        case {"Fn::Join": [separator, list(parts)]}:
            return separator.join(map(readable, parts))
        case dict():
            return {key: readable(item) for key, item in data.items()}
    return [readable(item) for item in data] if isinstance(data, list) else data


def entries(exported):
    return {
        f"{without_hash(id)} {entry['Type'].removeprefix('AWS::')}": entry
        for id, entry in exported.template["Resources"].items()
    }


def lint_errors(exported):
    return [
        str(match)
        for match in lint(exported.text, config=ManualArgs(regions=["us-east-1"]))
        if match.rule.id.startswith("E")
    ]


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


def test_all_types_pass_cfn_lint(everything):
    assert lint_errors(everything) == []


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
    assert lint_errors(exported) == []
    assert yaml.safe_load(exported.text) == exported.template
    assert [text for text in expected if text not in json.dumps(exported.template)] == []
    assert export_cloudformation(EXAMPLES / name, format="yaml").text == exported.text
