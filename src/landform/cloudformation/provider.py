"""What provider blocks mean for a stack, which lives in one account and one region."""

from typing import Any

from landform.cloudformation.operations import lost_in
from landform.cloudformation.report import Report
from landform.cloudformation.resources import is_aws
from landform.cloudformation.symbols import to_data
from landform.cloudformation.terms import Ref, Term
from landform.engine.graph.nodes import ProviderNode
from landform.engine.outline import Outline

_PLACE = ("region", "profile", "assume_role", "assume_role_with_web_identity", "access_key")
_SAFEGUARDS = ("allowed_account_ids", "forbidden_account_ids", "ignore_tags")


def provider_settings(result: Outline, report: Report) -> dict[ProviderNode, dict[str, Any]]:
    """The region and default tags of each provider block in use. Its other arguments only say how to connect."""
    settings: dict[ProviderNode, dict[str, Any]] = {}
    places = []
    for node in dict.fromkeys(each.instance.node.provider.node for each in result.resources if is_aws(each)):
        values = result.providers.get(node.address)
        data = {} if values is None else to_data(values)
        places.append([data.get(name) for name in _PLACE])
        if places[-1] != places[0] or (node.block and node.block.for_each):
            detail = "A stack lives in one account and region, and this provider may use another. Export it separately."
            report.error("Several providers", detail, node.range, str(node))
        for name in filter(data.get, _SAFEGUARDS):
            report.note("Not carried over", f'"{name}" is left out: CloudFormation has no such setting.', node.range)
        settings[node] = {"region": _region(data, node, report), "tags": _default_tags(data, node, report)}
    return settings


def _region(data: dict[str, Any], node: ProviderNode, report: Report) -> Any:
    region = data.get("region")
    if isinstance(region, Term) and region != Ref("AWS::Region"):
        report.inexpressible(
            "A stack's region is chosen when it is deployed, not by a parameter.", node.range, str(node)
        )
    return region


def _default_tags(data: dict[str, Any], node: ProviderNode, report: Report) -> dict[str, Any]:
    block = data.get("default_tags") or {}
    block = block[0] if isinstance(block, list) else block
    tags = (block.get("tags") or {}) if isinstance(block, dict) else None
    if not isinstance(tags, dict) or lost_in(tags):
        report.inexpressible("The default tags must be a map whose keys are known now.", node.range, str(node))
        return {}
    return {key: value for key, value in tags.items() if value is not None}
