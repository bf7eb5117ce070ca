dirs:
  orders:
    environments:
      dev: { var_files: [dev.tfvars], backend_config: { key: orders/dev.tfstate } }
      prod: { var_files: [prod.tfvars], backend_config: { key: orders/prod.tfstate } }
