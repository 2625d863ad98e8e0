"""Each workspace signs in and installs by its own environment, whatever the process's is."""

import asyncio
import json
import os

import pytest

import landform
from landform.diagnostics import Error
from landform.environment import is_exempt
from landform.workspace.init import initialize
from landform.workspace.options import InitOptions, Options
from landform.workspace.workspace import Workspace
from tests.state.conftest import aws, gcs_site, http_site, pg_site, postgres, s3_site  # noqa: F401
from tests.support.https import PROXIED_HOST, Authority, running_proxy, serving
from tests.support.openpgp_keys import SigningKey
from tests.support.registry import Registry


def initialized(project, **variables):
    workspace = Workspace(Options(directory=project.path, environ={**os.environ, **variables}))
    asyncio.run(initialize(workspace, InitOptions(on_change="reconfigure")))
    return workspace


def signers(site):
    seen = {request.headers["Authorization"].partition("/")[0] for request in site.server.requests}
    site.server.requests.clear()
    return seen


def test_s3(request, project):
    site = request.getfixturevalue("s3_site")
    site.configure(project, access_key=None, secret_key=None)
    keys = project.write("keys", "[team]\naws_access_key_id = FILE\naws_secret_access_key = s\n")
    first = initialized(project, AWS_ACCESS_KEY_ID="FIRST", AWS_SECRET_ACCESS_KEY="s")
    second = initialized(project, AWS_PROFILE="team", AWS_SHARED_CREDENTIALS_FILE=str(keys))
    signers(site)
    for workspace, key in ((first, "FIRST"), (second, "FILE")):
        workspace.read_state()
        assert signers(site) == {f"AWS4-HMAC-SHA256 Credential={key}"}
    token = str(project.write("token", "a-token"))
    initialized(project, AWS_ROLE_ARN="arn:aws:iam::123456789012:role/ci", AWS_WEB_IDENTITY_TOKEN_FILE=token)
    assert "Credential=ASIA" in site.server.requests[-1].headers["Authorization"]


@pytest.mark.filterwarnings("ignore:The load_credentials_from_dict")
def test_gcs(request, project):
    site = request.getfixturevalue("gcs_site")
    site.configure(project, access_token=None)
    initialized(project, GOOGLE_OAUTH_ACCESS_TOKEN="mine")
    assert signers(site) == {"Bearer mine"}
    with pytest.raises(Error, match="GOOGLE_APPLICATION_CREDENTIALS names no valid JSON key"):
        initialized(project, GOOGLE_APPLICATION_CREDENTIALS=str(project.write("key.json", "[]")))


def test_pg(request, project):
    site = request.getfixturevalue("pg_site")
    site.configure(project, conn_str=site.server.url().replace("postgres@", ""))
    initialized(project, PGUSER="postgres")
    with pytest.raises(Error, match='"stranger" does not exist'):
        initialized(project, PGUSER="stranger")


def test_remote_state(request, project):
    site = request.getfixturevalue("http_site")
    outputs = {"a": {"value": "b", "type": "string"}}
    site.server.states["/app"] = json.dumps({"version": 4, "serial": 1, "lineage": "l", "outputs": outputs}).encode()
    project.write("main.tf", 'data "terraform_remote_state" "s" {\n backend = "http"\n}')
    landform.Workspace(project.path, env={"TF_HTTP_ADDRESS": site.settings["address"], "TF_HTTP_USERNAME": "u"}).plan()
    assert signers(site) == {"Basic dTo="}


def test_what_is_not_proxied():
    direct = ["localhost:80", "127.0.0.1:9", "[::1]", "10.1.2.3:443", "a.corp.test", "b.lab.test", "one.test:8443"]
    proxied = ["11.1.2.3", "notcorp.test", "one.test:443", "example.com"]
    no_proxy = "10.0.0.0/8, .corp.test,*.lab.test,one.test:8443"
    assert [host for host in direct + proxied if is_exempt(host, no_proxy)] == direct
    assert is_exempt("example.com", "a, *") and not is_exempt("example.com", "")


def test_installing(project, tmp_path):
    authority = Authority(tmp_path)
    with serving(Registry(SigningKey()), authority) as registry, running_proxy(registry) as proxy:
        registry.token = "s3cret"
        registry.add_provider("acme/it", "1.0.0")
        registry.add_module("acme/m/x", "1.0.0", {"main.tf": ""})
        needs = f'terraform {{\n required_providers {{\n it = {{ source = "{PROXIED_HOST}/acme/it" }}\n }}\n}}\n'
        project.write("main.tf", needs + f'module "m" {{ source = "{PROXIED_HOST}/acme/m/x" }}')
        network = {"HTTPS_PROXY": proxy, "SSL_CERT_FILE": str(authority.ca_file), "TF_CLI_CONFIG_FILE": os.devnull}
        with pytest.raises(Error, match="Check the credentials"):
            initialized(project, **network)
        initialized(project, **network, TF_TOKEN_my__registry_test="s3cret")
    assert f"{PROXIED_HOST}/acme/it" in project.read(".terraform.lock.hcl")
