# The types that neither example has.
variable "password" { sensitive = true }
variable "subnets" { type = list(string) }
locals {
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Principal = "*", Action = "s3:GetObject", Resource = "${aws_s3_bucket.a.arn}/*" }] })
}
data "aws_iam_policy_document" "a" {
  statement {
    actions   = ["sqs:SendMessage"]
    resources = [aws_sqs_queue.a.arn]
  }
}
resource "aws_iam_policy" "a" { policy = data.aws_iam_policy_document.a.json }
resource "aws_s3_bucket" "a" {
  lifecycle { prevent_destroy = true }
}
resource "aws_sqs_queue" "a" {}
resource "aws_sns_topic" "a" {}
resource "aws_cloudwatch_log_group" "a" { retention_in_days = 7 }
resource "aws_route53_zone" "a" { name = "example.com" }
resource "aws_launch_template" "a" { image_id = "ami-12c6146b" }
