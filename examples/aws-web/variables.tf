variable "region" {
  type    = string
  default = "us-east-1"
}

variable "image" {
  description = "The servers' machine image. The default exists only in moto."
  type        = string
  default     = "ami-12c6146b"
}

variable "server_size" {
  type    = string
  default = "t3.micro"
}

variable "public_key" {
  description = "An OpenSSH public key that may log in to the servers."
  type        = string
}

variable "database_password" {
  type      = string
  sensitive = true
}
