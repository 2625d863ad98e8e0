"""Roles, policies and instance profiles."""

from landform.cloudformation.rules.model import Build, Rule, Shape
from landform.cloudformation.terms import GetAtt, Ref, terms_in

_ROLE = "AWS::IAM::Role"
_INLINE = Shape("name:PolicyName policy!:PolicyDocument/policy")


def _role(build: Build) -> None:
    # An empty block only tells the provider to remove other policies.
    blocks = [block for block in build.arguments.blocks("inline_policy") if block.has("policy") or block.has("name")]
    build.put("Policies", [{"PolicyName": f"{build.id}{at}", **_INLINE.read(block)} for at, block in enumerate(blocks)])


def _role_policy(build: Build) -> None:
    """It goes inside a role of this stack, unless it names something that may in turn need the role."""
    arguments, entries = build.arguments, build.draft.entries
    arguments.require("role")
    role = arguments.get("role")
    policy = {"PolicyName": build.id[-128:], **_INLINE.read(arguments)}
    names_entries = any(isinstance(term, Ref | GetAtt) and term.target in entries for term in terms_in(policy))
    if isinstance(role, Ref) and role.target in entries and not names_entries:
        host = build.host("role", _ROLE)
        if any(other["PolicyName"] == policy["PolicyName"] for other in host.get("Policies", ())):
            arguments.fail("name", "The role already has a policy of this name.")
        host["Policies"] = [*host.get("Policies", ()), policy]
    else:
        build.add("", "AWS::IAM::RolePolicy", {"RoleName": role, **policy})


def _attachment(build: Build) -> None:
    """CloudFormation sets this on the policy or on the role. On the policy, it cannot make a cycle."""
    arguments = build.arguments
    arguments.require("role")
    arguments.require("policy_arn")
    policy = arguments.get("policy_arn")
    if isinstance(policy, Ref) and policy.target in build.draft.entries:
        build.fold("policy_arn", "AWS::IAM::ManagedPolicy", {"Roles": [arguments.get("role")]})
    else:
        build.fold("role", _ROLE, {"ManagedPolicyArns": [policy]})


def _profile(build: Build) -> None:
    role = build.arguments.get("role")
    build.properties["Roles"] = [role] if role else []


RULES = {
    "aws_iam_role": Rule(
        _ROLE,
        Shape(
            "name:RoleName path description max_session_duration permissions_boundary managed_policy_arns "
            "assume_role_policy!:AssumeRolePolicyDocument/policy"
        ),
        "id name arn:Arn unique_id:RoleId",
        adjust=_role,
        skips="name_prefix force_detach_policies",
    ),
    "aws_iam_role_policy": Rule(
        "AWS::IAM::RolePolicy", gives="", adjust=_role_policy, tags="", skips="name_prefix", is_plain=False
    ),
    "aws_iam_policy": Rule(
        "AWS::IAM::ManagedPolicy",
        Shape("name:ManagedPolicyName path description policy!:PolicyDocument/policy"),
        "id arn",
        tags="",
        skips="name_prefix",
    ),
    "aws_iam_role_policy_attachment": Rule(_ROLE, gives="", adjust=_attachment, tags="", is_plain=False),
    "aws_iam_instance_profile": Rule(
        "AWS::IAM::InstanceProfile",
        Shape("name:InstanceProfileName path"),
        "id name arn:Arn",
        adjust=_profile,
        tags="",
        skips="name_prefix",
    ),
}
