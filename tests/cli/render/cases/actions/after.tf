resource "terraform_data" "r" {
  triggers_replace = { a = 1, b = 3 }
  lifecycle { create_before_destroy = true }
}
resource "terraform_data" "r2" { triggers_replace = "a\nc" }
resource "terraform_data" "c" { count = 1 }
resource "terraform_data" "f" { for_each = {} }
resource "terraform_data" "mm" { input = { a = 1 } }
resource "terraform_data" "mm2" { input = "b" }
moved {
  from = terraform_data.m
  to   = terraform_data.mm
}
moved {
  from = terraform_data.m2
  to   = terraform_data.mm2
}
removed {
  from = terraform_data.fg
  lifecycle { destroy = false }
}
resource "terraform_data" "fg2" {
  triggers_replace = "a"
}
resource "terraform_data" "t" {}
resource "terraform_data" "k" { for_each = {} }
resource "terraform_data" "trig" {
  lifecycle { replace_triggered_by = [terraform_data.r] }
}
resource "local_file" "f" {
  filename = "x.txt"
  content  = "a"
}
resource "tls_cert_request" "r" {
  private_key_pem = tls_private_key.k.private_key_pem
  subject {
    common_name = "z"
    country     = "y"
  }
}
resource "tls_private_key" "k" { algorithm = "ED25519" }
import {
  to = terraform_data.i
  id = "abc"
}
resource "terraform_data" "i" {}
import {
  to = terraform_data.i2
  id = "abc"
}
resource "terraform_data" "i2" { input = 1 }
import {
  to = terraform_data.i3
  id = "abc"
}
resource "terraform_data" "i3" { triggers_replace = 1 }
output "a" { value = { a = 1, b = 3 } }
output "longunchanged" { value = "a" }
output "f" { value = local_file.f.id }
