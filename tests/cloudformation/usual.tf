# Common ways to write things that do not map one to one.
variable "domain" { type = string }
variable "subnets" { type = list(string) }
data "aws_availability_zones" "all" {}
data "aws_iam_policy" "read" { arn = "arn:aws:iam::aws:policy/ReadOnlyAccess" }

resource "aws_subnet" "many" {
  count             = 3
  vpc_id            = "vpc-12345678"
  cidr_block        = cidrsubnet("10.0.0.0/16", 8, count.index)
  availability_zone = element(data.aws_availability_zones.all.names, count.index)
}
resource "aws_nat_gateway" "x" {
  subnet_id         = "subnet-12345678"
  connectivity_type = "private"
}
resource "aws_route" "x" {
  route_table_id         = "rtb-12345678"
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_nat_gateway.x.id
}
resource "aws_security_group" "x" {
  egress {
    protocol    = -1
    from_port   = 0
    to_port     = 0
    cidr_blocks = ["0.0.0.0/0"]
  }
}
resource "aws_instance" "x" {
  ami             = "ami-12345678"
  instance_type   = "t3.micro"
  subnet_id       = "subnet-12345678"
  security_groups = [aws_security_group.x.id]
  user_data       = base64encode("echo ${aws_db_instance.x.address}")
  tags            = { A = "b" }
  volume_tags     = { A = "b" }
  root_block_device {
    volume_type = "gp3"
    throughput  = 200
  }
}
resource "aws_instance" "by_name" {
  count                       = 2
  ami                         = "ami-12345678"
  instance_type               = "t3.micro"
  security_groups             = ["web"]
  associate_public_ip_address = true
  user_data                   = base64encode("echo hello")
  root_block_device { volume_size = 20 }
}
resource "aws_launch_template" "x" { image_id = "ami-12345678" }
resource "aws_autoscaling_group" "x" {
  min_size            = 1
  max_size            = 2
  min_elb_capacity    = 1
  vpc_zone_identifier = var.subnets
  mixed_instances_policy {
    instances_distribution { spot_allocation_strategy = "capacity-optimized" }
    launch_template {
      launch_template_specification {
        launch_template_id = aws_launch_template.x.id
        version            = true ? aws_launch_template.x.latest_version : "$Default"
      }
      override { instance_type = "c5.large" }
    }
  }
  instance_refresh {
    strategy = "Rolling"
    preferences { min_healthy_percentage = 50 }
  }
}
resource "aws_lb_target_group" "x" {
  port              = 50051
  protocol          = "HTTPS"
  protocol_version  = "GRPC"
  vpc_id            = "vpc-12345678"
  proxy_protocol_v2 = false
  health_check { matcher = "0" }
}
resource "aws_lb_listener_rule" "x" {
  listener_arn = "arn:aws:elasticloadbalancing:us-east-1:123456789012:listener/app/a/1/2"
  priority     = 1
  action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.x.arn
  }
  condition {
    query_string {
      key   = "v"
      value = "2"
    }
  }
}
resource "aws_db_instance" "x" {
  engine                      = "mysql"
  instance_class              = "db.t3.micro"
  allocated_storage           = 20
  username                    = "app"
  manage_master_user_password = true
  blue_green_update { enabled = false }
}
resource "aws_rds_cluster" "x" {
  engine                      = "aurora-postgresql"
  master_username             = "app"
  manage_master_user_password = true
}
resource "aws_rds_cluster_instance" "x" {
  cluster_identifier = aws_rds_cluster.x.id
  instance_class     = "db.r6g.large"
  engine             = aws_rds_cluster.x.engine
  engine_version     = aws_rds_cluster.x.engine_version
}
resource "aws_elasticache_cluster" "x" {
  engine             = "redis"
  node_type          = "cache.t3.micro"
  security_group_ids = ["sg-12345678"]
  log_delivery_configuration {
    destination      = "slow"
    destination_type = "cloudwatch-logs"
    log_format       = "json"
    log_type         = "slow-log"
  }
}
resource "aws_s3_bucket" "x" {
  versioning { enabled = true }
  server_side_encryption_configuration {
    rule {
      apply_server_side_encryption_by_default { sse_algorithm = "AES256" }
    }
  }
}
resource "aws_s3_bucket_website_configuration" "x" {
  bucket = aws_s3_bucket.x.id
  index_document { suffix = "index.html" }
}
resource "aws_route53_zone" "x" { name = var.domain }
resource "aws_route53_record" "names" {
  for_each = { short = "WWW", full = "api.${var.domain}.", apex = var.domain }
  zone_id  = aws_route53_zone.x.zone_id
  name     = each.value
  type     = "A"
  ttl      = 60
  records  = ["192.0.2.1"]
}

output "cache" { value = aws_elasticache_cluster.x.cache_nodes[0].address }
output "policy" { value = data.aws_iam_policy.read.arn }
output "region" { value = aws_s3_bucket.x.region }
output "secret" { value = aws_db_instance.x.master_user_secret[0].secret_arn }
output "site" { value = aws_s3_bucket_website_configuration.x.website_endpoint }
