"""VPCs, subnets, gateways, routes and elastic addresses."""

from landform.cloudformation.arguments import Arguments
from landform.cloudformation.rules.model import Build, Properties, Rule, Shape
from landform.cloudformation.terms import InterfaceOf, Ref, arn

_TARGETS = "gateway_id nat_gateway_id transit_gateway_id vpc_peering_connection_id vpc_endpoint_id network_interface_id"
_ROUTE = Shape(f"destination_cidr_block destination_ipv6_cidr_block destination_prefix_list_id {_TARGETS}")
_INLINE_ROUTE = Shape(
    f"cidr_block:DestinationCidrBlock ipv6_cidr_block:DestinationIpv6CidrBlock destination_prefix_list_id {_TARGETS}"
)


def _gateway(build: Build) -> None:
    if vpc := build.arguments.get("vpc_id"):
        build.add("Attachment", "AWS::EC2::VPCGatewayAttachment", {"VpcId": vpc, "InternetGatewayId": Ref(build.id)})


def _to_instance(properties: Properties) -> Properties:
    if isinstance(properties.get("NetworkInterfaceId"), InterfaceOf):
        properties["InstanceId"] = properties.pop("NetworkInterfaceId").instance
    return properties


def _route(build: Build) -> None:
    build.arguments.require("route_table_id")
    build.put("RouteTableId", build.arguments.get("route_table_id"))
    _to_instance(build.properties)


def _destination(route: Arguments) -> str:
    """Named after it, so that reordering the routes replaces none."""
    names = ("cidr_block", "ipv6_cidr_block", "destination_prefix_list_id")
    return "".join(
        char if char.isalnum() else "x" for name in names for char in route.known(name, "", str) if char.isascii()
    )


def _route_table(build: Build) -> None:
    for route in build.arguments.blocks("route"):
        properties = {"RouteTableId": Ref(build.id), **_to_instance(_INLINE_ROUTE.read(route))}
        build.add(f"Route{_destination(route)}", "AWS::EC2::Route", properties)


RULES = {
    "aws_vpc": Rule(
        "AWS::EC2::VPC",
        Shape(
            "cidr_block! enable_dns_support enable_dns_hostnames instance_tenancy",
            idle="assign_generated_ipv6_cidr_block=false enable_network_address_usage_metrics=false",
        ),
        "id default_security_group_id:DefaultSecurityGroup default_network_acl_id:DefaultNetworkAcl",
        lambda id, _: {"arn": arn("ec2", "vpc/", Ref(id)), "owner_id": Ref("AWS::AccountId")},
    ),
    "aws_subnet": Rule(
        "AWS::EC2::Subnet",
        Shape(
            "vpc_id! cidr_block! availability_zone availability_zone_id map_public_ip_on_launch",
            idle="assign_ipv6_address_on_creation=false enable_dns64=false ipv6_native=false "
            "enable_resource_name_dns_a_record_on_launch=false enable_resource_name_dns_aaaa_record_on_launch=false",
        ),
        "id availability_zone:AvailabilityZone",
        lambda id, _: {"arn": arn("ec2", "subnet/", Ref(id))},
    ),
    "aws_internet_gateway": Rule(
        "AWS::EC2::InternetGateway",
        derived=lambda id, _: {"arn": arn("ec2", "internet-gateway/", Ref(id))},
        adjust=_gateway,
    ),
    "aws_internet_gateway_attachment": Rule(
        "AWS::EC2::VPCGatewayAttachment", Shape("vpc_id! internet_gateway_id!"), "", tags=""
    ),
    "aws_route_table": Rule("AWS::EC2::RouteTable", Shape("vpc_id!"), adjust=_route_table),
    "aws_route": Rule("AWS::EC2::Route", _ROUTE, "", adjust=_route, tags=""),
    "aws_route_table_association": Rule(
        "AWS::EC2::SubnetRouteTableAssociation", Shape("subnet_id! route_table_id!"), tags=""
    ),
    "aws_nat_gateway": Rule(
        "AWS::EC2::NatGateway", Shape("subnet_id! allocation_id connectivity_type private_ip:PrivateIpAddress")
    ),
    "aws_eip": Rule(
        "AWS::EC2::EIP",
        Shape("domain=vpc instance:InstanceId public_ipv4_pool network_border_group"),
        "id:AllocationId allocation_id:AllocationId public_ip",
    ),
    "aws_eip_association": Rule(
        "AWS::EC2::EIPAssociation",
        Shape("allocation_id! instance_id network_interface_id private_ip_address", idle="allow_reassociation=true"),
        tags="",
    ),
}
