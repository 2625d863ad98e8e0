"""Only what moto's CloudFormation really acts on."""

import base64
from pathlib import Path

import boto3

from landform.cloudformation.export import export_cloudformation
from tests.support.moto import running_moto


def test_the_small_blueprint_deploys(tools):
    template = export_cloudformation(Path(__file__).parents[2] / "examples/blueprint/small.yaml").text
    with running_moto(tools) as moto:
        session = boto3.Session("a", "b", region_name="us-east-1")
        ec2, stacks = (session.client(name, endpoint_url=moto.url) for name in ("ec2", "cloudformation"))
        ec2.create_key_pair(KeyName="key")
        key = {"ParameterKey": "SSHKeyName", "ParameterValue": "key"}
        stacks.create_stack(StackName="demo", TemplateBody=template, Parameters=[key], Capabilities=["CAPABILITY_IAM"])
        (server,) = ec2.describe_instances()["Reservations"][0]["Instances"]
        assert (server["InstanceType"], server["KeyName"]) == ("t3.micro", "key")
        assert {"Key": "Name", "Value": "demo-web"} in server["Tags"]
        assert server["PrivateIpAddress"].startswith("10.0.0.")
        volumes = ec2.describe_volumes()["Volumes"]
        assert (20, "gp3", True) in [(each["Size"], each["VolumeType"], each["Encrypted"]) for each in volumes]
        data = ec2.describe_instance_attribute(InstanceId=server["InstanceId"], Attribute="userData")["UserData"]
        assert b"echo 'demo' > /etc/aws_cloudformation_stack" in base64.b64decode(data["Value"])
