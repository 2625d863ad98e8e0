"""Azure. Type names lack their `azurerm_`."""

from landform.maps.rules.vocabulary import (
    OUTSIDE,
    SELF,
    Filter,
    Flow,
    Grant,
    Kind,
    Ref,
    amend,
    attachment,
    hop,
    nodes,
    relay,
    sends,
)

_SUBNET = Ref(
    "subnet",
    "subnet_id subnet_ids delegated_subnet_id virtual_network_subnet_id infrastructure_subnet_id "
    "ip_configuration.subnet_id network_interface.ip_configuration.subnet_id gateway_ip_configuration.subnet_id "
    "frontend_ip_configuration.subnet_id default_node_pool.vnet_subnet_id vnet_subnet_id",
)
_USES = (
    _SUBNET,
    Ref("network", "virtual_network_id"),
    Ref("interface", "network_interface_ids"),
    Ref(
        "group",
        "network_interface.network_security_group_id network_interface.ip_configuration.application_security_group_ids",
        guess=False,
    ),
    Ref("principal", "identity.identity_ids", guess=False),
)
_NODES = """
    virtual_machine | server | Virtual machine | vm_size
    linux_virtual_machine | server | Linux machine | size zone
    windows_virtual_machine | server | Windows machine | size zone
    virtual_machine_scale_set | cluster | Scale set
    linux_virtual_machine_scale_set | cluster | Scale set | sku instances
    windows_virtual_machine_scale_set | cluster | Scale set | sku instances
    orchestrated_virtual_machine_scale_set | cluster | Scale set | sku_name instances
    dedicated_host | server | Dedicated host | sku_name
    batch_pool | cluster | Batch pool | vm_size
    service_fabric_cluster | cluster | Service Fabric
    kubernetes_cluster | kubernetes | AKS cluster | kubernetes_version sku_tier
    kubernetes_cluster_node_pool | cluster | AKS node pool | vm_size node_count
    container_group | container | Container instances | os_type
    container_app | container | Container app
    container_app_environment | cluster | Container environment
    container_registry | container | Container registry | sku
    app_service | app | App Service
    app_service_environment | app | App Service environment
    app_service_environment_v3 | app | App Service environment
    app_service_plan | cluster | App Service plan
    service_plan | cluster | App Service plan | sku_name os_type
    linux_web_app | app | Web app | https_only
    windows_web_app | app | Web app | https_only
    static_web_app | app | Static web app
    spring_cloud_service | app | Spring Apps
    function_app | function | Function app
    linux_function_app | function | Function app
    windows_function_app | function | Function app
    logic_app_workflow | workflow | Logic app
    data_factory | workflow | Data Factory
    api_management | api | API Management | sku_name
    lb | balancer | Load balancer | sku
    application_gateway | balancer | Application Gateway | sku.tier
    firewall | shield | Azure Firewall | sku_tier
    web_application_firewall_policy | shield | WAF policy
    bastion_host | shield | Bastion | sku
    nat_gateway | gateway | NAT gateway
    virtual_network_gateway | vpn | Network gateway | type sku
    local_network_gateway | vpn | Local gateway
    vpn_gateway | vpn | VPN gateway
    virtual_hub | gateway | Virtual hub
    virtual_wan | gateway | Virtual WAN
    express_route_circuit | gateway | ExpressRoute
    public_ip | address | Public IP | sku allocation_method
    private_endpoint | endpoint | Private endpoint
    mssql_server | database | SQL server | version public_network_access_enabled
    mssql_database | database | SQL database | sku_name
    mssql_elasticpool | database | SQL elastic pool
    mssql_managed_instance | database | SQL managed instance | sku_name
    sql_server | database | SQL server | version
    sql_database | database | SQL database | edition
    mysql_server | database | MySQL | version sku_name
    mysql_flexible_server | database | MySQL | version sku_name
    mariadb_server | database | MariaDB | version sku_name
    postgresql_server | database | PostgreSQL | version sku_name
    postgresql_flexible_server | database | PostgreSQL | sku_name version
    cosmosdb_account | table | Cosmos DB | kind
    redis_cache | cache | Cache for Redis | sku_name capacity
    redis_enterprise_cluster | cache | Redis Enterprise | sku_name
    storage_account | bucket | Storage account | account_tier account_replication_type
    storage_share | disk | File share | quota
    storage_queue | queue | Storage queue
    managed_disk | disk | Managed disk | storage_account_type disk_size_gb
    netapp_volume | disk | NetApp volume | service_level
    key_vault | key | Key Vault | sku_name
    servicebus_namespace | topic | Service Bus | sku
    servicebus_queue | queue | Service Bus queue
    servicebus_topic | topic | Service Bus topic
    eventhub_namespace | stream | Event Hubs | sku
    eventhub | stream | Event hub | partition_count
    eventgrid_topic | topic | Event Grid topic
    iothub | stream | IoT Hub
    databricks_workspace | analytics | Databricks | sku
    synapse_workspace | analytics | Synapse
    kusto_cluster | analytics | Data Explorer
    search_service | analytics | AI Search | sku
    cognitive_account | analytics | AI services | kind
    log_analytics_workspace | analytics | Log Analytics | sku
"""
_GLOBAL = """
    frontdoor | cdn | Front Door
    cdn_frontdoor_profile | cdn | Front Door | sku_name
    cdn_endpoint | cdn | CDN endpoint
    traffic_manager_profile | dns | Traffic Manager | traffic_routing_method
    dns_zone | dns | DNS zone
    private_dns_zone | dns | Private DNS zone
"""
_FROM = Ref("group", "source_application_security_group_ids", guess=False)
_TO = Ref("group", "destination_application_security_group_ids", guess=False)
_FROM_RANGES = "source_address_prefix source_address_prefixes"
_TO_RANGES = "destination_address_prefix destination_address_prefixes"
_RULE = Filter(
    outward="direction",
    peers=(_FROM, _TO),
    ranges=(_FROM_RANGES, _TO_RANGES),
    only=(_TO, _FROM),
    only_ranges=(_TO_RANGES, _FROM_RANGES),
    ports="destination_port_range destination_port_ranges",
    action="access",
)
_NIC = Ref("interface", "network_interface_id")
_NSG = Ref("group", "network_security_group_id")
_PUBLIC_IP = Ref(
    "address", "frontend_ip_configuration.public_ip_address_id ip_configuration.public_ip_address_id", guess=False
)
_POOLS = Ref(
    "pool balancer",
    "network_interface.ip_configuration.load_balancer_backend_address_pool_ids "
    "network_interface.ip_configuration.application_gateway_backend_address_pool_ids",
    guess=False,
)

