"""The fields of a server blueprint. The annotations are also its JSON Schema."""

from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, field

from landform.blueprints.records import Record

VERSION = 1
PARAMETER = r"\$\{param\.[A-Za-z_][A-Za-z0-9_]*\}"


def _fixed(title: str, pattern: str) -> Meta:
    return Meta(title=title, pattern=f"^(?:{pattern})$")


def _open(title: str, pattern: str) -> Meta:
    """For text that may use a parameter instead."""
    return Meta(title=title, pattern=f"^(?:{pattern})$|{PARAMETER}")


_ADDRESS = r"[0-9]{1,3}(?:\.[0-9]{1,3}){3}"
Name = Annotated[
    str, _fixed('a name of up to 64 ASCII letters, digits, "-", "_" and "."', "[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")
]
Word = Annotated[str, _open("text on one line", r"\S(?:.*\S)?")]
IamName = Annotated[str, _open("an IAM name", "[A-Za-z0-9_+=,.@-]{1,128}")]
Block = Annotated[str, _fixed("an address range such as 10.0.0.0/16", f"{_ADDRESS}/[0-9]{{1,2}}")]
Zone = Annotated[str, _fixed("a zone such as us-east-1a", "[a-z]{2,}(?:-[a-z0-9]+)+[a-z]")]
Image = Annotated[str, _open("an image id such as ami-0abc1234", "ami-[0-9a-f]+")]
VpcId = Annotated[str, _open("an id such as vpc-0abc1234", "vpc-[0-9a-f]+")]
PublicKey = Annotated[str, _open("an OpenSSH public key", r"(?:ssh|ecdsa)-\S+ [A-Za-z0-9+/=]+(?: .*)?")]
Secret = Annotated[str, _open("an address such as s3://bucket/key", r"s3://[a-z0-9.-]{3,63}/[^*?$\n]+")]
Port = Annotated[int, Meta(ge=0, le=65535)]
Number = Annotated[int, Meta(ge=1)]
Use = Annotated[str, _fixed("a parameter", PARAMETER)]
Platform = Literal[
    "linux", "amazon", "amazon2023", "amazon2", "ubuntu", "ubuntu24", "ubuntu22", "debian", "debian12",
    "centos", "rhel", "windows", "win2k25", "win2k22", "win2k19", "win2k16",
]  # fmt: skip

_GROOMING = "It does not run Chef or Ansible. Remove the field, and set the server up in userdata_script."
_OTHER_KINDS = "server_pools loadbalancers databases cache_clusters dnszones alarms logs collections"


class Admin(Record, kw_only=True):
    name: Word
    email: Annotated[str, _fixed("an email address", r"[^@\s]+@[^@\s]+")]


class Parameter(Record, kw_only=True):
    name: Annotated[str, _fixed('a name of ASCII letters, digits and "_"', "[A-Za-z_][A-Za-z0-9_]{0,63}")]
    default: str | list[str] | None = None
    required: bool = True
    valid_values: list[str] = field(default_factory=list)
    description: str = ""
    prettyname: Annotated[str, _fixed("a name of letters and digits", "[A-Za-z0-9]{1,255}")] | None = None
    cloudtype: (
        Annotated[
            str,
            _fixed(
                "a CloudFormation parameter type",
                r"String|Number|CommaDelimitedList|AWS(?:::\w+){2,3}|List<(?:Number|AWS(?:::\w+){2,3})>",
            ),
        ]
        | None
    ) = None
    is_list: bool = field(default=False, name="list")
    list_of: Annotated[str, _fixed("a CloudFormation parameter type", r"String|Number|AWS(?:::\w+){2,3}")] | None = None


class Tag(Record, kw_only=True):
    key: Annotated[str, Meta(min_length=1, max_length=128, title="text of 1 to 128 characters")]
    value: Annotated[str, Meta(max_length=256, title="text of up to 256 characters")]


class Tagged(Record, kw_only=True):
    name: Name
    tags: list[Tag] = field(default_factory=list)
    scrub_mu_isms: bool | None = None


