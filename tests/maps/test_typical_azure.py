"""Common Azure designs, each mapped from its configuration, its state and its pruned state."""

from tests.maps.folder import parents
from tests.maps.stack import assert_drawn

GROUP = "/subscriptions/hush/resourceGroups/hush"
NETWORK = f"{GROUP}/providers/Microsoft.Network/virtualNetworks/vnet"


def machine(stack, name, subnet, address):
    known = {"private_ip_address": address, "ip_configuration": [{"private_ip_address": address}]}
    stack.add(f"azurerm_network_interface.{name}", known, ip_configuration=[{"subnet_id": subnet}])
    stack.add(
        f"azurerm_linux_virtual_machine.{name}", network_interface_ids=[f"${{azurerm_network_interface.{name}.id}}"]
    )


def test_subnets_that_are_blocks_of_their_network(stack):
    stack.add("azurerm_network_security_group.x", security_rule=[{"source_address_prefix": "*", "protocol": "Icmp"}])
    subnets = [{"name": "a", "security_group": "${azurerm_network_security_group.x.id}"}, {"name": "b"}]
    ids = {"id": NETWORK, "subnet": [{"id": f"{NETWORK}/subnets/{name}"} for name in "ab"]}
    stack.add("azurerm_virtual_network.vnet", ids, subnet=subnets)
    for name in "ab":
        machine(stack, name, f"${{azurerm_virtual_network.vnet.id}}/subnets/{name}", f"10.0.0.{ord(name)}")
    assert_drawn(stack, "internet > a: icmp (private)")
    for map_ in stack.maps().values():
        assert parents(map_)["azurerm_linux_virtual_machine.b"] == "azurerm_virtual_network.vnet"


def test_azure_firewall_with_a_policy_and_with_classic_rules(stack):
    stack.add("azurerm_subnet.app", address_prefixes=["10.1.0.0/24"])
    stack.add("azurerm_subnet.data", address_prefixes=["10.2.0.0/24"])
    machine(stack, "vm", "${azurerm_subnet.app.id}", "10.1.0.4")
    stack.add("azurerm_ip_group.x", cidrs=["10.1.0.0/24"])
    stack.add("azurerm_firewall_policy.x")
    stack.add("azurerm_firewall.wall", firewall_policy_id="${azurerm_firewall_policy.x.id}")
    inner = {"source_ip_groups": ["${azurerm_ip_group.x.id}"], "destination_addresses": ["10.2.0.0/24"]}
    translation = {
        "protocols": ["TCP"],
        "source_addresses": ["*"],
        "destination_ports": ["2222"],
        "translated_address": "${azurerm_network_interface.vm.private_ip_address}",
        "translated_port": 22,
    }
    web = {"source_addresses": ["*"], "destination_fqdns": ["hush.com"], "protocols": [{"type": "Https", "port": 443}]}
    stack.add(
        "azurerm_firewall_policy_rule_collection_group.x",
        firewall_policy_id="${azurerm_firewall_policy.x.id}",
        network_rule_collection=[
            {"action": action, "rule": [{**inner, "protocols": ["TCP", "UDP"], "destination_ports": [port]}]}
            for action, port in (("Allow", "53"), ("Deny", "23"))
        ],
        nat_rule_collection=[{"action": "Dnat", "rule": [translation]}],
        application_rule_collection=[{"action": "Allow", "rule": [web]}],
    )
    stack.add("azurerm_firewall.old", name="hush")
    time = {"source_addresses": ["10.2.0.0/24"], "destination_addresses": ["*"], "destination_ports": ["123"]}
    stack.add(
        "azurerm_firewall_network_rule_collection.x",
        azure_firewall_name="${azurerm_firewall.old.name}",
        action="Allow",
        rule=[{**time, "protocols": ["UDP"]}],
    )
    assert_drawn(
        stack,
        "app > data: tcp/53, udp/53",
        "internet > wall: tcp/2222",
        "wall > vm: tcp/22",
        "wall > external: tcp/443",
        "data > internet: udp/123",
    )


def test_services_with_public_names_and_their_restrictions(stack):
    stack.add("azurerm_subnet.gateway")

    def app(name, public=True, rest="Allow", *rules):
        config = {"ip_restriction_default_action": rest, "ip_restriction": list(rules)}
        settings = {"public_network_access_enabled": public, "app_settings": {"KEY": "hush"}}
        stack.add(f"azurerm_linux_web_app.{name}", site_config=[config], **settings)

    app("open")
    app("closed", False)
    app("denied", True, "Allow", {"action": "Deny", "ip_address": "0.0.0.0/0", "priority": 500})
    office = {"ip_address": "93.184.0.1/32,93.184.0.2/32"}
    app("guarded", True, "Deny", {"virtual_network_subnet_id": "${azurerm_subnet.gateway.id}"}, office)
    stack.add("azurerm_container_app_environment.x", internal_load_balancer_enabled=True)
    environment = "${azurerm_container_app_environment.x.id}"
    stack.add(
        "azurerm_container_app.inner", container_app_environment_id=environment, ingress=[{"external_enabled": True}]
    )
    stack.add("azurerm_redis_cache.cache", name="hush")
    stack.add("azurerm_redis_firewall_rule.x", redis_cache_name="hush", start_ip="0.0.0.0", end_ip="255.255.255.255")
    assert_drawn(
        stack,
        "internet > open: tcp/443",
        "gateway > guarded: tcp/443",
        "external > guarded: tcp/443",
        "internet > inner: tcp/443 (private)",
        "internet > cache: tcp/6380",
    )


def test_roles_of_a_kubelet_on_a_registry_and_on_a_resource_group(stack):
    stack.add("azurerm_resource_group.x", {"id": GROUP}, name="hush")
    stack.add(
        "azurerm_kubernetes_cluster.aks", {"kubelet_identity": [{"object_id": "hush-id"}]}, private_cluster_enabled=True
    )
    stack.add("azurerm_container_registry.images")
    stack.add("azurerm_storage_account.inside", resource_group_name="${azurerm_resource_group.x.name}")
    stack.add("azurerm_storage_account.outside", resource_group_name="hush2")
    for name, scope, role in (
        ("pull", "${azurerm_container_registry.images.id}", "AcrPull"),
        ("read", "${azurerm_resource_group.x.id}", "Storage Blob Data Reader"),
        ("other", "${azurerm_resource_group.x.id}/providers/Microsoft.Storage/storageAccounts/z", "Storage Owner"),
    ):
        kubelet = "${azurerm_kubernetes_cluster.aks.kubelet_identity[0].object_id}"
        stack.add(f"azurerm_role_assignment.{name}", scope=scope, role_definition_name=role, principal_id=kubelet)
    assert_drawn(stack, "aks > images: AcrPull", "aks > inside: Storage Blob Data Reader")
