"""Edges that take more than one attribute to find: aliases, included policies, listeners and single addresses."""

import json

import pytest

from tests.maps.folder import edges, json_plan, parents, resource, state


def test_an_alias_stands_for_its_function(folder):
    written = folder.map_text("""
        resource "aws_sqs_queue" "x" {}
        resource "aws_lambda_function" "x" {}
        resource "aws_lambda_alias" "x" { function_name = aws_lambda_function.x.function_name }
        resource "aws_lambda_event_source_mapping" "x" {
          event_source_arn = aws_sqs_queue.x.arn
          function_name    = aws_lambda_alias.x.arn
        }
    """)
    stored = state(
        resource("aws_sqs_queue.x", arn="queue"),
        resource("aws_lambda_function.x", function_name="f"),
        resource("aws_lambda_alias.x", function_name="f", arn="live"),
        resource("aws_lambda_event_source_mapping.x", event_source_arn="queue", function_name="live"),
    )
    for map_ in (written, folder.map(stored), folder.map(folder.prune(stored))):
        assert edges(map_) == {("aws_sqs_queue.x", "aws_lambda_function.x"): "events"}


def test_access_through_a_group_an_included_document_and_an_acl(folder):
    map_ = folder.map_text("""
        resource "aws_s3_bucket" "x" {}
        resource "aws_s3_bucket" "private" { acl = "private" }
        resource "aws_s3_bucket_acl" "x" {
          bucket = aws_s3_bucket.x.id
          acl    = "public-read"
        }
        resource "aws_iam_user" "x" {}
        resource "aws_iam_group" "x" {}
        resource "aws_iam_group_membership" "x" {
          users = [aws_iam_user.x.name]
          group = aws_iam_group.x.name
        }
        data "aws_iam_policy_document" "part" {
          statement {
            actions   = ["s3:PutObject"]
            resources = ["${aws_s3_bucket.x.arn}/*"]
          }
        }
        data "aws_iam_policy_document" "all" { source_policy_documents = [data.aws_iam_policy_document.part.json] }
        resource "aws_iam_group_policy" "x" {
          group  = aws_iam_group.x.name
          policy = data.aws_iam_policy_document.all.json
        }
    """)
    bucket = "aws_s3_bucket.x"
    assert edges(map_, "access") == {("aws_iam_user.x", bucket): "write", ("internet", bucket): "public-read"}


def test_a_new_listener_on_an_unguarded_balancer_is_new_exposure(folder):
    balancer = {"arn": "lb", "load_balancer_type": "network"}
    https, ssh = ({"load_balancer_arn": "lb", "protocol": "TCP", "port": port} for port in (443, 22))
    plan = json_plan(
        ("aws_lb.x", "no-op", balancer, balancer),
        ("aws_lb_listener.https", "no-op", https, https),
        ("aws_lb_listener.ssh", "create", None, ssh),
    )
    assert [(edge.label, edge.new_exposure) for edge in folder.map(plan).edges] == [("tcp/22, 443", True)]


def test_one_machines_address_is_that_machine_not_its_subnet(folder):
    written = folder.map_text("""
        resource "aws_instance" "a" {}
        resource "aws_instance" "b" { vpc_security_group_ids = [aws_security_group.b.id] }
        resource "aws_security_group" "b" {
          ingress {
            protocol    = "-1"
            cidr_blocks = ["${aws_instance.a.private_ip}/32"]
          }
        }
    """)
    stored = state(
        resource("aws_subnet.x", id="subnet", cidr_block="10.0.0.0/24"),
        resource("aws_instance.a", subnet_id="subnet", private_ip="10.0.0.4"),
        resource("aws_instance.b", subnet_id="subnet", private_ip="10.0.0.5", vpc_security_group_ids=["sg-1"]),
        resource("aws_security_group.b", id="sg-1", ingress=[{"protocol": "-1", "cidr_blocks": ["10.0.0.4/32"]}]),
    )
    for map_ in (written, folder.map(stored), folder.map(folder.prune(stored))):
        assert edges(map_) == {("aws_instance.a", "aws_instance.b"): "all"}


