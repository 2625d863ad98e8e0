import json

import pytest

from tests.maps.folder import edges, json_plan, node, parents, resource, state

TWO_SERVERS = """
resource "aws_security_group" "a" {}
resource "aws_security_group" "b" {}
resource "aws_instance" "a" { vpc_security_group_ids = [aws_security_group.a.id] }
resource "aws_instance" "b" { vpc_security_group_ids = [aws_security_group.b.id] }
"""
A, B = "aws_instance.a", "aws_instance.b"


def rule(type_, *lines, protocol="protocol"):
    body = "\n".join([*lines, f'{protocol} = "tcp"', "from_port = 443", "to_port = 443"])
    return f'resource "{type_}" "r" {{\nsecurity_group_id = aws_security_group.a.id\n{body}\n}}'


def vpc_rule(direction, line):
    return rule(f"aws_vpc_security_group_{direction}_rule", line, protocol="ip_protocol")


def old_rule(direction, line):
    return rule("aws_security_group_rule", f'type = "{direction}"', line)


@pytest.mark.parametrize(
    ("text", "pair"),
    [
        (old_rule("ingress", "source_security_group_id = aws_security_group.b.id"), (B, A)),
        (old_rule("egress", "source_security_group_id = aws_security_group.b.id"), (A, B)),
        (old_rule("ingress", 'ipv6_cidr_blocks = ["::/0"]'), ("internet", A)),
        (old_rule("ingress", 'cidr_blocks = ["0.0.0.0/1", "128.0.0.0/1"]'), ("internet", A)),
        (old_rule("ingress", 'cidr_blocks = ["203.0.113.7/32"]'), ("external", A)),
        (vpc_rule("ingress", "referenced_security_group_id = aws_security_group.b.id"), (B, A)),
        (vpc_rule("egress", "referenced_security_group_id = aws_security_group.b.id"), (A, B)),
        (vpc_rule("ingress", 'cidr_ipv6 = "::/0"'), ("internet", A)),
        (vpc_rule("egress", 'cidr_ipv4 = "0.0.0.0/0"'), (A, "internet")),
    ],
)
def test_each_form_of_rule_follows_traffic(folder, text, pair):
    assert edges(folder.map_text(TWO_SERVERS + text)) == {pair: "tcp/443"}


def test_an_unknown_range_is_reported_not_guessed(folder):
    map_ = folder.map_text(TWO_SERVERS + 'variable "x" {}\n' + vpc_rule("ingress", "cidr_ipv4 = var.x"))
    assert edges(map_) == {} and any("1 rule whose other end" in note for note in map_.notes)


def test_connectors_can_be_drawn_and_the_outside_left_out(folder):
    text = TWO_SERVERS + vpc_rule("ingress", 'cidr_ipv4 = "0.0.0.0/0"')
    rule_, group = "aws_vpc_security_group_ingress_rule.r", "aws_security_group.a"
    assert set(edges(folder.map_text(text, connections=False))) == {("internet", rule_), (rule_, group), (group, A)}
    bare = folder.map(external_nodes=False, clean=True)
    assert bare.nodes == [] and "-external-nodes" in str(bare.notes) and "-clean=false" in str(bare.notes)
    assert (rule_, group) in edges(folder.map(raw=True), "dependency")


def test_listeners_lead_to_a_scaling_group_through_its_template(folder):
    map_ = folder.map_text("""
        resource "aws_lb" "x" { load_balancer_type = "network" }
        resource "aws_lb_target_group" "x" {
          protocol = "TCP"
          port     = 8443
        }
        resource "aws_lb_listener" "x" {
          load_balancer_arn = aws_lb.x.arn
          port              = 443
          default_action { target_group_arn = aws_lb_target_group.x.arn }
        }
        resource "aws_launch_template" "x" {}
        resource "aws_autoscaling_group" "x" {
          target_group_arns = [aws_lb_target_group.x.arn]
          launch_template { id = aws_launch_template.x.id }
        }
    """)
    assert edges(map_) == {("internet", "aws_lb.x"): "tcp/443", ("aws_lb.x", "aws_autoscaling_group.x"): "tcp/8443"}
    assert "aws_launch_template.x" not in parents(map_)


def test_event_sources_and_grants(folder):
    map_ = folder.map_text("""
        resource "aws_sqs_queue" "x" {}
        resource "aws_s3_bucket" "x" {}
        resource "aws_dynamodb_table" "x" {}
        resource "aws_iam_role" "x" {}
        resource "aws_lambda_function" "x" { role = aws_iam_role.x.arn }
        resource "aws_lambda_event_source_mapping" "x" {
          event_source_arn = aws_sqs_queue.x.arn
          function_name    = aws_lambda_function.x.arn
        }
        resource "aws_iam_role_policy" "x" {
          role = aws_iam_role.x.id
          policy = jsonencode({ Statement = [
            { Effect = "Allow", Action = "s3:GetObject", Resource = "${aws_s3_bucket.x.arn}/*" },
            { Effect = "Deny", Action = "sqs:*", Resource = aws_sqs_queue.x.arn },
          ] })
        }
        data "aws_iam_policy_document" "x" {
          statement {
            actions   = ["dynamodb:PutItem", "dynamodb:Query"]
            resources = [aws_dynamodb_table.x.arn]
          }
        }
        resource "aws_iam_policy" "x" { policy = data.aws_iam_policy_document.x.json }
        resource "aws_iam_role_policy_attachment" "x" {
          role       = aws_iam_role.x.name
          policy_arn = aws_iam_policy.x.arn
        }
        resource "aws_s3_bucket_policy" "x" {
          bucket = aws_s3_bucket.x.id
          policy = jsonencode({ Statement = [{ Effect = "Allow", Action = "s3:GetObject", Principal = "*" }] })
        }
    """)
    assert edges(map_) == {("aws_sqs_queue.x", "aws_lambda_function.x"): "events"}
    assert edges(map_, "access") == {
        ("aws_lambda_function.x", "aws_s3_bucket.x"): "read",
        ("aws_lambda_function.x", "aws_dynamodb_table.x"): "read, write",
        ("internet", "aws_s3_bucket.x"): "read",
    }