class VpcChoice(Record, kw_only=True):
    name: Name | None = None
    vpc_name: Name | None = None
    id: VpcId | None = None
    vpc_id: VpcId | None = None


class Placement(VpcChoice, kw_only=True):
    subnet_name: Word | None = None
    subnet_id: Annotated[str, _open("an id such as subnet-0abc1234", "subnet-[0-9a-f]+")] | None = None
    subnet_pref: Literal["public", "private", "any"] | None = None


class GroupChoice(Record, kw_only=True):
    rule_name: Name | None = None
    rule_id: Annotated[str, _open("an id such as sg-0abc1234", "sg-[0-9a-f]+")] | None = None


class Rule(Record, kw_only=True):
    proto: Literal["tcp", "udp", "icmp", "all"] = "tcp"
    port: Port | Use | None = None
    port_range: Annotated[str, _fixed('a range such as "8000-8080"', "[0-9]{1,5}(?: *- *[0-9]{1,5})?")] | None = None
    hosts: list[Word] = field(default_factory=list)
    sgs: list[Word] = field(default_factory=list)
    firewall_rules: list[Word] = field(default_factory=list)
    lbs: list[Word] = field(default_factory=list)
    loadbalancers: list[Word] = field(default_factory=list)
    egress: bool = False
    comment: (
        Annotated[
            str,
            _fixed(
                "up to 255 of the characters that EC2 allows: a-z, A-Z, 0-9, spaces and ._-:/()#,@[]+=&;{}!$*",
                r"[A-Za-z0-9 ._:/()#,@\[\]+=&;{}!$*-]{0,255}",
            ),
        ]
        | None
    ) = None


class Firewall(Tagged, kw_only=True):
    vpc: VpcChoice | None = None
    self_referencing: bool = False
    rules: list[Rule] = field(default_factory=list)


class StaticIp(Record, kw_only=True):
    assign_ip: bool = True
    ip: Annotated[str, _open("an elastic address or its eipalloc- id", f"{_ADDRESS}|eipalloc-[0-9a-f]+")] | None = None


class Volume(Record, kw_only=True):
    size: Number | Use | None = None
    device: Annotated[str, _fixed("a device such as /dev/sdf", "(?:/dev/)?(?:sd|xvd)[a-z]{1,2}[0-9]{0,2}")] | None = (
        None
    )
    volume_type: Literal["gp3", "gp2", "io1", "io2", "st1", "sc1", "standard"] = "gp3"
    iops: Number | Use | None = None
    encrypted: bool = True
    snapshot_id: Annotated[str, _open("an id such as snap-0abc1234", "snap-[0-9a-f]+")] | None = None
    delete_on_termination: bool = True
    no_device: bool = False
    virtual_name: Annotated[str, _fixed("a name such as ephemeral0", "ephemeral[0-9]{1,2}")] | None = None


class Script(Record, kw_only=True):
    path: Word | None = None
    use_erb: bool = False
    skip_std: bool = False


class Server(Tagged, kw_only=True):
    refused: ClassVar = {
        **dict.fromkeys(("run_list", "groomer", "groom", "vault_access", "application_attributes"), _GROOMING),
        **dict.fromkeys(("active_directory", "ansible_vars", "groomer_autofetch", "groomer_variables"), _GROOMING),
        "add_private_ips": "A server has one private address. Remove the field.",
        "create_image": "It does not build images. Remove the field.",
    }

    size: Word
    ami_id: Image | None = None
    image_id: Image | None = None
    platform: Platform = "linux"
    ssh_key_name: Word | bool | None = None
    ssh_public_key: PublicKey | None = None
    vpc: Placement | None = None
    private_ip: Annotated[str, _open("an address such as 10.0.0.10", _ADDRESS)] | None = None
    src_dst_check: bool = True
    associate_public_ip: bool | None = None
    monitoring: bool = False
    ingress_rules: list[Rule] = field(default_factory=list)
    add_firewall_rules: list[GroupChoice] = field(default_factory=list)
    static_ip: StaticIp | None = None
    storage: list[Volume] = field(default_factory=list)
    generate_iam_role: bool = True
    iam_role: IamName | None = None
    iam_policies: list[dict[str, Any]] = field(default_factory=list)
    canned_iam_policies: list[Annotated[str, _fixed("a policy's name or ARN", "[A-Za-z0-9_+=,.@/:-]+")]] = field(
        default_factory=list
    )
    bootstrap_secret: Secret | None = None
    userdata_script: Script | None = None
    skipinitialupdates: bool = False
    windows_admin_username: (
        Annotated[str, _fixed('up to 20 letters, digits, "-", "_" and "."', "[A-Za-z0-9_.-]{1,20}")] | None
    ) = None

    @property
    def is_windows(self) -> bool:
        return self.platform.startswith("win")


