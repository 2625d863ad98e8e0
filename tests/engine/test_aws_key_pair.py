"""A key pair from a format 3 state, whose public key ends in a newline, against the real AWS provider."""

import json

import boto3
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat


def new_key():
    return Ed25519PrivateKey.generate().public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode()


def configuration(public_key):
    return f'resource "aws_key_pair" "k" {{\n  key_name   = "old-key"\n  public_key = {public_key}\n}}\n'


def test_an_old_key_pair_is_replaced_only_for_another_key(project, moto):
    key = new_key()
    ec2 = boto3.client("ec2", "us-east-1", endpoint_url=moto.url, aws_access_key_id="x", aws_secret_access_key="x")
    made = ec2.import_key_pair(KeyName="old-key", PublicKeyMaterial=key.encode())
    attributes = {
        "id": "old-key",
        "key_name": "old-key",
        "public_key": key + "\n",
        "fingerprint": made["KeyFingerprint"],
    }
    resource = {"type": "aws_key_pair", "primary": {"id": "old-key", "attributes": attributes, "meta": {}}}
    modules = [{"path": ["root"], "outputs": {}, "resources": {"aws_key_pair.k": resource}}]
    project.write("terraform.tfstate", json.dumps({"version": 3, "serial": 4, "lineage": "old", "modules": modules}))
    project.write_files({"key.pub": key + "\n", "main.tf": configuration('file("key.pub")')})
    project.env |= moto.environment
    project.landform("init")

    project.assert_no_changes()
    project.write("main.tf", configuration(f'"{key}"'))
    project.assert_no_changes()
    project.write("main.tf", configuration(f'"{new_key()}"'))
    assert project.actions() == {"aws_key_pair.k": ["delete", "create"]}
