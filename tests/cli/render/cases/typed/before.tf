resource "tls_private_key" "k" { algorithm = "ED25519" }
resource "tls_cert_request" "r" {
  private_key_pem = tls_private_key.k.private_key_pem
  dns_names       = ["a", "b", "c", "d", "e", "f", "g"]
  uris            = ["one", "x"]
  subject { common_name = "x" }
}
resource "tls_cert_request" "secret" {
  private_key_pem = tls_private_key.k.private_key_pem
  subject { common_name = "x" }
}
resource "null_resource" "map" {
  triggers = { same = "a", longer_key = "b", gone = "c", json = jsonencode({ a = 1 }), text = "a\nb" }
}
resource "null_resource" "unknown" { triggers = { a = "a" } }
resource "null_resource" "emptied" { triggers = { a = "a" } }
resource "null_resource" "hidden" { triggers = { a = sensitive("hunter2"), b = "b" } }
resource "random_id" "prefix" {
  byte_length = 1
  prefix      = "a"
}
resource "local_file" "json" {
  filename = "json"
  content  = jsonencode({ a = 1, b = [] })
}
resource "local_file" "spaces" {
  filename = "spaces"
  content  = "{\"a\":1}"
}
resource "local_file" "text" {
  filename = "text"
  content  = "  one\ntwo\n\nthree\n"
}
resource "local_file" "empty_json" {
  filename = "empty_json"
  content  = "{}"
}
resource "terraform_data" "nulls" {
  input = { a = null, b = [1], c = "a\nb", d = null, e = [null, 1], f = [[1, 2], [3]], g = 1.5, h = [sensitive(1), 2], i = null }
}
output "null" { value = "a" }
output "list" { value = [1, 2, 3, 4, 5] }
output "secret" {
  value     = "hunter2"
  sensitive = true
}
