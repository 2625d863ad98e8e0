resource "tls_private_key" "k" { algorithm = "ED25519" }
resource "terraform_data" "new" {}
resource "tls_cert_request" "r" {
  private_key_pem = tls_private_key.k.private_key_pem
  dns_names       = ["a", "c", "d", "x", "e", "f", "g"]
  uris            = ["two", terraform_data.new.id]
}
resource "tls_cert_request" "secret" {
  private_key_pem = tls_private_key.k.private_key_pem
  subject { common_name = sensitive("hunter2") }
}
resource "null_resource" "map" {
  triggers = { same = "a", longer_key = "c", new = null, json = jsonencode({ a = 2 }), text = "a\nc" }
}
resource "null_resource" "unknown" { triggers = terraform_data.new.id == "" ? { a = "b" } : {} }
resource "null_resource" "emptied" { triggers = {} }
resource "null_resource" "hidden" { triggers = { b = "b" } }
resource "random_id" "prefix" {
  byte_length = 1
  prefix      = terraform_data.new.id
}
resource "local_file" "json" {
  filename = "json"
  content  = jsonencode({ a = 2, b = {} })
}
resource "local_file" "spaces" {
  filename = "spaces"
  content  = "{\"a\": 1}"
}
resource "local_file" "text" {
  filename = "text"
  content  = "one\n\n\tthree\nfour"
}
resource "terraform_data" "nulls" {
  input = { a = [1], b = null, c = null, d = "a\nb", e = [1, null], f = [[1, 3], [3]], g = 1e21, h = [sensitive(3), 2], i = "[1]" }
}
output "null" { value = null }
output "list" { value = [1, 2, 3, 4, 6] }
output "secret" {
  value     = "hunter22"
  sensitive = true
}
