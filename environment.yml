# The programs that the tests and the demo run. `npm test` installs those that are not on PATH into .tools/.
# Two versions cannot share an environment, so scripts/tools/catalog.js names those of Node and the oldest engines.
channels: [conda-forge]
dependencies:
  - opentofu=1.11
  - terraform=1.15
  - terragrunt=1.0
  - act=0.2.87
  - actionlint=1.7
  - zizmor=1.23
  - conftest=0.68
  - tflint=0.62
  - moto=5.1
  - git-lfs=3.7
  - terraform-provider-aws=6.46.0
  - terraform-provider-archive=2.8.0
  - terraform-provider-null=3.3.0
  - terraform-provider-random=3.9.0
  - terraform-provider-local=2.9.0
