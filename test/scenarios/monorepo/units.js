// Terragrunt units two directories deep, under one parent that names each state after its directory.

export const parent = (world) => `remote_state {
  backend  = "http"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { address = "${world.stateBackend.address("")}\${path_relative_to_include()}" }
}
`;

export const unit = (module, rest = "") => `include "root" {
  path = find_in_parent_folders("root.hcl")
}
terraform {
  source = "../../modules/${module}"
}
${rest}`;

/** A unit with these lines in its `terraform` block. */
export const unitWith = (module, lines, rest) =>
  unit(module, rest).replace(/source = .*\n/, (line) => `${line}${lines}\n`);
