import itertools
import json
from collections.abc import Callable
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import botocore.session
import pytest

from landform.state import session
from landform.state.backends import gcs
from landform.state.backends.registry import open_backend
from tests.support.postgres import running_postgres
from tests.support.state_servers import GcsEmulator, HttpStateServer, Relay

_numbers = itertools.count()


class Site(NamedTuple):
    """A fresh place for state on some backend."""

    kind: str
    settings: dict
    server: object
    outage: Callable  # a context manager

    def open(self, directory, **more):
        return open_backend(self.kind, self.settings | more, directory, Path(".terraform"))

    def configure(self, project, **more):
        lines = "".join(f"    {name} = {json.dumps(value)}\n" for name, value in (self.settings | more).items())
        project.write("backend.tf", f'terraform {{\n  backend "{self.kind}" {{\n{lines}  }}\n}}\n')


def _site(kind, server, **settings):
    @contextmanager
    def outage():
        server.failure = 503
        try:
            yield
        finally:
            server.failure = None

    return Site(kind, settings, server, outage)


@pytest.fixture
def local(tmp_path):
    return open_backend("local", {}, tmp_path, Path(".terraform"))


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(session, "SNAPSHOT_SECONDS", 0.02)
    monkeypatch.setattr(session, "SNAPSHOT_SHARE", 1)
    monkeypatch.setattr(session, "RETRY_SECONDS", (0.02,))
    monkeypatch.setattr(gcs, "RETRY_SECONDS", 0.001)


@pytest.fixture(scope="session")
def postgres(tools):
    with running_postgres(tools) as server:
        yield server


@pytest.fixture(scope="session")
def aws(moto):
    clients = botocore.session.Session()
    clients.set_credentials("testing", "testing")
    return {
        service: clients.create_client(service, "us-east-1", endpoint_url=moto.url) for service in ("s3", "dynamodb")
    }


@pytest.fixture
def s3_site(moto, aws):
    bucket = f"landform-state-{next(_numbers)}"
    aws["s3"].create_bucket(Bucket=bucket)
    with Relay(moto.url) as relay:
        yield _site(
            "s3",
            relay,
            bucket=bucket,
            key="app/terraform.tfstate",
            region="us-east-1",
            access_key="testing",
            secret_key="testing",
            endpoints=dict.fromkeys(("s3", "dynamodb", "sts", "iam"), relay.url),
            use_path_style=True,
            use_lockfile=True,
            max_retries=1,
            skip_credentials_validation=True,
            skip_requesting_account_id=True,
            skip_metadata_api_check=True,
        )


@pytest.fixture
def dynamodb_site(s3_site, aws):
    table = s3_site.settings["bucket"]
    aws["dynamodb"].create_table(
        TableName=table,
        KeySchema=[{"AttributeName": "LockID", "KeyType": "HASH"}],
        AttributeDefinitions=[{"AttributeName": "LockID", "AttributeType": "S"}],
        BillingMode="PAY_PER_REQUEST",
    )
    return s3_site._replace(settings=s3_site.settings | {"use_lockfile": False, "dynamodb_table": table})


@pytest.fixture
def gcs_site():
    with GcsEmulator() as server:
        endpoint = f"{server.url}/storage/v1/"
        yield _site(
            "gcs", server, bucket=server.BUCKET, prefix="app", access_token="t", storage_custom_endpoint=endpoint
        )


@pytest.fixture
def http_site():
    with HttpStateServer() as server:
        url = f"{server.url}/app"
        yield _site("http", server, address=url, lock_address=url, unlock_address=url, retry_max=1, retry_wait_min=0)


@pytest.fixture
def pg_site(postgres):
    @contextmanager
    def outage():
        postgres.stop()
        try:
            yield
        finally:
            postgres.start()

    return Site("pg", {"conn_str": postgres.url(), "schema_name": f"team_{next(_numbers)}"}, postgres, outage)


@pytest.fixture
def local_site():
    return Site("local", {"path": "../shared/terraform.tfstate"}, None, None)


@pytest.fixture(params=["s3", "dynamodb", "gcs", "http", "pg"])
def remote(request):
    return request.getfixturevalue(f"{request.param}_site")


@pytest.fixture(params=["local", "s3", "dynamodb", "gcs", "http", "pg"])
def site(request):
    return request.getfixturevalue(f"{request.param}_site")
