"""Common Google designs, each mapped from its configuration, its state and its pruned state."""

import pytest

from tests.maps.stack import assert_drawn

NETWORK = "${google_compute_network.vpc.id}"


def machines(stack):
    stack.add("google_compute_network.vpc", {"id": "projects/hush/global/networks/vpc"})
    for number, name in enumerate(("web", "db")):
        stack.add(f"google_tags_tag_value.{name}", {"id": f"tagValues/hush{number}"})
    interface = [{"network": NETWORK, "access_config": [{}]}]
    tags = {"tagKeys/hush": "${google_tags_tag_value.web.id}"}
    stack.add("google_compute_instance.web", network_interface=interface, params=[{"resource_manager_tags": tags}])
    stack.add("google_compute_instance.db", {"instance_id": "77", "self_link": "hush"}, network_interface=interface)
    stack.add(
        "google_tags_location_tag_binding.x",
        parent="//compute.googleapis.com/projects/1/zones/z/instances/${google_compute_instance.db.instance_id}",
        tag_value="${google_tags_tag_value.db.id}",
    )


def test_inline_rules_secure_tags_and_address_groups(stack):
    machines(stack)
    stack.add("google_network_security_address_group.x", items=["93.184.0.0/24"])

    def rule(port, target, **match):
        return {
            "action": "allow",
            "target_secure_tag": [{"name": f"${{google_tags_tag_value.{target}.id}}"}],
            "match": [{"layer4_config": [{"ip_protocol": "tcp", "ports": [port]}], **match}],
        }

    rules = [
        rule("443", "web", src_ip_ranges=["0.0.0.0/0"]),
        rule("5432", "db", src_secure_tag=[{"name": "${google_tags_tag_value.web.id}"}]),
        rule("22", "db", src_address_groups=["${google_network_security_address_group.x.id}"]),
        rule("80", "web", src_ip_ranges=["0.0.0.0/0"], src_region_codes=["FR"]),
    ]
    policy = "google_compute_network_firewall_policy_with_rules.x"
    stack.add(policy, rule=rules)
    stack.add(
        "google_compute_network_firewall_policy_association.x",
        firewall_policy=f"${{{policy}.id}}",
        attachment_target=NETWORK,
    )
    assert_drawn(
        stack, "internet > web: tcp/443", "web > db: tcp/5432", "external > db: tcp/22", "external > web: tcp/80"
    )


@pytest.mark.parametrize(("targets", "reached"), [([], "web db far"), ([NETWORK], "web db")])
def test_a_hierarchical_policy(stack, targets, reached):
    machines(stack)
    stack.add("google_compute_instance.far", network_interface=[{"network": "hush", "access_config": [{}]}])
    stack.add("google_compute_firewall_policy.x")
    policy = "${google_compute_firewall_policy.x.id}"
    stack.add("google_compute_firewall_policy_association.x", firewall_policy=policy, attachment_target="folders/hush")
    match = {"src_ip_ranges": ["0.0.0.0/0"], "layer4_configs": [{"ip_protocol": "icmp"}]}
    stack.add(
        "google_compute_firewall_policy_rule.x",
        firewall_policy=policy,
        action="allow",
        target_resources=targets,
        match=[match],
    )
    assert_drawn(stack, *(f"internet > {name}: icmp" for name in reached.split()))


def test_a_serverless_service_with_roles_on_its_project(stack):
    stack.add("google_service_account.x", {"email": "hush@example.com"})
    member = "serviceAccount:${google_service_account.x.email}"
    stack.add("google_sql_database_instance.db", {"connection_name": "hush:r:db"}, project="hush", root_password="hush")
    stack.add("google_sql_database_instance.elsewhere", project="hush2")
    stack.add("google_storage_bucket.some", project="hush")
    stack.add("google_project_iam_member.sql", project="hush", role="roles/cloudsql.client", member=member)
    condition = [{"expression": "hush"}]
    stack.add(
        "google_project_iam_member.some", project="hush", role="roles/storage.admin", member=member, condition=condition
    )
    stack.add("google_vpc_access_connector.connector")
    template = {
        "service_account": "${google_service_account.x.email}",
        "vpc_access": [{"connector": "${google_vpc_access_connector.connector.id}"}],
        "volumes": [{"cloud_sql_instance": [{"instances": ["${google_sql_database_instance.db.connection_name}"]}]}],
    }
    stack.add("google_cloud_run_v2_service.api", template=[template])
    readers = [
        {"role": "projects/hush/roles/reader", "user_by_email": email}
        for email in ("${google_service_account.x.email}", "hush@b.c")
    ]
    stack.add("google_bigquery_dataset.data", access=readers)
    stack.add("google_cloudfunctions2_function.hook", name="hush-hook")
    stack.add(
        "google_cloud_run_service_iam_member.x",
        service="${google_cloudfunctions2_function.hook.name}",
        role="roles/run.invoker",
        member="allUsers",
    )
    assert_drawn(
        stack,
        "api > db: cloudsql.client",
        "api > db: SQL",
        "api > connector: egress",
        "api > data: reader",
        "internet > hook: run.invoker",
    )
