"""The scanner's account, and its read-only roles in each project."""

from landform.blueprints.tf_json import expression, template
from landform.blueprints.zones.lists import account_path
from landform.blueprints.zones.model import Zone
from landform.blueprints.zones.stack import Stack, stack_name

ACCOUNT = "scanner"
_ROLES = (
    "appengine.appViewer",
    "bigquery.metadataViewer",
    "browser",
    "cloudasset.viewer",
    "cloudsql.viewer",
    "compute.networkViewer",
    "iam.securityReviewer",
    "servicemanagement.quotaViewer",
    "serviceusage.serviceUsageConsumer",
)


def build_scanner(stack: Stack, zone: Zone) -> None:
    id_, place = stack.project.project_id, zone.at("forseti")
    if zone.forseti and zone.forseti.properties:
        detail = "They are settings of a Forseti server. The project gets a read-only scanner account instead."
        stack.problems.warn(zone.forseti.at("properties"), "Forseti properties have no effect", detail)
    for account in stack.project.service_accounts:
        if account.account_id == ACCOUNT:
            stack.problems.error(account.at("account_id"), "Duplicate name", "The zone makes this account. Remove it.")
    body = {"project": id_, "account_id": ACCOUNT, "display_name": "Read-only scanner"}
    address = stack.add("service_account", ACCOUNT, body, place, account_path(id_, ACCOUNT))
    stack.output("service_account", expression(f"{address}.email"), place)


def build_scanner_access(stack: Stack, zone: Zone) -> None:
    assert zone.forseti is not None
    scanner = stack.take("scanner", f"stack.{stack_name(zone.forseti.project, 'scanner')}.service_account")
    body = {
        "for_each": {f"roles/{role}": True for role in _ROLES},
        "project": stack.project.project_id,
        "role": expression("each.key"),
        "member": template("serviceAccount:", scanner),
    }
    stack.add("project_iam_member", "scanner", body, zone.at("forseti"))
