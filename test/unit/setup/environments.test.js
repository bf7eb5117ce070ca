import { proposeEnvironments } from "../../../src/core/domain/setup/environments.js";

const propose = (...files) => proposeEnvironments({ roots: ["app"], files: files.map((file) => `app/${file}`) }).app;

test.each([
  ["NAME.tfvars"],
  ["NAME.tfvars.json"],
  ["terraform.NAME.tfvars"],
  ["NAME_config.tfvars"],
  ["config/NAME.tfvars"],
  ["envs/NAME/terraform.tfvars"],
])("var files like %s give environments with a workspace each, production last", (layout) => {
  const fileOf = (name) => layout.replace("NAME", name);
  const { environments } = propose(...["dev", "prod", "staging"].map(fileOf));
  expect(Object.entries(environments)).toEqual(
    ["dev", "staging", "prod"].map((name) => [name, { workspace: name, var_files: [fileOf(name)] }]),
  );
});

test.each(["NAME.tfbackend", "backend-NAME.hcl", "NAME.backend.tfvars", "backends/NAME.conf", "envs/NAME/backend.hcl"])(
  "a backend file like %s takes the place of the workspace",
  (layout) => {
    const backend = layout.replace("NAME", "prod");
    const { environments } = propose("dev.tfvars", "prod.tfvars", backend);
    expect(environments.prod).toEqual({ var_files: ["prod.tfvars"], backend_config: [backend] });
  },
);

test("any name counts in a folder of environments, and a common file serves all", () => {
  expect(propose("envs/blue.tfvars", "envs/common.tfvars", "envs/green.tfvars")).toEqual({
    var_files: ["envs/common.tfvars"],
    environments: { blue: expect.anything(), green: expect.anything() },
  });
});

test.each([
  [["terraform.tfvars", "prod.tfvars"]],
  [["network.tfvars", "dns.tfvars"]],
  [["dev.auto.tfvars", "prod.auto.tfvars"]],
  [["dev.example.tfvars", "prod.example.tfvars"]],
  [["tests/dev.tfvars", "tests/prod.tfvars"]],
])("%j are no environments", (files) => {
  expect(propose(...files)).toBeUndefined();
});

test("a root does not claim the var files of roots below it", () => {
  const files = ["dev/terraform.tfvars", "prod/terraform.tfvars"];
  expect(proposeEnvironments({ roots: [".", "dev", "prod"], files })).toEqual({});
  expect(Object.keys(proposeEnvironments({ roots: ["."], files })["."].environments)).toEqual(["dev", "prod"]);
});
