"""RDS and ElastiCache."""

from collections.abc import Callable, Mapping
from typing import Any

from landform.cloudformation.rules.model import Build, Rule, Shape
from landform.cloudformation.terms import GetAtt, Ref, Term, arn, text

_DESCRIPTION = "Managed by Terraform"  # the provider's default, for what CloudFormation requires
_SHARED = (
    "engine engine_version db_subnet_group_name:DBSubnetGroupName storage_type iops storage_encrypted kms_key_id "
    "deletion_protection copy_tags_to_snapshot manage_master_user_password network_type delete_automated_backups "
    "enabled_cloudwatch_logs_exports:EnableCloudwatchLogsExports "
    "iam_database_authentication_enabled:EnableIAMDatabaseAuthentication"
)
_INSTANCE = (
    "identifier:DBInstanceIdentifier instance_class!:DBInstanceClass availability_zone publicly_accessible=false "
    "auto_minor_version_upgrade apply_immediately=false monitoring_interval monitoring_role_arn "
    "ca_cert_identifier:CACertificateIdentifier performance_insights_enabled:EnablePerformanceInsights "
    "performance_insights_kms_key_id:PerformanceInsightsKMSKeyId performance_insights_retention_period"
)
_ENDPOINT = "address:Endpoint.Address port:Endpoint.Port"
_CACHE = (
    "node_type!:CacheNodeType engine_version port parameter_group_name:CacheParameterGroupName "
    "subnet_group_name:CacheSubnetGroupName maintenance_window:PreferredMaintenanceWindow notification_topic_arn "
    "snapshot_arns snapshot_name snapshot_retention_limit snapshot_window auto_minor_version_upgrade "
    "transit_encryption_enabled network_type"
)


def _final_snapshot(build: Build) -> None:
    build.deletion_policy = "Delete" if build.arguments.switch("skip_final_snapshot") else "Snapshot"


def _instance(build: Build) -> None:
    _final_snapshot(build)
    if "SourceDBInstanceIdentifier" not in build.properties:
        # CloudFormation would keep backups for a day.
        build.properties.setdefault("BackupRetentionPeriod", 0)


def _cache_snapshot(build: Build) -> None:
    build.deletion_policy = "Snapshot" if build.arguments.has("final_snapshot_identifier") else ""


def _described(name: str, parameters: str = "") -> Callable[[Build], None]:
    def adjust(build: Build) -> None:
        build.put(name, build.arguments.get("description", _DESCRIPTION))
        if not parameters:
            return
        values = build.properties[parameters] = {}
        for block in build.arguments.blocks("parameter"):
            values[block.known("name", "", str)] = text(block.get("value", ""))
            block.skip("apply_method", "CloudFormation applies a parameter as soon as the engine allows")

    return adjust


def _endpoint(id: str, arguments: Mapping[str, Any]) -> dict[str, Term]:
    return {"endpoint": text(GetAtt(id, "Endpoint.Address"), ":", GetAtt(id, "Endpoint.Port"))}


def _cache_cluster(id: str, arguments: Mapping[str, Any]) -> dict[str, Term]:
    found: dict[str, Term] = {"arn": arn("elasticache", "cluster:", Ref(id))}
    if arguments.get("engine") == "memcached":
        address = found["cluster_address"] = GetAtt(id, "ConfigurationEndpoint.Address")
        found["configuration_endpoint"] = text(address, ":", GetAtt(id, "ConfigurationEndpoint.Port"))
    return found


