"""A partial block with `-backend-config`, where only the peers' checksum shows that the block is unchanged."""

import shutil

import pytest

from landform.workspace.backend_hash import block_hash, peer_settings
from landform.workspace.backend_record import read_record
from tests.state.conftest import aws, gcs_site, http_site, pg_site, postgres, s3_site  # noqa: F401

ROLE = {"role_arn": "arn:aws:iam::123456789012:role/state", "tags": {"b": "1", "a": "2"}}
MORE = {
    "s3": {"assume_role": ROLE, "forbidden_account_ids": ["222", "111"], "encrypt": "true"},
    "http": {"retry_wait_max": "7", "username": 12},
}


@pytest.mark.parametrize("peer", ["opentofu", "terraform"])
@pytest.mark.parametrize("kind", ["s3", "gcs", "http", "pg"])
def test_our_checksum_is_the_peers(kind, peer, request, project):
    site = request.getfixturevalue(f"{kind}_site")
    more = MORE.get(kind, {}) | ({"headers": {"X-B": "1", "X-A": "2"}} if (kind, peer) == ("http", "opentofu") else {})
    site.configure(project, **more)
    project.run("tofu" if peer == "opentofu" else peer, "init")
    record, block = read_record(project.path / ".terraform"), site.settings | more
    assert record.hash == block_hash(kind, block, peer_settings(kind, peer)) == block_hash(kind, block, record.config)
    assert not record.describes(kind, dict(list(block.items())[1:]))


def test_the_tools_take_turns_after_our_init(request, project):
    site = request.getfixturevalue("http_site")
    flag = f"-backend-config=address={site.settings.pop('address')}"
    site.configure(project)
    project.landform("init", flag)
    assert project.outputs("tofu") == {}
    project.terraform("init", flag)
    assert project.outputs() == {}

    shutil.rmtree(project.path / ".terraform")
    project.write("main.tf", 'resource "null_resource" "a" {}')
    project.terraform("init", "-backend=false")
    project.landform("init", flag)
    assert project.outputs("terraform") == {}
