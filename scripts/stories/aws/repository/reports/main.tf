terraform {
  backend "s3" {
    bucket       = "state"
    key          = "reports.tfstate"
    region       = "us-east-1"
    use_lockfile = true
  }
}

provider "aws" {
  region = "us-east-1"
}

data "terraform_remote_state" "orders" {
  backend = "s3"
  config  = { bucket = "state", key = "orders/prod.tfstate", region = "us-east-1" }
}

module "function" {
  source      = "../modules/function"
  name        = "reports"
  source_dir  = "${path.module}/src"
  environment = { ORDERS_FUNCTION = data.terraform_remote_state.orders.outputs.function_arn }
}
