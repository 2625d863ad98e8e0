"""Launch templates and auto scaling."""

from landform.cloudformation.rules.compute import LAUNCH_TEMPLATE, METADATA, check_version, device_mappings
from landform.cloudformation.rules.model import Build, Rule, Shape, pairs
from landform.cloudformation.terms import Ref, arn

_GROUP = "AWS::AutoScaling::AutoScalingGroup"
_LAUNCH_DATA = Shape(
    "image_id instance_type key_name user_data vpc_security_group_ids:SecurityGroupIds "
    "security_group_names:SecurityGroups ebs_optimized disable_api_termination disable_api_stop "
    "instance_initiated_shutdown_behavior",
    one={
        "iam_instance_profile": Shape("arn name"),
        "monitoring": Shape("enabled"),
        "metadata_options": Shape(f"{METADATA} http_protocol_ipv6 instance_metadata_tags"),
        "credit_specification": Shape("cpu_credits"),
        "cpu_options": Shape("core_count threads_per_core"),
        "placement": Shape("availability_zone group_name tenancy host_id"),
        "instance_market_options": Shape(
            "market_type",
            one={"spot_options": Shape("max_price/string spot_instance_type instance_interruption_behavior")},
        ),
    },
    many={
        "block_device_mappings": Shape(
            "device_name virtual_name no_device/string",
            one={
                "ebs": Shape(
                    "volume_size volume_type iops throughput encrypted kms_key_id snapshot_id delete_on_termination"
                )
            },
        ),
        "network_interfaces": Shape(
            "device_index=0 associate_public_ip_address delete_on_termination description subnet_id "
            "security_groups:Groups private_ip_address network_interface_id"
        ),
    },
)


def _launch_template(build: Build) -> None:
    data = build.properties["LaunchTemplateData"] = _LAUNCH_DATA.read(build.arguments)
    if specifications := build.arguments.blocks("tag_specifications"):
        data["TagSpecifications"] = [
            {**Shape("resource_type").read(block), "Tags": pairs(block.entries("tags"))} for block in specifications
        ]
    if tags := build.properties.pop("Tags", None):
        build.put("TagSpecifications", [{"ResourceType": "launch-template", "Tags": tags}])


def _launch_configuration(build: Build) -> None:
    build.put("BlockDeviceMappings", device_mappings(build, "throughput", True))


def _group(build: Build) -> None:
    arguments = build.arguments
    arguments.require("launch_template", "launch_configuration")
    if "LaunchTemplate" in build.properties:
        check_version(build, build.properties["LaunchTemplate"])
    granularity = arguments.get("metrics_granularity", "1Minute")
    if metrics := arguments.get("enabled_metrics"):
        build.put("MetricsCollection", [{"Granularity": granularity, "Metrics": metrics}])


def _attachment(build: Build) -> None:
    arguments = build.arguments
    arguments.require("lb_target_group_arn", "elb")
    found = {"TargetGroupARNs": arguments.get("lb_target_group_arn"), "LoadBalancerNames": arguments.get("elb")}
    build.properties.update({name: [value] for name, value in found.items() if value})


RULES = {
    "aws_launch_template": Rule(
        "AWS::EC2::LaunchTemplate",
        Shape("name:LaunchTemplateName description:VersionDescription"),
        "id latest_version:LatestVersionNumber default_version:DefaultVersionNumber",
        lambda id, _: {"arn": arn("ec2", "launch-template/", Ref(id))},
        _launch_template,
        skips="name_prefix update_default_version",
    ),
    "aws_launch_configuration": Rule(
        "AWS::AutoScaling::LaunchConfiguration",
        Shape(
            "name:LaunchConfigurationName image_id! instance_type! key_name security_groups iam_instance_profile "
            "user_data/base64 user_data_base64:UserData associate_public_ip_address ebs_optimized spot_price/string "
            "enable_monitoring:InstanceMonitoring placement_tenancy",
            one={"metadata_options": Shape(METADATA)},
        ),
        "id name",
        adjust=_launch_configuration,
        tags="",
        skips="name_prefix",
    ),
    "aws_autoscaling_group": Rule(
        _GROUP,
        Shape(
            "name:AutoScalingGroupName min_size!/string max_size!/string desired_capacity/string availability_zones "
            "vpc_zone_identifier:VPCZoneIdentifier launch_configuration:LaunchConfigurationName health_check_type "
            "health_check_grace_period=300 default_cooldown:Cooldown/string target_group_arns:TargetGroupARNs "
            "load_balancers:LoadBalancerNames termination_policies placement_group max_instance_lifetime "
            "protect_from_scale_in:NewInstancesProtectedFromScaleIn capacity_rebalance default_instance_warmup "
            "service_linked_role_arn:ServiceLinkedRoleARN",
            one={"launch_template": LAUNCH_TEMPLATE},
            many={"tag:Tags": Shape("key! value!/string propagate_at_launch!")},
        ),
        "id name arn:AutoScalingGroupARN",
        adjust=_group,
        tags="",
        skips="name_prefix force_delete wait_for_capacity_timeout",
    ),
    "aws_autoscaling_attachment": Rule(_GROUP, gives="", adjust=_attachment, tags="", host="autoscaling_group_name"),
    "aws_autoscaling_policy": Rule(
        "AWS::AutoScaling::ScalingPolicy",
        Shape(
            "autoscaling_group_name!:AutoScalingGroupName policy_type adjustment_type scaling_adjustment "
            "cooldown/string estimated_instance_warmup metric_aggregation_type min_adjustment_magnitude",
            one={
                "target_tracking_configuration": Shape(
                    "target_value! disable_scale_in",
                    one={"predefined_metric_specification": Shape("predefined_metric_type! resource_label")},
                )
            },
            many={
                "step_adjustment:StepAdjustments": Shape(
                    "scaling_adjustment! metric_interval_lower_bound metric_interval_upper_bound"
                )
            },
            idle="enabled=true",
        ),
        "arn id:PolicyName name:PolicyName",
        tags="",
        skips="name",
    ),
}
