"""Google Cloud. Type names lack their `google_`. `derive.firewalls` reads `compute_firewall` itself."""

from landform.maps.rules.vocabulary import OUTSIDE, SELF, Flow, Grant, Kind, Ref, amend, hop, nodes, relay, sends

_NETWORKS = (
    "network network_interface.network authorized_network settings.ip_configuration.private_network "
    "network_config.network networks.network template.vpc_access.network_interfaces.network"
)
_PLACE = (
    Ref("network", _NETWORKS),
    Ref(
        "subnet",
        "subnetwork network_interface.subnetwork subnet.name template.vpc_access.network_interfaces.subnetwork "
        "cluster_config.gce_cluster_config.subnetwork",
    ),
    Ref(
        "identity",
        "service_account service_account.email service_account_email template.service_account "
        "template.spec.service_account_name service_config.service_account_email node_config.service_account",
    ),
)
_NODES = """
    compute_instance | server | Compute Engine | machine_type zone
    compute_instance_from_template | server | Compute Engine | machine_type zone
    compute_instance_group_manager | cluster | Instance group | target_size zone
    compute_region_instance_group_manager | cluster | Instance group | target_size
    container_cluster | kubernetes | GKE cluster | min_master_version enable_autopilot
    container_node_pool | cluster | GKE node pool | node_config.machine_type node_count
    cloud_run_service | container | Cloud Run
    cloud_run_v2_service | container | Cloud Run | ingress
    cloud_run_v2_job | container | Cloud Run job
    cloudfunctions_function | function | Cloud Function | runtime
    cloudfunctions2_function | function | Cloud Function | build_config.runtime
    app_engine_application | app | App Engine
    app_engine_standard_app_version | app | App Engine version | runtime
    app_engine_flexible_app_version | app | App Engine version | runtime
    artifact_registry_repository | container | Artifact Registry | format
    cloudbuild_trigger | workflow | Cloud Build trigger
    cloud_scheduler_job | workflow | Cloud Scheduler | schedule
    workflows_workflow | workflow | Workflow
    composer_environment | workflow | Composer
    compute_forwarding_rule | balancer | Load balancer | load_balancing_scheme
    compute_router | gateway | Cloud Router
    compute_router_nat | gateway | Cloud NAT
    compute_vpn_gateway | vpn | VPN gateway
    compute_ha_vpn_gateway | vpn | HA VPN gateway
    compute_external_vpn_gateway | vpn | External VPN gateway
    compute_interconnect_attachment | gateway | Interconnect
    compute_address | address | IP address | address_type
    vpc_access_connector | endpoint | VPC connector | machine_type
    api_gateway_gateway | api | API Gateway
    sql_database_instance | database | Cloud SQL | database_version settings.tier settings.availability_type
    alloydb_cluster | database | AlloyDB cluster
    spanner_instance | database | Spanner | num_nodes
    spanner_database | database | Spanner database
    bigtable_instance | table | Bigtable
    firestore_database | table | Firestore | type
    redis_instance | cache | Memorystore | tier memory_size_gb
    memcache_instance | cache | Memorystore | node_count
    compute_disk | disk | Persistent disk | type size
    compute_region_disk | disk | Regional disk | type size
    filestore_instance | disk | Filestore | tier
    dataproc_cluster | analytics | Dataproc cluster
    dataflow_job | analytics | Dataflow job
    notebooks_instance | analytics | Notebook | machine_type
    vertex_ai_endpoint | analytics | Vertex AI endpoint
    cloud_tasks_queue | queue | Cloud Tasks queue
"""
_GLOBAL = """
    project | identity | Project
    folder | identity | Folder
    compute_global_forwarding_rule | balancer | Load balancer | load_balancing_scheme
    compute_global_address | address | IP address | address_type
    compute_security_policy | shield | Cloud Armor
    dns_managed_zone | dns | Cloud DNS zone | visibility
    endpoints_service | api | Cloud Endpoints
    storage_bucket | bucket | Cloud Storage | location storage_class
    bigquery_dataset | analytics | BigQuery dataset | location
    bigquery_table | table | BigQuery table
    pubsub_topic | topic | Pub/Sub topic
    pubsub_subscription | queue | Pub/Sub subscription
    secret_manager_secret | key | Secret
    kms_key_ring | key | KMS key ring | location
    kms_crypto_key | key | KMS key | purpose
    sourcerepo_repository | workflow | Source repository
    logging_project_sink | stream | Log sink
    logging_folder_sink | stream | Log sink
    logging_organization_sink | stream | Log sink
"""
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
    "project": ("identity", "project"),
    "folder": ("identity", "folder"),
}
_BACKENDS = (
    "default_service path_matcher.default_service path_matcher.path_rule.service path_matcher.route_rules.service"
)
_TEMPLATE = Kind("template", "template", "Instance template", "machine_type", _PLACE, tags="tags", network=_NETWORKS)
_PROXY = relay("proxy", Flow(SELF, Ref("routes backend", "url_map backend_service")))
_ROUTES = relay("routes", Flow(SELF, Ref("backend", _BACKENDS)))
_BACKEND = relay("backend", Flow(SELF, Ref("cluster pool", "backend.group"), "backend"))

TABLE = {
    **nodes(_NODES, *_PLACE),
    **nodes(_GLOBAL, regional=False),
    "compute_network": Kind("container", "network", "VPC network", "routing_mode", regional=False),
    "compute_subnetwork": Kind(
        "container", "subnet", "Subnet", "ip_cidr_range region", (Ref("network", "network"),), ranges="ip_cidr_range"
    ),
    "compute_instance_template": _TEMPLATE,
    "compute_region_instance_template": _TEMPLATE,
    "service_account": Kind("connector", "identity"),
    "compute_firewall": Kind("connector", "firewall", network="network"),
    "compute_network_peering": hop(Ref("network", "network"), Ref("network", "peer_network"), "peering"),
    "compute_vpn_tunnel": hop(
        Ref("vpn", "vpn_gateway target_vpn_gateway"), Ref("vpn", "peer_gcp_gateway peer_external_gateway"), "VPN"
    ),
    **{
        f"compute_{scope}target_{p}_proxy": _PROXY for scope in ("", "region_") for p in ("http", "https", "tcp", "ssl")
    },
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
        Ref("topic", "transport.pubsub.topic"),
        Ref("container workflow", "destination.cloud_run_service.service destination.workflow"),
        "events",
    ),
    **{
        f"{name}_iam_{form}": Kind(
            "connector", "grant", grants=(Grant(Ref("identity", "member members"), Ref(*target), "role"),)
        )
        for name, target in _GRANTABLE.items()
        for form in ("member", "binding")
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
    _trigger = Ref("topic bucket", "event_trigger.resource event_trigger.pubsub_topic", False)
    amend(TABLE, _name, Flow(_trigger, SELF, "events"))
for _name in ("project", "folder", "organization"):
    amend(TABLE, f"logging_{_name}_sink", sends("bucket topic analytics", "destination", "logs"))
for _name in ("compute_instance", "compute_instance_from_template", "container_cluster", "container_node_pool"):
    TABLE[_name] = TABLE[_name]._replace(tags="tags node_config.tags", network=_NETWORKS)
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
