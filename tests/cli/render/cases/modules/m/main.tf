terraform {
  required_providers {
    random = { source = "hashicorp/random" }
  }
}
variable "v" {}
resource "random_id" "i" { byte_length = var.v }
resource "null_resource" "i" {}
output "o" { value = random_id.i.hex }
