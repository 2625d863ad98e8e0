"""A server's IAM role and instance profile."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from landform.blueprints.problems import Place
from landform.blueprints.servers.model import Server
from landform.blueprints.servers.parameters import DEPLOYMENT
from landform.blueprints.servers.stack import Stack
from landform.blueprints.tf_json import Raw, expression, quote, template
from landform.diagnostics import Error

# Given a profile's name and the region, the documents of its role's inline policies, by name.
PolicyReader: TypeAlias = Callable[[str, str | None], dict[str, Any]]
STANDARD = "landform-standard"
_PARTITIONS = {"us-gov-": "aws-us-gov", "cn-": "aws-cn"}
_VERSIONS = ("2012-10-17", "2008-10-17")
_Policy = tuple[str, Place, Any]


def add_role(stack: Stack, server: Server, read_policies: PolicyReader | None) -> tuple[str | None, list[str]]:
    """The profile's name, and the resources that give it its permissions."""
    if not server.generate_iam_role:
        for field in filter(server.has, ("iam_policies", "canned_iam_policies", "bootstrap_secret")):
            detail = "Policies are only added to a generated role. Remove this, or set generate_iam_role."
            stack.problems.error(server.at(field), "Field has no effect", detail)
        return stack.text(server, "iam_role"), []
    place, name, tags = server.at("generate_iam_role"), server.name, stack.tags(server)
    principal = {"Service": template("ec2.", stack.account_fact("aws_partition", "dns_suffix"))}
    trust = _document({"Effect": "Allow", "Principal": principal, "Action": "sts:AssumeRole"})
    role = stack.resource(
        "aws_iam_role",
        name,
        place,
        path="/",
        assume_role_policy=_encoded(stack, f"{name}_trust", place, trust),
        tags=tags,
    )
    role_name = expression(f"{role}.name")
    profile = stack.resource("aws_iam_instance_profile", name, place, path="/", role=role_name)
    copied, grants = _copy_profile(stack, server, role_name, read_policies) if server.iam_role else ([], [])
    seen: dict[str, Place] = {}
    for policy, at, document in (*_standard(stack, server), *copied, *_extra(stack, server)):
        if policy.lower() in seen:
            detail = f'The role already has a policy "{policy}", from {seen[policy.lower()].field}. Rename this one.'
            stack.problems.error(at, "Repeated policy name", detail)
            continue
        seen[policy.lower()] = at
        text = _encoded(stack, f"{name}_policy_{policy}", at, document)
        grants.append(
            stack.resource("aws_iam_role_policy", f"{name}-{policy}", at, name=policy, role=role_name, policy=text)
        )
    return expression(f"{profile}.name"), [*grants, *_canned(stack, server, role_name)]


def _document(*statements: dict[str, Any]) -> dict[str, Any]:
    return {"Version": _VERSIONS[0], "Statement": list(statements)}


def _encoded(stack: Stack, name: str, place: Place, document: Any) -> Raw:
    return expression(f"jsonencode({stack.local(name, place, document)})")


def _arn(stack: Stack, *rest: str) -> str:
    return template("arn:", stack.account_fact("aws_partition", "partition"), ":", *rest)


def _standard(stack: Stack, server: Server) -> Iterator[_Policy]:
    """Reading a secret that the blueprint names is asked for, so scrubbing keeps that part."""
    statements = []
    if not stack.is_scrubbed(server):
        region = stack.account_fact("aws_region", "region")
        account = stack.account_fact("aws_caller_identity", "account_id")
        own = _arn(
            stack, "cloudformation:", region, ":", account, ":stack/", stack.parameters.builtin(DEPLOYMENT), "/*"
        )
        actions = [f"cloudformation:Describe{what}" for what in ("Stacks", "StackResource", "StackResources")]
        statements.append({"Effect": "Allow", "Action": actions, "Resource": own})
    owner = server if server.bootstrap_secret else stack.blueprint
    if secret := owner.bootstrap_secret:
        place = owner.at("bootstrap_secret")
        if not secret.startswith("s3://"):
            stack.problems.error(place, "Invalid value", 'Start the address with "s3://", outside any parameter.')
        key = _arn(stack, "s3:::", *stack.parameters.parts(secret.removeprefix("s3://"), place))
        statements.append({"Effect": "Allow", "Action": "s3:GetObject", "Resource": key})
    if statements:
        name = "bootstrap-secret" if stack.is_scrubbed(server) else STANDARD
        yield name, server.at("generate_iam_role"), _document(*statements)


