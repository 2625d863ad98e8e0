"""Google Cloud. Type names lack their `google_`. `derive.google_firewalls` reads the firewalls itself."""

from landform.maps.rules.google_nodes import GLOBAL, REGIONAL
from landform.maps.rules.vocabulary import (
    OUTSIDE,
    SELF,
    Filter,
    Flow,
    Grant,
    Kind,
    Ref,
    alias,
    amend,
    attachment,
    hop,
    nodes,
    relay,
    sends,
)

_NETWORKS = (
    "network network_interface.network authorized_network settings.ip_configuration.private_network "
    "network_config.network networks.network template.vpc_access.network_interfaces.network "
    "template.template.vpc_access.network_interfaces.network config.node_config.network "
    "cluster_config.gce_cluster_config.network gce_setup.network_interfaces.network psc_configs.network"
)
_PLACE = (
    Ref("network", _NETWORKS),
    Ref(
        "subnet",
        "subnetwork network_interface.subnetwork subnet.name template.vpc_access.network_interfaces.subnetwork "
        "cluster_config.gce_cluster_config.subnetwork template.template.vpc_access.network_interfaces.subnetwork "
        "config.node_config.subnetwork network.subnetwork gce_setup.network_interfaces.subnet subnet",
    ),
    Ref(
        "identity",
        "service_account service_account.email service_account_email template.service_account "
        "template.spec.service_account_name service_config.service_account_email node_config.service_account "
        "template.template.service_account config.node_config.service_account "
        "cluster_config.gce_cluster_config.service_account http_target.oidc_token.service_account_email "
        "http_target.oauth_token.service_account_email",
    ),
)
# For each type with its own IAM resources: its family, and the attribute that names it.
_GRANTABLE = {
    "storage_bucket": ("bucket", "bucket"),
    "bigquery_dataset": ("analytics", "dataset_id"),
    "bigquery_table": ("table", "table_id"),
    "bigtable_instance": ("table", "instance"),
    "spanner_instance": ("database", "instance"),
    "spanner_database": ("database", "database"),
    "pubsub_topic": ("topic", "topic"),
    "pubsub_subscription": ("queue", "subscription"),
    "secret_manager_secret": ("key", "secret_id"),
    "kms_crypto_key": ("key", "crypto_key_id"),
    "kms_key_ring": ("key", "key_ring_id"),
    "artifact_registry_repository": ("container", "repository"),
    "cloud_run_service": ("container", "service"),
    "cloud_run_v2_service": ("container", "name"),
    "cloudfunctions_function": ("function", "cloud_function"),
    "cloudfunctions2_function": ("function", "cloud_function"),
    "compute_instance": ("server", "instance_name"),
    "bigtable_table": ("table", "table"),
    "cloud_run_v2_job": ("container", "name"),
    "cloud_tasks_queue": ("queue", "name"),
    "dataproc_cluster": ("analytics", "cluster"),
    "sourcerepo_repository": ("workflow", "repository"),
    "compute_disk": ("disk", "name"),
    "compute_subnetwork": ("subnet", "subnetwork"),
    "project": ("identity", "project"),
    "folder": ("identity", "folder"),
}
_BACKENDS = (
    "default_service path_matcher.default_service path_matcher.path_rule.service path_matcher.route_rules.service "
    "default_route_action.weighted_backend_services.backend_service "
    "path_matcher.route_rules.route_action.weighted_backend_services.backend_service"
)
_TEMPLATE = Kind("template", "template", "Instance template", "machine_type", _PLACE, tags="tags", network=_NETWORKS)
_PROXY = relay("proxy", Flow(SELF, Ref("routes backend", "url_map backend_service")))
_ROUTES = relay("routes", Flow(SELF, Ref("backend", _BACKENDS)))
_BACKEND = relay("backend", Flow(SELF, Ref("cluster pool", "backend.group"), "backend"))
_HOLDERS = Ref("identity", "member members")
_RULES = Ref("rules", "firewall_policy")
# The types that are not listed are drawn too, unless their last word makes them a setting of something else.
UNLISTED = Kind("node", "generic", uses=tuple([ref._replace(guess=False) for ref in _PLACE[:2]]), regional=False)
SETTINGS = (
    "access account acl agent association attachment autoscaler binding budget cert certificate channel check "
    "ciphertext config constraint contact control dashboard entry exclusion identity index interface item key level "
    "lien map mapping member membership metadata metric object override peer policy profile project provider role "
    "route rule rules schema service settings sharing template tier user value variable version"
)

