resource "aws_key_pair" "admin" {
  key_name   = "web-admin"
  public_key = var.public_key
}

resource "aws_security_group" "web" {
  name        = "web-servers"
  description = "HTTP from the load balancer"
  vpc_id      = aws_vpc.main.id

  ingress {
    protocol        = "tcp"
    from_port       = 8080
    to_port         = 8080
    security_groups = [aws_security_group.balancer.id]
  }

  egress {
    protocol    = "tcp"
    from_port   = 5432
    to_port     = 5432
    cidr_blocks = [aws_vpc.main.cidr_block]
  }
}

resource "aws_instance" "web" {
  count                  = length(local.zones)
  ami                    = var.image
  instance_type          = var.server_size
  subnet_id              = aws_subnet.private[count.index].id
  vpc_security_group_ids = [aws_security_group.web.id]
  key_name               = aws_key_pair.admin.key_name
  tags                   = { Name = "web-${count.index}" }

  user_data = <<-EOT
    #!/bin/sh
    echo "DATABASE_HOST=${aws_db_instance.main.address}" > /etc/web.env
  EOT
}
