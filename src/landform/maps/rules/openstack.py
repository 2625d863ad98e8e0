"""OpenStack and FlexibleEngine, which share these names after their prefixes. Other types are plain nodes."""

from landform.maps.rules.vocabulary import SELF, Filter, Flow, Kind, Ref, attachment, hop, nodes, relay

_GROUPS = Ref("group", "security_groups security_group_ids security_group_id")
_SUBNET = Ref("subnet", "subnet_id vip_subnet_id fixed_ip.subnet_id", guess=False)
_NETWORK = Ref("network", "network_id vpc_id network.uuid network.name", guess=False)
_PORT = Ref("interface", "network.port port_id")
_SERVER = Ref("server", "instance_id")
_REMOTE = Ref("group", "remote_group_id")
_NODES = """
    compute_instance_v2 | server | Instance | flavor_name availability_zone
    compute_bms_server_v2 | server | Bare metal server | flavor_name
    as_group_v1 | cluster | Scaling group
    containerinfra_cluster_v1 | kubernetes | Container cluster | node_count
    cce_cluster_v3 | kubernetes | CCE cluster | cluster_version
    cce_node_v3 | server | CCE node
    lb_loadbalancer_v2 | balancer | Load balancer
    elb_loadbalancer | balancer | Load balancer
    networking_router_v2 | gateway | Router
    nat_gateway_v2 | gateway | NAT gateway
    networking_floatingip_v2 | address | Floating IP
    compute_floatingip_v2 | address | Floating IP
    vpc_eip_v1 | address | Elastic IP
    vpnaas_service_v2 | vpn | VPN service
    fw_firewall_v1 | shield | Firewall
    dns_zone_v2 | dns | DNS zone
    blockstorage_volume_v1 | disk | Volume | size volume_type
    blockstorage_volume_v2 | disk | Volume | size volume_type
    blockstorage_volume_v3 | disk | Volume | size volume_type
    sharedfilesystem_share_v2 | disk | File share | size
    sfs_file_system_v2 | disk | File system | size
    objectstorage_container_v1 | bucket | Object container
    s3_bucket | bucket | Bucket
    obs_bucket | bucket | Bucket
    db_instance_v1 | database | Database | size
    rds_instance_v1 | database | Database
    rds_instance_v3 | database | Database | flavor
    dds_instance_v3 | database | Document database
    dcs_instance_v1 | cache | Cache | engine
    smn_topic_v2 | topic | Topic
    keymanager_secret_v1 | key | Secret
    kms_key_v1 | key | Key
"""
UNLISTED = Kind("node", "generic")

TABLE = {
    **nodes(_NODES, _GROUPS, _SUBNET, _NETWORK, _PORT),
    "networking_network_v2": Kind("container", "network", "Network"),
    "vpc_v1": Kind("container", "network", "VPC", "cidr", ranges="cidr"),
    "networking_subnet_v2": Kind(
        "container", "subnet", "Subnet", "cidr", (Ref("network", "network_id"),), ranges="cidr"
    ),
    "vpc_subnet_v1": Kind("container", "subnet", "Subnet", "cidr", (Ref("network", "vpc_id"),), ranges="cidr"),
    "networking_port_v2": Kind("connector", "interface", uses=(_GROUPS, _SUBNET, _NETWORK)),
    "compute_interface_attach_v2": attachment(_SERVER, _PORT)._replace(role="connector"),
    "networking_port_secgroup_associate_v2": attachment(_PORT, _GROUPS),
    "networking_secgroup_v2": Kind("connector", "group"),
    "networking_secgroup_rule_v2": Kind(
        "connector",
        "rule",
        filters=(
            Filter(
                outward="direction",
                group=Ref("group", "security_group_id"),
                peers=(_REMOTE, _REMOTE),
                ranges=("remote_ip_prefix", "remote_ip_prefix"),
                low="port_range_min",
                high="port_range_max",
                action="action",
            ),
        ),
    ),
    "compute_secgroup_v2": Kind(
        "connector",
        "group",
        filters=(
            Filter(
                "rule", peers=(Ref("group", "from_group_id", False), None), ranges=("cidr", ""), protocol="ip_protocol"
            ),
        ),
    ),
    "lb_listener_v2": relay(
        "listener",
        Flow(Ref("balancer", "loadbalancer_id"), SELF, port="protocol_port", protocol="protocol"),
        Flow(SELF, Ref("pool", "default_pool_id", False)),
    ),
    "lb_pool_v2": relay("pool", Flow(Ref("listener balancer", "listener_id loadbalancer_id"), SELF)),
    "lb_member_v2": hop(Ref("pool", "pool_id"), Ref("server interface", "address"), port="protocol_port"),
    "networking_router_interface_v2": hop(Ref("subnet", "subnet_id"), Ref("gateway", "router_id"), "route"),
    "compute_floatingip_associate_v2": hop(Ref("address", "floating_ip"), _SERVER),
    "networking_floatingip_associate_v2": hop(Ref("address", "floating_ip"), _PORT),
    "compute_volume_attach_v2": hop(_SERVER, Ref("disk", "volume_id"), "mounts"),
    "vpc_peering_connection_v2": hop(Ref("network", "vpc_id"), Ref("network", "peer_vpc_id"), "peering"),
}