TABLE = {
    **nodes(_NODES, *_USES),
    **nodes(_GLOBAL, regional=False),
    "virtual_network": Kind("container", "network", "Virtual network", "address_space", ranges="address_space"),
    "subnet": Kind(
        "container",
        "subnet",
        "Subnet",
        "address_prefixes",
        (Ref("network", "virtual_network_name"),),
        ranges="address_prefixes address_prefix",
    ),
    "network_interface": Kind(
        "part", "interface", uses=(_SUBNET, _NSG._replace(guess=False)), flows=(Flow(_PUBLIC_IP, SELF),)
    ),
    "network_security_group": Kind("connector", "group", filters=(_RULE._replace(block="security_rule"),)),
    "network_security_rule": Kind(
        "connector", "rule", filters=(_RULE._replace(group=Ref("group", "network_security_group_name")),)
    ),
    "application_security_group": Kind("connector", "group"),
    "subnet_network_security_group_association": attachment(Ref("subnet", "subnet_id"), _NSG),
    "network_interface_security_group_association": attachment(_NIC, _NSG),
    "network_interface_application_security_group_association": attachment(
        _NIC, Ref("group", "application_security_group_id")
    ),
    "subnet_nat_gateway_association": hop(Ref("subnet", "subnet_id"), Ref("gateway", "nat_gateway_id"), "outbound"),
    "virtual_network_peering": hop(
        Ref("network", "virtual_network_name"), Ref("network", "remote_virtual_network_id"), "peering"
    ),
    "virtual_hub_connection": hop(Ref("network", "remote_virtual_network_id"), Ref("gateway", "virtual_hub_id"), "hub"),
    "virtual_network_gateway_connection": hop(
        Ref("vpn", "virtual_network_gateway_id"),
        Ref("vpn", "local_network_gateway_id peer_virtual_network_gateway_id"),
        "VPN",
    ),
    "lb_backend_address_pool": relay("pool", Flow(Ref("balancer", "loadbalancer_id"), SELF)),
    "lb_rule": hop(
        Ref("balancer", "loadbalancer_id"),
        Ref("pool", "backend_address_pool_ids backend_address_pool_id"),
        port="backend_port",
        protocol="protocol",
    ),
    "network_interface_backend_address_pool_association": hop(Ref("pool", "backend_address_pool_id"), _NIC),
    "network_interface_application_gateway_backend_address_pool_association": hop(
        Ref("balancer", "backend_address_pool_id"), _NIC, "backend"
    ),
    "virtual_machine_data_disk_attachment": hop(
        Ref("server", "virtual_machine_id"), Ref("disk", "managed_disk_id"), "mounts"
    ),
    "eventgrid_event_subscription": hop(
        Ref("node", "scope", False),
        Ref("node", "azure_function_endpoint.function_id eventhub_endpoint_id service_bus_queue_endpoint_id", False),
        "events",
    ),
    "user_assigned_identity": Kind("connector", "principal"),
    "role_assignment": Kind(
        "connector",
        "grant",
        grants=(
            Grant(Ref("principal node", "principal_id", False), Ref("node", "scope", False), "role_definition_name"),
        ),
    ),
    "key_vault_access_policy": Kind(
        "connector",
        "grant",
        grants=(Grant(Ref("principal node", "object_id", False), Ref("key", "key_vault_id"), "secret_permissions"),),
    ),
    **{
        f"{server}_firewall_rule": Kind(
            "connector",
            "rule",
            filters=(
                Filter(group=Ref("database", "server_id server_name"), ranges=("start_ip_address-end_ip_address", "")),
            ),
        )
        for server in ("mssql", "sql", "mysql", "mysql_flexible_server", "postgresql", "postgresql_flexible_server")
    },
}

for _name in ("lb", "application_gateway", "firewall", "bastion_host", "virtual_network_gateway"):
    amend(TABLE, _name, Flow(_PUBLIC_IP, SELF))
for _name in ("lb", "application_gateway"):
    amend(TABLE, _name, Flow(OUTSIDE, _PUBLIC_IP, "listeners", "frontend_port.port"))
for _name in ("linux", "windows", "orchestrated"):
    amend(TABLE, f"{_name}_virtual_machine_scale_set", Flow(_POOLS, SELF))
amend(
    TABLE,
    "application_gateway",
    sends("node", "backend_address_pool.fqdns backend_address_pool.ip_addresses", "backend"),
)
amend(
    TABLE,
    "private_endpoint",
    sends("node", "private_service_connection.private_connection_resource_id", "private link"),
)
amend(TABLE, "cdn_endpoint", sends("node", "origin.host_name", "origin"))
amend(TABLE, "frontdoor", sends("node", "backend_pool.backend.address", "origin"))
