"""Every supported type: its properties, and cfn-lint's verdict."""
# ruff: noqa: E501

import json
from pathlib import Path

import pytest
import yaml
from cfnlint.api import ManualArgs, lint

from landform.blueprints.load import load_blueprint
from landform.cloudformation.export import export_cloudformation
from landform.cloudformation.rules.table import RULES

EXAMPLES = Path(__file__).parents[2] / "examples"
B, P = {"bucket": "${aws_s3_bucket.a.id}"}, {"policy": "${local.policy}"}
NETS, LOGS = "${var.subnets}", {"name": "n", "log_group_name": "${aws_cloudwatch_log_group.a.name}"}
FORWARD = {"type": "forward", "target_group_arn": "${aws_lb_target_group.x.arn}"}
# For each type: its arguments, and text that its template must hold.
CASES = {
    "aws_internet_gateway_attachment": ({"vpc_id": "vpc-12345678", "internet_gateway_id": "igw-1"}, '"InternetGatewayId": "igw-1"'),
    "aws_security_group_rule": ({"type": "egress", "security_group_id": "sg-12345678", "protocol": "all", "self": True}, '"DestinationSecurityGroupId": "sg-12345678"'),
    "aws_ebs_volume": ({"availability_zone": "us-east-1a", "size": 9, "type": "gp3"}, '"Size": 9, "VolumeType": "gp3"'),
    "aws_volume_attachment": ({"device_name": "/dev/sdf", "instance_id": "i-12345678", "volume_id": "${aws_ebs_volume.x.id}"}, '"Device": "/dev/sdf"'),
    "aws_launch_configuration": ({"image_id": "ami-12c6146b", "instance_type": "t3.micro", "user_data": "hi"}, '"UserData": {"Fn::Base64": "hi"}'),
    "aws_autoscaling_group": ({"min_size": 1, "max_size": 2, "vpc_zone_identifier": NETS, "launch_template": {"id": "${aws_launch_template.a.id}", "version": "$Latest"}}, '"HealthCheckGracePeriod": 300'),
    "aws_autoscaling_attachment": ({"autoscaling_group_name": "${aws_autoscaling_group.x.name}", "elb": "old"}, '"LoadBalancerNames": ["old"]'),
    "aws_autoscaling_policy": ({"autoscaling_group_name": "g", "adjustment_type": "ChangeInCapacity", "scaling_adjustment": 2}, '"ScalingAdjustment": 2'),
    "aws_lb": ({"subnets": NETS, "internal": True, "idle_timeout": 90}, '{"Key": "idle_timeout.timeout_seconds", "Value": "90"}'),
    "aws_lb_target_group": ({"port": 80, "protocol": "HTTP", "vpc_id": "vpc-12345678", "health_check": {"matcher": 200}}, '"Matcher": {"HttpCode": "200"}'),
    "aws_lb_listener": ({"load_balancer_arn": "${aws_lb.x.arn}", "port": 80, "default_action": FORWARD}, '"DefaultActions": [{"Type": "forward"'),
    "aws_lb_listener_rule": ({"listener_arn": "${aws_lb_listener.x.arn}", "priority": 1, "action": FORWARD, "condition": {"path_pattern": {"values": ["/a"]}}}, '"PathPatternConfig": {"Values": ["/a"]}'),
    "aws_elb": ({"subnets": NETS, "listener": {"lb_port": 80, "lb_protocol": "http", "instance_port": 81, "instance_protocol": "http"}}, '"CrossZone": true'),
    "aws_rds_cluster": ({"engine": "aurora-postgresql", "master_username": "u", "master_password": "${var.password}"}, '"MasterUserPassword": {"Ref": "Password"}'),
    "aws_rds_cluster_instance": ({"cluster_identifier": "${aws_rds_cluster.x.id}", "engine": "aurora-postgresql", "instance_class": "db.r6g.large"}, '"PubliclyAccessible": false'),
    "aws_db_parameter_group": ({"family": "postgres16", "parameter": {"name": "work_mem", "value": 8}}, '"Parameters": {"work_mem": "8"}'),
    "aws_rds_cluster_parameter_group": ({"family": "aurora-postgresql16", "parameter": {"name": "a", "value": "b"}}, '"Parameters": {"a": "b"}'),
    "aws_elasticache_subnet_group": ({"name": "c", "subnet_ids": NETS}, '"CacheSubnetGroupName": "c"'),
    "aws_elasticache_parameter_group": ({"family": "redis7"}, '"CacheParameterGroupFamily": "redis7"'),
    "aws_elasticache_cluster": ({"engine": "memcached", "node_type": "cache.t3.micro"}, '"NumCacheNodes": 1'),
    "aws_elasticache_replication_group": ({"description": "d", "node_type": "cache.t3.micro", "num_cache_clusters": 2}, '"ReplicationGroupDescription": "d"'),
    "aws_route53_record": ({"zone_id": "${aws_route53_zone.a.id}", "name": "w", "type": "TXT", "ttl": 60, "records": ["v"]}, '["\\"v\\""], "Name": "w.example.com."'),
    "aws_route53_health_check": ({"type": "HTTP", "fqdn": "example.com"}, '"FullyQualifiedDomainName": "example.com"'),
    "aws_cloudwatch_metric_alarm": ({"comparison_operator": "GreaterThanThreshold", "evaluation_periods": 1, "metric_name": "m", "namespace": "n", "period": 60, "statistic": "Sum", "dimensions": {"a": "b"}}, '"Dimensions": [{"Name": "a", "Value": "b"}]'),
    "aws_cloudwatch_log_stream": (LOGS, '"LogStreamName": "n"'),
    "aws_cloudwatch_log_metric_filter": ({**LOGS, "metric_transformation": {"name": "m", "namespace": "n", "value": 1}}, '"MetricValue": "1"'),
    "aws_sns_topic_subscription": ({"topic_arn": "${aws_sns_topic.a.arn}", "protocol": "sqs", "endpoint": "${aws_sqs_queue.a.arn}"}, '"Protocol": "sqs"'),
    "aws_sns_topic_policy": ({"arn": "${aws_sns_topic.a.arn}", **P}, '"TopicArn": {"Ref": "SnsTopicA'),
    "aws_sqs_queue_policy": ({"queue_url": "${aws_sqs_queue.a.url}", **P}, '"Queue": {"Ref": "SqsQueueA'),
    "aws_s3_bucket_policy": ({**B, **P}, '"Arn"]}, "/*"]]}'),
    "aws_s3_bucket_versioning": ({**B, "versioning_configuration": {"status": "Enabled"}}, '"VersioningConfiguration": {"Status": "Enabled"}'),
    "aws_s3_bucket_lifecycle_configuration": ({**B, "rule": {"status": "Enabled", "expiration": {"days": 3}, "filter": {"prefix": "t/"}}}, '"ExpirationInDays": 3, "Prefix": "t/"'),
    "aws_s3_bucket_server_side_encryption_configuration": ({**B, "rule": {"apply_server_side_encryption_by_default": {"sse_algorithm": "AES256"}}}, '"SSEAlgorithm": "AES256"'),
    "aws_s3_bucket_public_access_block": ({**B, "block_public_acls": True}, '"BlockPublicAcls": true, "BlockPublicPolicy": false'),
    "aws_s3_bucket_ownership_controls": ({**B, "rule": {"object_ownership": "ObjectWriter"}}, '"ObjectOwnership": "ObjectWriter"'),
    "aws_s3_bucket_cors_configuration": ({**B, "cors_rule": {"allowed_methods": ["GET"], "allowed_origins": ["*"]}}, '"AllowedMethods": ["GET"]'),
    "aws_s3_bucket_logging": ({**B, "target_bucket": "logs"}, '"DestinationBucketName": "logs"'),
    "aws_cloudformation_stack": ({"template_url": "https://example.com/t.json", "parameters": {"A": 1}}, '"Parameters": {"A": "1"}'),
}  # fmt: skip
BASE = (Path(__file__).parent / "every_type.tf").read_text()


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    directory = tmp_path_factory.mktemp("types")
    (directory / "base.tf").write_text(BASE)
    (directory / "x.tf.json").write_text(
        json.dumps({"resource": {name: {"x": case[0]} for name, case in CASES.items()}})
    )
    return export_cloudformation(directory)


