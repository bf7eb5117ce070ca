terraform {
  backend "s3" {
    bucket       = "state"
    region       = "us-east-1"
    use_lockfile = true
  }
}

provider "aws" {
  region = "us-east-1"
}

variable "environment" {
  type = string
}

variable "memory_size" {
  type = number
}

variable "log_level" {
  type = string
}

variable "payments_key" {
  type      = string
  sensitive = true
}

resource "aws_ssm_parameter" "payments_key" {
  name  = "/orders/${var.environment}/payments-key"
  type  = "SecureString"
  value = var.payments_key
  tags  = { team = "orders" }
}

module "function" {
  source      = "../modules/function"
  name        = "orders-${var.environment}"
  source_dir  = "${path.module}/src"
  memory_size = var.memory_size
  environment = { LOG_LEVEL = var.log_level, KEY_PARAMETER = aws_ssm_parameter.payments_key.name }
}

output "function_arn" {
  value = module.function.arn
}
