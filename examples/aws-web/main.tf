# A small web stack: a load balancer, servers in two zones, and a database.

terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.0" }
  }
}

provider "aws" {
  region = var.region
}

locals {
  zones = ["${var.region}a", "${var.region}b"]
}

output "url" {
  value = "http://${aws_lb.web.dns_name}"
}

output "database" {
  value = aws_db_instance.main.address
}
