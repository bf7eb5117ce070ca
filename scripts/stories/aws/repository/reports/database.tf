data "terraform_remote_state" "network" {
  backend = "s3"
  config  = { bucket = "state", key = "network.tfstate", region = "us-east-1" }
}

resource "aws_instance" "database" {
  ami           = "ami-12c6146b"
  instance_type = "t3.micro"
  subnet_id     = data.terraform_remote_state.network.outputs.subnet_id
  tags          = { Name = "reports-database" }
}
