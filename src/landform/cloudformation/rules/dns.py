"""Route 53."""

from landform.cloudformation.rules.model import Build, Rule, Shape
from landform.cloudformation.terms import Ref, text


def _zone(build: Build) -> None:
    for vpc in build.properties.get("VPCs", ()):
        vpc.setdefault("VPCRegion", Ref("AWS::Region"))


def _record(build: Build) -> None:
    arguments = build.arguments
    arguments.require("records", "alias")
    if arguments.known("type") in ("TXT", "SPF"):
        # The provider puts the quotes around these.
        build.put("ResourceRecords", [text('"', value, '"') for value in arguments.items("records")])
    else:
        build.put("ResourceRecords", arguments.get("records"))
    build.put("Name", _full_name(build))


def _full_name(build: Build) -> object:
    """The provider adds the zone's name to a name that lacks it."""
    arguments = build.arguments
    zone = build.draft.entries.get(getattr(arguments.get("zone_id"), "target", ""))
    domain = zone and zone.properties.get("Name")
    if not domain:
        name = arguments.known("name", "", str)
        if "." not in name:
            arguments.fail("name", "The zone is not in this stack, so write the record's name in full.")
        elif not name.endswith("."):
            arguments.note("name", 'The zone is not in this stack, so "name" is taken to be the full name.')
        return name
    if not isinstance(domain, str):
        arguments.report.inexpressible("The zone's name must be known now.", arguments.range("name"), arguments.address)
        return None
    name, domain = arguments.known("name", "", str).lower().rstrip("."), domain.lower().rstrip(".")
    return f"{name}." if name.endswith(domain) else f"{name}.{domain}.".lstrip(".")


_CHECK = Shape(
    "type! fqdn:FullyQualifiedDomainName ip_address:IPAddress port resource_path failure_threshold request_interval "
    "search_string measure_latency invert_healthcheck:Inverted enable_sni:EnableSNI regions "
    "child_healthchecks:ChildHealthChecks child_health_threshold:HealthThreshold",
    idle="disabled=false",
)


def _health_check(build: Build) -> None:
    build.put("HealthCheckConfig", _CHECK.read(build.arguments))


RULES = {
    "aws_route53_zone": Rule(
        "AWS::Route53::HostedZone",
        Shape("name! comment:HostedZoneConfig.Comment", many={"vpc:VPCs": Shape("vpc_id!:VPCId vpc_region:VPCRegion")}),
        "id zone_id name_servers:NameServers",
        lambda id, _: {"arn": text("arn:", Ref("AWS::Partition"), ":route53:::hostedzone/", Ref(id))},
        _zone,
        "HostedZoneTags",
        skips="force_destroy",
    ),
    "aws_route53_record": Rule(
        "AWS::Route53::RecordSet",
        Shape(
            "zone_id!:HostedZoneId type! ttl:TTL/string set_identifier health_check_id "
            "multivalue_answer_routing_policy:MultiValueAnswer",
            one={
                "alias:AliasTarget": Shape("name!:DNSName zone_id!:HostedZoneId evaluate_target_health"),
                "weighted_routing_policy:.": Shape("weight!"),
                "failover_routing_policy:.": Shape("type!:Failover"),
                "latency_routing_policy:.": Shape("region!"),
                "geolocation_routing_policy:GeoLocation": Shape(
                    "continent:ContinentCode country:CountryCode subdivision:SubdivisionCode"
                ),
            },
            idle="allow_overwrite=false",
        ),
        "fqdn",
        adjust=_record,
        tags="",
    ),
    "aws_route53_health_check": Rule(
        "AWS::Route53::HealthCheck", adjust=_health_check, tags="HealthCheckTags", skips="reference_name"
    ),
}