RULES = {
    "aws_db_instance": Rule(
        "AWS::RDS::DBInstance",
        Shape(
            f"{_SHARED} {_INSTANCE} allocated_storage/string max_allocated_storage/positive storage_throughput "
            "db_name:DBName username:MasterUsername password:MasterUserPassword/secret port/string multi_az:MultiAZ "
            "password_wo:MasterUserPassword/secret vpc_security_group_ids:VPCSecurityGroups option_group_name "
            "parameter_group_name:DBParameterGroupName backup_retention_period backup_window:PreferredBackupWindow "
            "maintenance_window:PreferredMaintenanceWindow allow_major_version_upgrade license_model timezone "
            "character_set_name snapshot_identifier:DBSnapshotIdentifier replicate_source_db:SourceDBInstanceIdentifier"
        ),
        f"identifier id:DbiResourceId resource_id:DbiResourceId arn:DBInstanceArn {_ENDPOINT} "
        "hosted_zone_id:Endpoint.HostedZoneId",
        _endpoint,
        _instance,
        skips="identifier_prefix final_snapshot_identifier password_wo_version",
    ),
    "aws_rds_cluster": Rule(
        "AWS::RDS::DBCluster",
        Shape(
            f"{_SHARED} cluster_identifier:DBClusterIdentifier engine_mode database_name master_username port "
            "master_password:MasterUserPassword/secret master_password_wo:MasterUserPassword/secret "
            "vpc_security_group_ids availability_zones backup_retention_period preferred_backup_window "
            "preferred_maintenance_window db_cluster_parameter_group_name:DBClusterParameterGroupName "
            "snapshot_identifier enable_http_endpoint allocated_storage "
            "db_cluster_instance_class:DBClusterInstanceClass",
            one={
                "serverlessv2_scaling_configuration:ServerlessV2ScalingConfiguration": Shape(
                    "min_capacity max_capacity"
                )
            },
        ),
        "id cluster_identifier arn:DBClusterArn endpoint:Endpoint.Address reader_endpoint:ReadEndpoint.Address "
        "port:Endpoint.Port cluster_resource_id:DBClusterResourceId",
        adjust=_final_snapshot,
        skips="cluster_identifier_prefix final_snapshot_identifier apply_immediately master_password_wo_version",
    ),
    "aws_rds_cluster_instance": Rule(
        "AWS::RDS::DBInstance",
        Shape(
            f"{_INSTANCE} cluster_identifier!:DBClusterIdentifier engine! engine_version promotion_tier=0 "
            "db_subnet_group_name:DBSubnetGroupName db_parameter_group_name:DBParameterGroupName "
            "preferred_maintenance_window"
        ),
        "id identifier arn:DBInstanceArn endpoint:Endpoint.Address port:Endpoint.Port",
        skips="identifier_prefix",
    ),
    "aws_db_subnet_group": Rule(
        "AWS::RDS::DBSubnetGroup",
        Shape("name:DBSubnetGroupName subnet_ids!"),
        "id name",
        adjust=_described("DBSubnetGroupDescription"),
        skips="name_prefix",
    ),
    "aws_db_parameter_group": Rule(
        "AWS::RDS::DBParameterGroup",
        Shape("name:DBParameterGroupName family!"),
        "id name",
        adjust=_described("Description", "Parameters"),
        skips="name_prefix",
    ),
    "aws_rds_cluster_parameter_group": Rule(
        "AWS::RDS::DBClusterParameterGroup",
        Shape("name:DBClusterParameterGroupName family!"),
        "id name",
        adjust=_described("Description", "Parameters"),
        skips="name_prefix",
    ),
    "aws_elasticache_cluster": Rule(
        "AWS::ElastiCache::CacheCluster",
        Shape(
            f"{_CACHE} cluster_id:ClusterName engine! num_cache_nodes=1 security_group_ids:VpcSecurityGroupIds "
            "az_mode:AZMode availability_zone:PreferredAvailabilityZone preferred_availability_zones"
        ),
        "id cluster_id",
        _cache_cluster,
        _cache_snapshot,
        skips="apply_immediately final_snapshot_identifier",
    ),
    "aws_elasticache_replication_group": Rule(
        "AWS::ElastiCache::ReplicationGroup",
        Shape(
            f"{_CACHE} replication_group_id description!:ReplicationGroupDescription engine=redis security_group_ids "
            "num_cache_clusters num_node_groups replicas_per_node_group automatic_failover_enabled=false "
            "multi_az_enabled:MultiAZEnabled at_rest_encryption_enabled kms_key_id auth_token/secret "
            "preferred_cache_cluster_azs:PreferredCacheClusterAZs user_group_ids"
        ),
        "id replication_group_id primary_endpoint_address:PrimaryEndPoint.Address "
        "reader_endpoint_address:ReaderEndPoint.Address configuration_endpoint_address:ConfigurationEndPoint.Address",
        lambda id, _: {"arn": arn("elasticache", "replicationgroup:", Ref(id))},
        _cache_snapshot,
        skips="apply_immediately final_snapshot_identifier",
    ),
    "aws_elasticache_subnet_group": Rule(
        "AWS::ElastiCache::SubnetGroup",
        Shape("name:CacheSubnetGroupName subnet_ids!"),
        "id name",
        adjust=_described("Description"),
    ),
    "aws_elasticache_parameter_group": Rule(
        "AWS::ElastiCache::ParameterGroup",
        Shape("family!:CacheParameterGroupFamily"),
        "id name",
        adjust=_described("Description", "Properties"),
        skips="name",
    ),
}
