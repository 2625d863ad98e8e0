terraform {
  required_providers {
    random = { source = "hashicorp/random", version = ">= 3.0" }
  }
}
provider "random" { alias = "b" }
provider "tls" {
  proxy { from_env = false }
}
variable "a" {
  type        = list(object({ x = string, y = optional(number, 3) }))
  default     = [{ x = "a" }]
  description = "hi"
  validation {
    condition     = length(var.a) > 0
    error_message = "no"
  }
}
variable "s" {
  sensitive = true
  default   = "sec"
}
variable "e" {
  ephemeral = true
  default   = "eph"
}
variable "r" { type = number }
variable "n" {
  default  = null
  nullable = true
}
locals { l = { k = [1, 2] } }
resource "terraform_data" "a" {
  count            = 2
  input            = { a = var.a[0].x, s = var.s, l = local.l.k[0], p = path.module, i = count.index, n = null, e = [], z = {} }
  triggers_replace = [1 + 1, "x"]
  provisioner "local-exec" { command = "echo ${self.id}" }
  lifecycle {
    precondition {
      condition     = var.r > 0
      error_message = "x"
    }
  }
}
resource "terraform_data" "b" {
  for_each         = toset(["x"])
  input            = [terraform_data.a[0].output.a, each.key, module.m["q"].o, terraform.workspace, upper("a"), terraform_data.a[*].id]
  triggers_replace = upper("a")
  depends_on       = [random_password.p, module.m]
}
resource "random_password" "p" {
  length   = 10
  provider = random.b
  keepers  = null
}
resource "tls_private_key" "k" { algorithm = "ED25519" }
resource "tls_cert_request" "r" {
  private_key_pem = tls_private_key.k.private_key_pem
  subject { common_name = "x" }
}
data "tls_public_key" "k" { private_key_pem = tls_private_key.k.private_key_pem }
data "local_file" "f" { filename = "m/main.tf" }
module "m" {
  source     = "./m"
  for_each   = { q = 1 }
  v          = each.value
  providers  = { random = random.b }
  depends_on = [terraform_data.a]
}
output "o" {
  value       = terraform_data.b["x"].output
  description = "d"
  depends_on  = [module.m]
}
output "k" { value = { a = 1, b = terraform_data.a[0].id } }
output "c" { value = tolist([1.5]) }
output "n" { value = null }
output "s" {
  value     = var.s
  sensitive = true
}
check "c" {
  assert {
    condition     = var.r == 5
    error_message = "not five"
  }
}