def test_a_clusters_instance_sits_beside_it(folder):
    map_ = folder.map_text("""
        resource "aws_subnet" "x" {}
        resource "aws_db_subnet_group" "x" { subnet_ids = [aws_subnet.x.id] }
        resource "aws_rds_cluster" "x" { db_subnet_group_name = aws_db_subnet_group.x.name }
        resource "aws_rds_cluster_instance" "x" { cluster_identifier = aws_rds_cluster.x.id }
    """)
    assert parents(map_)["aws_rds_cluster_instance.x"] == "aws_subnet.x"


def test_googles_firewall_policies_default_egress_and_authorized_networks(folder):
    map_ = folder.map_text("""
        resource "google_compute_network" "x" {}
        resource "google_compute_instance" "x" {
          network_interface { network = google_compute_network.x.id }
        }
        resource "google_compute_firewall" "out" {
          network   = google_compute_network.x.id
          direction = "EGRESS"
          allow { protocol = "icmp" }
        }
        resource "google_compute_network_firewall_policy" "x" {}
        resource "google_compute_network_firewall_policy_association" "x" {
          firewall_policy   = google_compute_network_firewall_policy.x.id
          attachment_target = google_compute_network.x.id
        }
        resource "google_compute_network_firewall_policy_rule" "x" {
          for_each        = { 1 = ["deny", 22], 2 = ["allow", 22], 3 = ["allow", 80] }
          firewall_policy = google_compute_network_firewall_policy.x.name
          direction       = "INGRESS"
          priority        = each.key
          action          = each.value[0]
          match {
            src_ip_ranges = ["::/0"]
            layer4_configs {
              ip_protocol = "tcp"
              ports       = [each.value[1]]
            }
          }
        }
        resource "google_sql_database_instance" "x" {
          settings {
            ip_configuration {
              authorized_networks { value = "0.0.0.0/0" }
            }
          }
        }
    """)
    assert edges(map_) == {
        ("google_compute_instance.x", "internet"): "icmp",
        ("internet", "google_compute_instance.x"): "tcp/80",
        ("internet", "google_sql_database_instance.x"): "SQL",
    }


def test_googles_whole_iam_policies(folder):
    written = folder.map_text("""
        resource "google_storage_bucket" "x" {}
        data "google_iam_policy" "x" {
          binding {
            role    = "roles/viewer"
            members = ["allUsers"]
          }
        }
        resource "google_storage_bucket_iam_policy" "x" {
          bucket      = google_storage_bucket.x.name
          policy_data = data.google_iam_policy.x.policy_data
        }
    """)
    policy = json.dumps({"bindings": [{"role": "roles/viewer", "members": ["allUsers", "user:hush@example.com"]}]})
    stored = state(
        resource("google_storage_bucket.x", name="b"),
        resource("google_storage_bucket_iam_policy.x", bucket="b/b", policy_data=policy),
    )
    assert b"hush" not in folder.prune(stored)
    for map_ in (written, folder.map(stored), folder.map(folder.prune(stored))):
        assert edges(map_, "access") == {("internet", "google_storage_bucket.x"): "viewer"}


@pytest.mark.parametrize(
    ("second", "around_network", "around_subnet"),
    [
        ("us-east1", "region:us-east1", "google_compute_network.x"),
        ("us-west1", None, "region:us-east1@google_compute_network.x"),
    ],
)
def test_a_global_network_is_in_its_one_region_or_holds_several(folder, second, around_network, around_subnet):
    stored = state(
        resource("google_compute_network.x", id="net"),
        resource("google_compute_subnetwork.a", network="net", region="us-east1"),
        resource("google_compute_subnetwork.b", network="net", region=second),
    )
    found = parents(folder.map(stored))
    assert (found["google_compute_network.x"], found["google_compute_subnetwork.a"]) == (around_network, around_subnet)
    assert parents(folder.map(folder.prune(stored))) == found


