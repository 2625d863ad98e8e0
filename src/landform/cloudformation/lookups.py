"""The data sources that a template can answer for itself. Any other would need a live lookup."""

from collections.abc import Callable
from typing import Any

from landform.cloudformation.arguments import Arguments
from landform.cloudformation.policies import policy_document
from landform.cloudformation.symbols import symbol
from landform.cloudformation.template import Draft
from landform.cloudformation.terms import ZONES, InterfaceOf, Ref, Stored
from landform.values.types import STRING, ListType
from landform.values.value import SENSITIVE, Value, mark

Lookup = Callable[[Arguments, str, Draft], dict[str, Value]]


def _pseudo(**attributes: str) -> Lookup:
    return lambda *_: {name: symbol(Ref(f"AWS::{target}")) for name, target in attributes.items()}


def _zones(arguments: Arguments, id: str, draft: Draft) -> dict[str, Value]:
    # Fn::GetAZs gives just these: the available zones that need no opting in.
    arguments.allow("state", "available")
    plain = {"name": "opt-in-status", "values": ["opt-in-not-required"]}
    arguments.allow("filter", plain, [plain])
    return {"names": symbol(ZONES, ListType(STRING))}


def _ssm_parameter(arguments: Arguments, id: str, draft: Draft) -> dict[str, Value]:
    name = arguments.known("name", "", str)
    arguments.allow("with_decryption", True, False)
    is_image = name.startswith("/aws/service/") and any(word in name for word in ("/ami-", "/image_id", "/debian/"))
    is_image &= not name.endswith("/recommended")
    definition: dict[str, Any] = {
        "Type": f"AWS::SSM::Parameter::Value<{'AWS::EC2::Image::Id' if is_image else 'String'}>",
        "Default": name,
    }
    note = "" if is_image else f'CloudFormation reads "{name}" itself, and refuses if it is a SecureString.'
    value = symbol(Stored(draft.add_parameter(id, definition, arguments.range(), note).target))
    return {"value": mark(value, frozenset({SENSITIVE})), "insecure_value": value, "name": name}


def _elastic_address(arguments: Arguments, id: str, draft: Draft) -> dict[str, Value]:
    arguments.require("public_ip")
    address = arguments.get("public_ip")
    which = address if isinstance(address, str) else f"that {arguments.address} looks up"
    definition = {
        "Type": "String",
        "Description": f"The allocation id of the elastic address {which}.",
        "AllowedPattern": "eipalloc-[0-9a-f]+",
    }
    note = f"A template cannot look an elastic address up, so give its allocation id as the parameter {id}."
    return {"id": symbol(draft.add_parameter(id, definition, arguments.range(), note)), "public_ip": symbol(address)}


def _instance(arguments: Arguments, id: str, draft: Draft) -> dict[str, Value]:
    arguments.require("instance_id")
    return {"network_interface_id": symbol(InterfaceOf(arguments.get("instance_id")))}


def _policy(arguments: Arguments, id: str, draft: Draft) -> dict[str, Value]:
    arguments.require("arn")
    return dict.fromkeys(("arn", "id"), symbol(arguments.get("arn", "")))


LOOKUPS: dict[str, Lookup] = {
    "aws_availability_zones": _zones,
    "aws_caller_identity": _pseudo(account_id="AccountId", id="AccountId"),
    "aws_eip": _elastic_address,
    "aws_iam_policy": _policy,
    "aws_iam_policy_document": lambda arguments, *_: policy_document(arguments),
    "aws_instance": _instance,
    "aws_partition": _pseudo(partition="Partition", id="Partition", dns_suffix="URLSuffix"),
    "aws_region": _pseudo(region="Region", name="Region", id="Region"),
    "aws_ssm_parameter": _ssm_parameter,
}