def lint_errors(exported):
    return [
        str(match)
        for match in lint(exported.text, config=ManualArgs(regions=["us-east-1"]))
        if match.rule.id.startswith("E")
    ]


@pytest.mark.parametrize("name", CASES)
def test_properties(everything, name):
    assert CASES[name][1] in json.dumps(everything.template)


def test_all_types_pass_cfn_lint(everything):
    assert lint_errors(everything) == []


def test_every_type_is_tried():
    texts = [BASE, *load_blueprint(EXAMPLES / "blueprint/shop.yaml").files.values()]
    texts += [path.read_text() for path in (EXAMPLES / "aws-web").glob("*.tf")]
    assert [
        name for name in RULES if "_alb" not in name and name not in CASES and f'"{name}"' not in "".join(texts)
    ] == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "aws-web",
            ['"BackupRetentionPeriod": 0', '"CidrIp": "127.0.0.1/32"', '"Targets": [{"Id": {"Ref": "InstanceWeb0'],
        ),
        (
            "blueprint/shop.yaml",
            ['{"Ref": "AWS::StackName"}', '"HttpTokens": "required"', '"AllowedValues": ["dev", "prod"]'],
        ),
    ],
)
def test_examples(name, expected):
    exported = export_cloudformation(EXAMPLES / name, format="yaml")
    assert lint_errors(exported) == []
    assert yaml.safe_load(exported.text) == exported.template
    assert [text for text in expected if text not in json.dumps(exported.template)] == []
    assert export_cloudformation(EXAMPLES / name, format="yaml").text == exported.text
