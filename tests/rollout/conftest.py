import uuid

import boto3
import pytest


@pytest.fixture
def s3(moto, project):
    project.env |= moto.environment
    keys = {"aws_access_key_id": "testing", "aws_secret_access_key": "testing", "region_name": "us-east-1"}
    return boto3.client("s3", endpoint_url=moto.url, **keys)


@pytest.fixture
def bucket_name():
    return f"rollout-{uuid.uuid4().hex[:12]}"
