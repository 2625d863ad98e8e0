"""The one thing that rendering asks AWS: the inline policies of an existing instance profile."""

from typing import Any

from landform.diagnostics import error


def inline_policies(profile: str, region: str | None) -> dict[str, Any]:
    try:
        import boto3
        from botocore.config import Config
        from botocore.exceptions import BotoCoreError, ClientError
    except ImportError:
        raise error("They are read with boto3", "Install it with: pip install 'landform[s3]'.") from None
    try:
        patience = Config(connect_timeout=10, retries={"total_max_attempts": 2})
        iam = boto3.Session(region_name=region).client("iam", config=patience)
        return {
            name: iam.get_role_policy(RoleName=role["RoleName"], PolicyName=name)["PolicyDocument"]
            for role in iam.get_instance_profile(InstanceProfileName=profile)["InstanceProfile"]["Roles"]
            for page in iam.get_paginator("list_role_policies").paginate(RoleName=role["RoleName"])
            for name in page["PolicyNames"]
        }
    except (BotoCoreError, ClientError) as problem:
        # Only the kind of failure is told: the text may hold an address with a password.
        reason = problem.response["Error"].get("Code") if isinstance(problem, ClientError) else type(problem).__name__
        raise error(f'The profile "{profile}" cannot be read', f"{reason}.") from None
