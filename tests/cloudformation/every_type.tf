# What the resources of every_type.yaml refer to.
variable "password" { sensitive = true }
variable "subnets" { type = list(string) }
variable "public_key" {}
variable "certificate" {}
locals {
  read = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Principal = "*", Action = "s3:GetObject", Resource = "${aws_s3_bucket.x.arn}/*" }] })
}
data "aws_iam_policy_document" "send" {
  statement {
    actions   = ["sqs:SendMessage"]
    resources = [aws_sqs_queue.x.arn]
  }
}
