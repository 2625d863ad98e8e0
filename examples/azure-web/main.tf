# A web stack on Azure, to draw with `landform map`: a balanced scale set and a database, peered with a hub.

variable "public_key" {
  type = string
}

provider "azurerm" {
  features {}
}

resource "azurerm_resource_group" "shop" {
  name     = "shop"
  location = "West Europe"
}

locals {
  group    = azurerm_resource_group.shop.name
  location = azurerm_resource_group.shop.location
  networks = { shop = "10.1.0.0/16", hub = "10.0.0.0/16" }
}

resource "azurerm_virtual_network" "shop" {
  name                = "shop"
  resource_group_name = local.group
  location            = local.location
  address_space       = [local.networks.shop]
}

resource "azurerm_virtual_network" "hub" {
  name                = "hub"
  resource_group_name = local.group
  location            = local.location
  address_space       = [local.networks.hub]
}

resource "azurerm_virtual_network_peering" "to_hub" {
  name                      = "to-hub"
  resource_group_name       = local.group
  virtual_network_name      = azurerm_virtual_network.shop.name
  remote_virtual_network_id = azurerm_virtual_network.hub.id
}

resource "azurerm_subnet" "web" {
  name                 = "web"
  resource_group_name  = local.group
  virtual_network_name = azurerm_virtual_network.shop.name
  address_prefixes     = [cidrsubnet(local.networks.shop, 8, 1)]
}

resource "azurerm_subnet" "data" {
  name                 = "data"
  resource_group_name  = local.group
  virtual_network_name = azurerm_virtual_network.shop.name
  address_prefixes     = [cidrsubnet(local.networks.shop, 8, 2)]
}

resource "azurerm_subnet" "firewall" {
  name                 = "AzureFirewallSubnet"
  resource_group_name  = local.group
  virtual_network_name = azurerm_virtual_network.hub.name
  address_prefixes     = [cidrsubnet(local.networks.hub, 8, 0)]
}

resource "azurerm_firewall" "hub" {
  name                = "hub"
  resource_group_name = local.group
  location            = local.location
  sku_name            = "AZFW_VNet"
  sku_tier            = "Standard"

  ip_configuration {
    name      = "main"
    subnet_id = azurerm_subnet.firewall.id
  }
}

resource "azurerm_public_ip" "shop" {
  name                = "shop"
  resource_group_name = local.group
  location            = local.location
  allocation_method   = "Static"
}

resource "azurerm_lb" "web" {
  name                = "web"
  resource_group_name = local.group
  location            = local.location

  frontend_ip_configuration {
    name                 = "public"
    public_ip_address_id = azurerm_public_ip.shop.id
  }
}

resource "azurerm_lb_backend_address_pool" "web" {
  name            = "web"
  loadbalancer_id = azurerm_lb.web.id
}

resource "azurerm_lb_rule" "https" {
  name                           = "https"
  loadbalancer_id                = azurerm_lb.web.id
  frontend_ip_configuration_name = "public"
  backend_address_pool_ids       = [azurerm_lb_backend_address_pool.web.id]
  protocol                       = "Tcp"
  frontend_port                  = 443
  backend_port                   = 443
}

resource "azurerm_linux_virtual_machine_scale_set" "web" {
  name                = "web"
  resource_group_name = local.group
  location            = local.location
  sku                 = "Standard_B2s"
  instances           = 3
  admin_username      = "shop"

  admin_ssh_key {
    username   = "shop"
    public_key = var.public_key
  }
  source_image_reference {
    publisher = "Debian"
    offer     = "debian-12"
    sku       = "12"
    version   = "latest"
  }
  os_disk {
    caching              = "ReadWrite"
    storage_account_type = "Standard_LRS"
  }
  identity {
    type = "SystemAssigned"
  }
  network_interface {
    name    = "main"
    primary = true

    ip_configuration {
      name                                   = "main"
      subnet_id                              = azurerm_subnet.web.id
      load_balancer_backend_address_pool_ids = [azurerm_lb_backend_address_pool.web.id]
    }
  }
}

resource "azurerm_postgresql_flexible_server" "orders" {
  name                = "shop-orders"
  resource_group_name = local.group
  location            = local.location
  delegated_subnet_id = azurerm_subnet.data.id
}

resource "azurerm_network_security_group" "tier" {
  for_each = {
    web  = { from = "Internet", port = "443" }
    data = { from = azurerm_subnet.web.address_prefixes[0], port = "5432" }
  }

  name                = each.key
  resource_group_name = local.group
  location            = local.location

  security_rule {
    name                       = "allow"
    priority                   = 100
    direction                  = "Inbound"
    access                     = "Allow"
    protocol                   = "Tcp"
    source_address_prefix      = each.value.from
    source_port_range          = "*"
    destination_address_prefix = "*"
    destination_port_range     = each.value.port
  }
}

resource "azurerm_subnet_network_security_group_association" "tier" {
  for_each = { web = azurerm_subnet.web.id, data = azurerm_subnet.data.id }

  subnet_id                 = each.value
  network_security_group_id = azurerm_network_security_group.tier[each.key].id
}

resource "azurerm_storage_account" "uploads" {
  name                     = "shopuploads"
  resource_group_name      = local.group
  location                 = local.location
  account_tier             = "Standard"
  account_replication_type = "ZRS"
}

resource "azurerm_role_assignment" "uploads" {
  scope                = azurerm_storage_account.uploads.id
  role_definition_name = "Storage Blob Data Contributor"
  principal_id         = azurerm_linux_virtual_machine_scale_set.web.identity[0].principal_id
}