def test_an_unlisted_google_type_is_drawn_unless_it_is_a_setting(folder):
    map_ = folder.map(state(resource("google_tpu_v2_vm.x"), resource("google_project_service.x")))
    assert list(parents(map_)) == ["google_tpu_v2_vm.x"] and "google_project_service" in map_.notes[0]


def test_an_azure_rule_for_one_address_spares_the_rest_of_the_subnet(folder):
    def rule(access, priority, source, destination, port):
        ends = {"source_address_prefix": source, "destination_address_prefix": destination}
        return {"access": access, "priority": priority, "protocol": "Tcp", "destination_port_range": port, **ends}

    def machine(name, address):
        settings = [{"subnet_id": "subnet", "private_ip_address": address}]
        yield resource(f"azurerm_network_interface.{name}", id=name, ip_configuration=settings)
        yield resource(f"azurerm_linux_virtual_machine.{name}", network_interface_ids=[name])

    rules = [
        rule("Allow", 100, "*", "10.0.0.5", "443"),
        rule("Deny", 200, "Internet", "*", "22"),
        rule("Allow", 300, "0.0.0.0/0", "*", "22"),
    ]
    stored = state(
        resource("azurerm_subnet.x", id="subnet", address_prefixes=["10.0.0.0/24"]),
        resource("azurerm_network_security_group.x", id="nsg", security_rule=rules),
        resource(
            "azurerm_subnet_network_security_group_association.x", subnet_id="subnet", network_security_group_id="nsg"
        ),
        *machine("a", "10.0.0.4"),
        *machine("b", "10.0.0.5"),
    )
    for map_ in (folder.map(stored), folder.map(folder.prune(stored))):
        assert edges(map_) == {("internet", "azurerm_linux_virtual_machine.b"): "tcp/443"}


def test_azures_front_door_vaults_and_containers(folder):
    map_ = folder.map_text("""
        resource "azurerm_linux_web_app" "x" {
          identity { type = "SystemAssigned" }
        }
        resource "azurerm_cdn_frontdoor_profile" "x" {}
        resource "azurerm_cdn_frontdoor_endpoint" "x" { cdn_frontdoor_profile_id = azurerm_cdn_frontdoor_profile.x.id }
        resource "azurerm_cdn_frontdoor_origin_group" "x" {
          cdn_frontdoor_profile_id = azurerm_cdn_frontdoor_profile.x.id
        }
        resource "azurerm_cdn_frontdoor_origin" "x" {
          cdn_frontdoor_origin_group_id = azurerm_cdn_frontdoor_origin_group.x.id
          host_name                     = azurerm_linux_web_app.x.default_hostname
        }
        resource "azurerm_key_vault" "x" {
          access_policy {
            object_id          = azurerm_linux_web_app.x.identity[0].principal_id
            secret_permissions = ["Get"]
          }
        }
        resource "azurerm_storage_container" "x" { container_access_type = "blob" }
    """)
    door, app = "azurerm_cdn_frontdoor_profile.x", "azurerm_linux_web_app.x"
    assert edges(map_) == {("internet", door): "tcp/443", (door, app): "origin", ("internet", app): "tcp/443"}
    assert edges(map_, "access") == {
        (app, "azurerm_key_vault.x"): "Get",
        ("internet", "azurerm_storage_container.x"): "blob",
    }


@pytest.mark.parametrize(
    ("first", "last", "source"), [("1.0.0.0", "223.255.255.255", "internet"), ("93.184.1.1", "93.184.1.9", "external")]
)
def test_a_span_of_addresses_means_the_same_when_pruned(folder, first, last, source):
    stored = state(
        resource("azurerm_mssql_server.x", id="sql"),
        resource("azurerm_mssql_firewall_rule.x", server_id="sql", start_ip_address=first, end_ip_address=last),
    )
    assert b"93.184" not in folder.prune(stored)
    for map_ in (folder.map(stored), folder.map(folder.prune(stored))):
        assert edges(map_) == {(source, "azurerm_mssql_server.x"): "tcp/1433"}