TABLE = {
    **nodes(REGIONAL, *_PLACE),
    **nodes(GLOBAL, regional=False),
    "compute_network": Kind("container", "network", "VPC network", "routing_mode", regional=False),
    "compute_subnetwork": Kind(
        "container", "subnet", "Subnet", "ip_cidr_range region", (Ref("network", "network"),), ranges="ip_cidr_range"
    ),
    "compute_instance_template": _TEMPLATE,
    "compute_region_instance_template": _TEMPLATE,
    "service_account": Kind("connector", "identity"),
    "compute_firewall": Kind("connector", "firewall", network="network"),
    **{
        f"compute_{scope}network_firewall_policy{ending}": kind
        for scope in ("", "region_")
        for ending, kind in (
            ("", Kind("connector", "rules")),
            ("_rule", Kind("connector", "policy_rule")),
            ("_association", attachment(Ref("network", "attachment_target"), _RULES)),
        )
    },
    "iam_policy": Kind("part", "document"),
    "secret_manager_secret_version": alias("key", "secret"),
    "service_networking_connection": Kind("part", "attachment"),
    "storage_bucket_access_control": Kind(
        "connector", "grant", grants=(Grant(Ref("", "entity", False), Ref("bucket", "bucket"), "role"),)
    ),
    "compute_target_instance": relay("pool", Flow(SELF, Ref("server", "instance"))),
    "compute_network_endpoint_group": relay("pool"),
    "compute_network_endpoint": hop(Ref("pool", "network_endpoint_group"), Ref("server", "instance"), port="port"),
    "compute_instance_group_membership": hop(Ref("pool", "instance_group"), Ref("server", "instance")),
    "compute_network_peering": hop(Ref("network", "network"), Ref("network", "peer_network"), "peering"),
    "compute_vpn_tunnel": hop(
        Ref("vpn", "vpn_gateway target_vpn_gateway"), Ref("vpn", "peer_gcp_gateway peer_external_gateway"), "VPN"
    ),
    **{f"compute_{scope}target_{p}_proxy": _PROXY for scope in ("", "region_") for p in ("http", "https", "tcp")},
    "compute_target_ssl_proxy": _PROXY,
    "compute_target_grpc_proxy": _PROXY,
    "compute_url_map": _ROUTES,
    "compute_region_url_map": _ROUTES,
    "compute_backend_service": _BACKEND,
    "compute_region_backend_service": _BACKEND,
    "compute_backend_bucket": relay("backend", Flow(SELF, Ref("bucket", "bucket_name"), "backend")),
    "compute_target_pool": relay("pool", Flow(SELF, Ref("server", "instances"))),
    "compute_instance_group": relay("pool", Flow(SELF, Ref("server", "instances"))),
    "compute_region_network_endpoint_group": relay(
        "pool", Flow(SELF, Ref("container function", "cloud_run.service cloud_function.function"))
    ),
    "compute_attached_disk": hop(Ref("server", "instance"), Ref("disk", "disk"), "mounts"),
    "dns_record_set": hop(Ref("dns", "managed_zone"), Ref("node", "rrdatas", False), "DNS"),
    "storage_notification": hop(Ref("bucket", "bucket"), Ref("topic", "topic"), "events"),
    "eventarc_trigger": hop(
        Ref("topic bucket", "transport.pubsub.topic matching_criteria.value"),
        Ref("container workflow", "destination.cloud_run_service.service destination.workflow"),
        "events",
    ),
    **{
        f"{name}_iam_{form}": Kind("connector", "grant", grants=(Grant(_HOLDERS, Ref(*target), "role", block),))
        for name, target in _GRANTABLE.items()
        for form, block in (("member", ""), ("binding", ""), ("policy", "policy_data.bindings"))
    },
}

_PUBLIC = (("load_balancing_scheme", ("", "external", "external_managed")),)
for _name in ("compute_forwarding_rule", "compute_global_forwarding_rule"):
    amend(
        TABLE,
        _name,
        Flow(OUTSIDE, SELF, "all", "port_range ports", "ip_protocol", _PUBLIC),
        Flow(SELF, Ref("proxy pool backend", "target backend_service")),
    )
for _name in ("compute_instance_group_manager", "compute_region_instance_group_manager"):
    _pools = Flow(Ref("pool", "target_pools", False), SELF)
    amend(TABLE, _name, _pools, uses=(Ref("template", "version.instance_template instance_template"),))
for _name in ("cloudfunctions_function", "cloudfunctions2_function"):
    _trigger = Ref(
        "topic bucket", "event_trigger.resource event_trigger.pubsub_topic event_trigger.event_filters.value", False
    )
    amend(TABLE, _name, Flow(_trigger, SELF, "events"))
for _name in ("project", "folder", "organization", "billing_account"):
    amend(TABLE, f"logging_{_name}_sink", sends("bucket topic analytics", "destination", "logs"))
for _name in ("compute_instance", "compute_instance_from_template", "container_cluster", "container_node_pool"):
    TABLE[_name] = TABLE[_name]._replace(tags="tags node_config.tags", network=_NETWORKS)
for _name, _path in (
    ("dataproc_cluster", "cluster_config.gce_cluster_config.tags"),
    ("composer_environment", "config.node_config.tags"),
    ("workbench_instance", "gce_setup.tags"),
    ("notebooks_instance", "tags"),
):
    TABLE[_name] = TABLE[_name]._replace(tags=_path, network=_NETWORKS)
TABLE["compute_instance"] = TABLE["compute_instance"]._replace(addresses="network_interface.network_ip")
for _name, _block, _path, _label in (
    ("sql_database_instance", "settings.ip_configuration.authorized_networks", "value", "SQL"),
    ("container_cluster", "master_authorized_networks_config.cidr_blocks", "cidr_block", "tcp/443"),
):
    TABLE[_name] = TABLE[_name]._replace(filters=(Filter(_block, ranges=(_path, ""), label=_label),))
for _name, _path in (("sql_database", "instance"), ("alloydb_instance", "cluster"), ("spanner_database", "instance")):
    TABLE[_name] = TABLE[_name]._replace(host=Ref("database", _path))
amend(TABLE, "compute_instance_from_template", uses=(Ref("template", "source_instance_template"),))
amend(TABLE, "container_node_pool", uses=(Ref("kubernetes", "cluster"),))
amend(TABLE, "compute_router_nat", uses=(Ref("gateway", "router"),))
amend(TABLE, "cloud_scheduler_job", sends("node", "pubsub_target.topic_name http_target.uri", "events"))
amend(
    TABLE,
    "pubsub_subscription",
    Flow(Ref("topic", "topic"), SELF, "messages"),
    sends("node", "push_config.push_endpoint bigquery_config.table cloud_storage_config.bucket", "push"),
    sends("topic", "dead_letter_policy.dead_letter_topic", "failures"),
)