def test_values_win_over_dependencies_and_indirect_dependencies_are_no_edges(folder):
    open_rule = {"protocol": "tcp", "from_port": 22, "to_port": 22, "cidr_blocks": ["0.0.0.0/0"]}
    map_ = folder.map(
        state(
            resource("aws_security_group.open", ingress=[open_rule]),
            resource("aws_instance.member", ["aws_security_group.open"]),
            resource("aws_instance.not", ["aws_security_group.open"], vpc_security_group_ids=[]),
            resource("aws_ebs_volume.x", ["aws_instance.member", "aws_security_group.open"]),
            resource("aws_kms_key.x", ["aws_ebs_volume.x", "aws_instance.member", "aws_security_group.open"]),
        )
    )
    assert edges(map_) == {("internet", "aws_instance.member"): "tcp/22"}
    assert set(edges(map_, "dependency")) == {
        ("aws_ebs_volume.x", "aws_instance.member"),
        ("aws_kms_key.x", "aws_ebs_volume.x"),
    }


def test_a_rule_among_very_many_members_is_drawn_once(folder):
    group = resource("aws_security_group.all", id="sg-1", ingress=[{"protocol": "-1", "self": True}])
    servers = [resource(f"aws_instance.s{n}", vpc_security_group_ids=["sg-1"]) for n in range(100)]
    map_ = folder.map(state(group, *servers))
    assert len(map_.edges) == 200 and node(map_, "aws_security_group.all").role == "connector"


def ports(low, high, **more):
    return {"protocol": "tcp", "from_port": low, "to_port": high, "cidr_blocks": ["0.0.0.0/0"], **more}


SERVER = {"id": "i-1", "vpc_security_group_ids": ["sg-1"]}


@pytest.mark.parametrize(
    ("after", "change", "exposed"),
    [
        ([ports(80, 90)], None, False),
        ([ports(80, 80)], "changed", False),
        ([ports(80, 91)], "changed", True),
        ([ports(80, 90, ipv6_cidr_blocks=["::/0"])], "changed", True),
        ([], "destroyed", False),
    ],
)
def test_a_plan_marks_new_exposure_only(folder, after, change, exposed):
    group = (
        "aws_security_group.x",
        "update",
        {"id": "sg-1", "ingress": [ports(80, 90)]},
        {"id": "sg-1", "ingress": after},
    )
    [edge] = folder.map(json_plan(group, (A, "no-op", SERVER, SERVER))).edges
    assert (edge.change, edge.new_exposure) == (change, exposed)


def test_a_destroyed_rule_closes_its_edge_though_the_group_still_lists_it(folder):
    group = {"id": "sg-1", "ingress": [ports(22, 22)]}
    map_ = folder.map(
        json_plan(
            ("aws_security_group.x", "no-op", group, group),
            ("aws_security_group_rule.x", "delete", ports(22, 22, type="ingress", security_group_id="sg-1"), None),
            (A, "delete create", SERVER, SERVER),
            ("aws_s3_bucket.old", "delete", {}, None),
            ("aws_s3_bucket.new", "create", None, {}),
            ("aws_s3_bucket.kept", "update", {}, {}),
        )
    )
    assert [edge.change for edge in map_.edges] == ["destroyed"]
    found = {each.label: each.change for each in map_.nodes}
    assert found == {"a": "replaced", "old": "destroyed", "new": "created", "kept": "changed", "Internet": None}


def test_a_destroyed_policy_ends_its_access_though_the_role_still_lists_it(folder):
    policy = {"name": "p", "policy": json.dumps({"Statement": {"Action": "sqs:*", "Resource": "arn:queue"}})}
    kept = {
        "aws_iam_role.x": {"name": "r", "arn": "arn:role", "inline_policy": [policy]},
        "aws_lambda_function.x": {"role": "arn:role"},
        "aws_sqs_queue.x": {"arn": "arn:queue"},
    }
    unchanged = [(address, "no-op", values, values) for address, values in kept.items()]
    map_ = folder.map(json_plan(*unchanged, ("aws_iam_role_policy.x", "delete", {"role": "r", **policy}, None)))
    assert [(edge.label, edge.change) for edge in map_.edges] == [("full access", "destroyed")]
