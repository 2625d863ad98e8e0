resource "terraform_data" "r" {
  triggers_replace = { a = 1, b = 2 }
  input            = ""
}
resource "terraform_data" "r2" { triggers_replace = "a\nb" }
resource "terraform_data" "d" { input = { a = [1], b = "", c = jsonencode({ a = 1 }), d = "a\nb", e = null, f = sensitive(1), g = {}, h = [], i = tomap({ a = 1 }) } }
resource "terraform_data" "c" { count = 2 }
resource "terraform_data" "f" { for_each = { a = 1 } }
resource "terraform_data" "m" { input = { a = 1 } }
resource "terraform_data" "m2" { input = "a" }
resource "terraform_data" "fg" { input = { a = 1 } }
resource "terraform_data" "fg2" { input = "a" }
resource "terraform_data" "t" {}
resource "terraform_data" "k" { count = 1 }
resource "terraform_data" "trig" {}
resource "local_file" "f" {
  filename = "x.txt"
  content  = "a"
}
resource "tls_cert_request" "r" {
  private_key_pem = tls_private_key.k.private_key_pem
  subject {
    common_name = "x"
    country     = "y"
  }
}
resource "tls_private_key" "k" { algorithm = "ED25519" }
output "a" { value = { a = 1, b = 2 } }
output "gone" { value = [1] }
output "longunchanged" { value = "a" }
output "f" { value = local_file.f.id }
