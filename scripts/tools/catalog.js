const oldest = (program, name, exactly) => ({
  ...{ program, packages: [name], exactly, thorough: true },
  suites: `those that run the oldest supported ${program}`,
});

// The tools by name: their conda-forge packages (environment.yml has the versions) and the suites that need them.
// `exactly` holds a tool to another version, which no newer one can stand for. `npm test` needs no `thorough` tool.
export const CATALOG = {
  tofu: { program: "tofu", packages: ["opentofu"], suites: "those that run OpenTofu" },
  terraform: { program: "terraform", packages: ["terraform"], suites: "those that run Terraform" },
  terragrunt: { program: "terragrunt", packages: ["terragrunt"], suites: "those that run Terragrunt" },
  "tofu-oldest": oldest("tofu", "opentofu", "1.9"),
  "terraform-oldest": oldest("terraform", "terraform", "1.5.7"),
  "terragrunt-oldest": oldest("terragrunt", "terragrunt", "0.79"),
  "git-lfs": { program: "git-lfs", packages: ["git-lfs"], suites: "those that keep files in Git LFS" },
  act: { program: "act", packages: ["act"], suites: "those that run the example workflows" },
  actionlint: { program: "actionlint", packages: ["actionlint"], suites: "those that lint the workflows" },
  zizmor: { program: "zizmor", packages: ["zizmor"], suites: "those that audit the workflows" },
  conftest: { program: "conftest", packages: ["conftest"], suites: "those that judge plans by policies" },
  tflint: { program: "tflint", packages: ["tflint"], suites: "those that run tflint" },
  moto: { program: "moto_server", packages: ["moto"], suites: "those on an S3 backend" },
  node20: { program: "node", packages: ["nodejs"], exactly: "20", suites: "those that run the bundles on Node 20" },
  node24: { program: "node", packages: ["nodejs"], exactly: "24", suites: "those that run the bundles on Node 24" },
  providers: {
    packages: ["archive", "local", "null", "random"].map((name) => `terraform-provider-${name}`),
    suites: "those whose stacks use a provider",
  },
  "aws-provider": {
    packages: ["aws", "archive"].map((name) => `terraform-provider-${name}`),
    thorough: true,
    suites: "those whose stacks use the AWS provider",
  },
};

export const TOOL_NAMES = Object.keys(CATALOG);