class Route(Record, kw_only=True):
    destination_network: Annotated[str, _open("an address range such as 10.0.0.0/16", f"{_ADDRESS}/[0-9]+")] = (
        "0.0.0.0/0"
    )
    gateway: (
        Annotated[
            str, _open('"#INTERNET" or "#NAT", in quotes, or an id', "#INTERNET|#NAT|(?:igw|vgw|nat|tgw)-[0-9a-f]+")
        ]
        | None
    ) = None
    nat_host_name: Word | None = None
    nat_host_id: Annotated[str, _open("an id such as i-0abc1234", "i-[0-9a-f]+")] | None = None
    peer_id: Annotated[str, _open("an id such as pcx-0abc1234", "pcx-[0-9a-f]+")] | None = None
    interface: Annotated[str, _open("an id such as eni-0abc1234", "eni-[0-9a-f]+")] | None = None


class RouteTable(Record, kw_only=True):
    name: Name
    routes: list[Route] = field(default_factory=list)


class Subnet(Record, kw_only=True):
    name: Name
    ip_block: Block
    availability_zone: Zone | None = None
    route_table: Name | None = None
    map_public_ips: bool = False


class ZoneChoice(Record, kw_only=True):
    zone: Zone


class Vpc(Tagged, kw_only=True):
    refused: ClassVar = {
        "peers": "Create the peering connection in a .tf file, and route to it with peer_id.",
        "dhcp": "Add an aws_vpc_dhcp_options resource in a .tf file beside the rendered one.",
        "endpoint": "Add an aws_vpc_endpoint resource in a .tf file beside the rendered one.",
    }

    ip_block: Block = "10.0.0.0/16"
    enable_dns_support: bool = True
    enable_dns_hostnames: bool = True
    create_internet_gateway: bool = True
    route_tables: list[RouteTable] = field(default_factory=list)
    subnets: list[Subnet] = field(default_factory=list)
    create_standard_subnets: bool = True
    availability_zones: list[ZoneChoice] = field(default_factory=list)
    create_nat_gateway: bool = False
    nat_gateway_multi_az: bool = False
    create_bastion: bool = False
    bastion_hosts: list[Word] = field(default_factory=list)


class Blueprint(Record, kw_only=True):
    """Servers on AWS, with their networks, firewalls and roles."""

    refused: ClassVar = {
        **dict.fromkeys(_OTHER_KINDS.split(), "Write these in a .tf file beside the rendered one; they export too."),
        "conditions": "Raw CloudFormation could not be applied directly. Remove the field.",
    }

    version: Annotated[int, Meta(ge=1, le=VERSION)] = VERSION
    appname: Annotated[
        str, _fixed('an ASCII letter, then up to 63 letters, digits, "-" or "_"', "[A-Za-z][A-Za-z0-9_-]{0,63}")
    ]
    admins: Annotated[list[Admin], Meta(min_length=1)]
    region: Annotated[str, _open("a region such as us-east-1", "[a-z]{2,}(?:-[a-z]+)+-[0-9]+")] | None = None
    scrub_mu_isms: bool = False
    ssh_key_name: Word | bool | None = None
    ssh_public_key: PublicKey | None = None
    bootstrap_secret: Secret | None = None
    parameters: list[Parameter] = field(default_factory=list)
    vpcs: list[Vpc] = field(default_factory=list)
    firewall_rules: list[Firewall] = field(default_factory=list)
    servers: list[Server] = field(default_factory=list)