def _extra(stack: Stack, server: Server) -> Iterator[_Policy]:
    for index, policies in enumerate(server.iam_policies):
        for name, document in policies.items():
            place = server.at("iam_policies", index, name)
            if not re.fullmatch("[A-Za-z0-9_+=,.@-]{1,128}", name):
                stack.problems.error(place, "Invalid policy name", "IAM allows up to 128 letters, digits and _+=,.@-")
            try:
                document = json.loads(document) if isinstance(document, str) else document
                json.dumps(document, ensure_ascii=False, allow_nan=False).encode()
            except (ValueError, RecursionError):
                document = None
            if not isinstance(document, dict) or not isinstance(document.get("Statement"), dict | list):
                detail = 'Each entry is a policy\'s name, then its document with a "Statement".'
                stack.problems.error(place, "Invalid policy", detail)
            elif document.get("Version", _VERSIONS[0]) not in _VERSIONS:
                detail = f'"Version" is that of the policy language, not a date of your own. Write "{_VERSIONS[0]}".'
                stack.problems.error(place, "Invalid policy", detail)
            else:
                _check_partition(stack, json.dumps(document), place)
                yield name, place, stack.parameters.fill(document, place)


def _check_partition(stack: Stack, text: str, place: Place) -> None:
    """The user's own ARNs stay as written, and IAM refuses those of another partition."""
    region = stack.blueprint.region or ""
    partition = next((name for prefix, name in _PARTITIONS.items() if region.startswith(prefix)), None)
    if partition and re.search("""(?:^|")arn:aws:""", text):
        detail = f'In {region}, ARNs start with "arn:{partition}:", not "arn:aws:".'
        stack.problems.warn(place, "ARN of another partition", detail)


def _canned(stack: Stack, server: Server, role: Raw) -> Iterator[str]:
    for index, policy in enumerate(server.canned_iam_policies):
        arn = policy if policy.startswith("arn:") else _arn(stack, f"iam::aws:policy/{policy}")
        name, place = f"{server.name}-{policy.rpartition('/')[2]}", server.at("canned_iam_policies", index)
        _check_partition(stack, policy, place)
        yield stack.resource("aws_iam_role_policy_attachment", name, place, role=role, policy_arn=arn)


def _copy_profile(
    stack: Stack, server: Server, role: Raw, read: PolicyReader | None
) -> tuple[list[_Policy], list[str]]:
    """The provider can look up a role's attached policies, but of its inline ones only the names.

    So those are copied while rendering, and each plan checks that none has been added or removed since.
    """
    place, name, profile = server.at("iam_role"), server.name, stack.text(server, "iam_role")
    inline: dict[str, Any] = {}
    if read is not None and not isinstance(profile, Raw):
        try:
            inline = read(profile, None if "${" in (stack.blueprint.region or "") else stack.blueprint.region)
        except Error as failure:
            detail = f"{failure} If the role has any, plans will fail until it is rendered where they can be read."
            stack.problems.warn(place, "Inline policies not copied", detail)
    source = expression(f"{stack.data('aws_iam_instance_profile', name, place, name=profile)}.role_name")
    check = {
        "condition": expression(f'join(" ", sort(self.policy_names)) == {quote(" ".join(sorted(inline)))}'),
        "error_message": "The inline policies of iam_role are not the ones that were copied. Render the blueprint "
        "again, with AWS credentials and with the profile's name written out.",
    }
    stack.data("aws_iam_role_policies", name, place, role_name=source, lifecycle={"postcondition": check})
    attached = stack.data("aws_iam_role_policy_attachments", name, place, role_name=source)
    copies = stack.resource(
        "aws_iam_role_policy_attachment",
        f"{name}-copied",
        place,
        for_each=expression(f"toset({attached}.attached_policies[*].policy_arn)"),
        role=role,
        policy_arn=expression("each.key"),
    )
    # A profile that an earlier blueprint made has the standard policy of another stack.
    return [(policy, place, inline[policy]) for policy in sorted(inline) if policy != STANDARD], [copies]
