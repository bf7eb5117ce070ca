// A secret goes from `vault` through `db` to `app`: one step by a Terragrunt `dependency`, the other by a state.
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { parent, unit } from "../monorepo/units.js";
import { approvedPull } from "./app.js";

const needs = ["tofu", "terragrunt"];
const plain = (value) => ({ value, type: "string" });
const copyOf = (name, value) => `resource "terraform_data" "${name}" {\n  input = ${value}\n}\n`;
const shown = (world) => world.everythingSent() + world.runs.map(({ log }) => log).join();

const readsUnit = (name) =>
  `dependency "${name}" {\n  config_path = "../${name}"\n}\ninputs = dependency.${name}.outputs\n`;
const readsState = (world, name) =>
  `data "terraform_remote_state" "${name}" {\n  backend = "http"\n  config  = { address = "${world.stateBackend.address(name)}" }\n}\n`;

const vault = (world) => ({
  "live/root.hcl": parent(world),
  "modules/vault/main.tf": "\n",
  "live/vault/terragrunt.hcl": unit("vault"),
});

function seed(world, resourcesOfDb) {
  const write = (name, outputs, resources) => {
    world.seed(name, {});
    world.stateBackend.write(name, { ...world.state(name), outputs, resources });
  };
  write("vault", { password: { ...plain("PASSED-SECRET"), sensitive: true } }, []);
  write("db", { host: plain("db.internal"), url: plain("pg://app:PASSED-SECRET@db") }, resourcesOfDb);
}

story(
  "a secret that a dependency has read from a state is masked",
  {
    needs,
    files: (world) => ({
      ...vault(world),
      "modules/db/main.tf": readsState(world, "vault"),
      "live/db/terragrunt.hcl": unit("db"),
      "modules/app/main.tf": `variable "host" {}\nvariable "url" {}\n${copyOf("host", "var.host")}${copyOf("url", "var.url")}`,
    }),
  },
  async (world) => {
    const object = (name, text) => ({ value: { [name]: text }, type: ["object", { [name]: "string" }] });
    const config = object("address", world.stateBackend.address("vault"));
    const instances = [{ attributes: { backend: "http", config, outputs: object("password", "PASSED-SECRET") } }];
    const provider = 'provider["terraform.io/builtin/terraform"]';
    seed(world, [{ mode: "data", type: "terraform_remote_state", name: "vault", provider, instances }]);
    const pull = await approvedPull(world, { "live/app/terragrunt.hcl": unit("app", readsUnit("db")) });
    expect(pull.gate.description).toBe("Plan: 2 to add.");
    expect(pull.comment).toContain('"db.internal"');
    expect(shown(world)).not.toContain("PASSED-SECRET");
  },
);

story(
  "a secret that a state has from a dependency is masked",
  {
    needs,
    files: (world) => ({
      ...vault(world),
      "modules/db/main.tf": "\n",
      "live/db/terragrunt.hcl": unit("db", readsUnit("vault")),
    }),
  },
  async (world) => {
    seed(world, []);
    const pull = await approvedPull(world, {
      "app/backend.tf": world.backend("app"),
      "app/main.tf": readsState(world, "db") + copyOf("url", "data.terraform_remote_state.db.outputs.url"),
    });
    expect(pull.gate.description).toBe("Plan: 1 to add.");
    expect(shown(world)).not.toContain("PASSED-SECRET");
  },
);
