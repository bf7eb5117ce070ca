// Secrets that no plan marks: those of other states, and those that an apply generates.
import { expect } from "@jest/globals";
import { onBothEngines, story } from "../../world/story.js";
import { parent, unit } from "../monorepo/units.js";
import { apply, approvedPull, files } from "./app.js";

const plain = (value) => ({ value, type: "string" });
const sensitive = (value) => ({ ...plain(value), sensitive: true });

function setOutputs(world, name, outputs, resources = []) {
  world.seed(name, {});
  world.stateBackend.write(name, { ...world.state(name), outputs, resources });
}

const reading = (world, name) => `data "terraform_remote_state" "${name}" {
  backend = "http"
  config = {
    address = "${world.stateBackend.address(name)}"
  }
}
`;

const copyOf = (name, value) => `\nresource "terraform_data" "${name}" {\n  input = ${value}\n}\n`;

const readsVault = (world) => ({
  "app/main.tf":
    reading(world, "vault") +
    copyOf("host", "data.terraform_remote_state.vault.outputs.host") +
    copyOf("password", "data.terraform_remote_state.vault.outputs.password"),
});

const shown = (world) => world.everythingSent() + world.runs.map(({ log }) => log).join();

onBothEngines(
  "another state's secret is masked as it is read, rotated and no longer read",
  { files },
  async (world) => {
    setOutputs(world, "vault", { host: plain("db.internal"), password: sensitive("FIRST-SECRET") });
    const pull = await approvedPull(world, readsVault);
    expect(pull.comment).toContain('"db.internal"');
    expect((await apply(world, pull)).result).toBe("applied");

    setOutputs(world, "vault", { host: plain("db.example"), password: sensitive("SECOND-SECRET") });
    pull.say("mira", "planlock plan");
    await world.last();
    expect(pull.comment).toContain('"db.internal" -> "db.example"');

    pull.push({ "app/main.tf": "\n" });
    await world.last();
    expect(pull.comment).toContain("terraform_data.password will be destroyed");
    expect(shown(world)).not.toMatch(/(FIRST|SECOND)-SECRET/);
  },
);

story("a secret stays masked when a state between passes it on unmarked", { files }, async (world) => {
  setOutputs(world, "root", { key: sensitive("ROOT-SECRET") });
  const object = (value) => ({
    value,
    type: ["object", Object.fromEntries(Object.keys(value).map((k) => [k, "string"]))],
  });
  const attributes = {
    backend: "http",
    config: object({ address: world.stateBackend.address("root") }),
    outputs: object({ key: "ROOT-SECRET" }),
  };
  const provider = 'provider["terraform.io/builtin/terraform"]';
  const read = { mode: "data", type: "terraform_remote_state", name: "root", provider, instances: [{ attributes }] };
  setOutputs(world, "vault", { host: plain("db.internal"), password: plain("ROOT-SECRET") }, [read]);
  const pull = await approvedPull(world, readsVault);
  expect(pull.comment).toContain('"db.internal"');
  expect(shown(world)).not.toContain("ROOT-SECRET");
});

story("every output of a state that planlock cannot pull is masked", { files }, async (world) => {
  setOutputs(world, "vault", { host: plain("db.internal"), password: sensitive("FIRST-SECRET") });
  // The first read is the plan's own.
  const readOfVault = ({ operation, path }) => operation === "state/read" && path.endsWith("vault");
  world.faults.inject(readOfVault, "error-before", { status: 403, skip: 1, times: 5 });
  await approvedPull(world, readsVault);
  expect(shown(world)).not.toMatch(/FIRST-SECRET|db\.internal/);
});

for (const oldest of [false, true]) {
  story(
    `a Terragrunt dependency's secret is masked, and so is the one that it replaces${oldest ? " (oldest)" : ""}`,
    {
      oldest,
      needs: oldest ? ["tofu-oldest", "terragrunt-oldest"] : ["tofu", "terragrunt"],
      files: (world) => ({
        "live/root.hcl": parent(world),
        "modules/vault/main.tf": "\n",
        "modules/app/main.tf": `variable "host" {}\nvariable "password" {}\n${copyOf("host", "var.host")}${copyOf("password", "var.password")}`,
        "live/vault/terragrunt.hcl": unit("vault"),
      }),
    },
    async (world) => {
      setOutputs(world, "vault", { host: plain("db.internal"), password: sensitive("SECOND-SECRET") });
      world.seed("app", { password: { input: "FIRST-SECRET" } });
      const reads = 'dependency "vault" {\n  config_path = "../vault"\n}\ninputs = dependency.vault.outputs\n';
      const pull = await approvedPull(world, { "live/app/terragrunt.hcl": unit("app", reads) });
      expect(pull.comment).toContain('"db.internal"');
      expect(shown(world)).not.toMatch(/(FIRST|SECOND)-SECRET/);
    },
  );
}

const readsUnit = (name) =>
  `dependency "${name}" {\n  config_path = "../${name}"\n}\ninputs = dependency.${name}.outputs\n`;

for (const source of ["can be read", "cannot be read", "has no outputs yet"]) {
  story(
    `a secret that a Terragrunt dependency passes on is masked, where its source ${source}`,
    {
      needs: ["tofu", "terragrunt"],
      files: (world) => ({
        "live/root.hcl": parent(world),
        "modules/vault/main.tf": "\n",
        "modules/db/main.tf": "\n",
        "modules/app/main.tf": `variable "host" {}\nvariable "url" {}\n${copyOf("host", "var.host")}${copyOf("url", "var.url")}`,
        "live/vault/terragrunt.hcl": unit("vault"),
        "live/db/terragrunt.hcl": unit("db", readsUnit("vault")),
      }),
    },
    async (world) => {
      const [isReadable, exists] = [source !== "cannot be read", source !== "has no outputs yet"];
      if (exists) setOutputs(world, "vault", { password: sensitive("PASSED-SECRET") });
      setOutputs(world, "db", {
        host: plain("db.internal"),
        url: plain(exists ? "pg://app:PASSED-SECRET@db" : "none"),
      });
      const readOfVault = ({ operation, path }) => operation === "state/read" && path.endsWith("vault");
      if (!isReadable) world.faults.inject(readOfVault, "error-before", { status: 403, times: 100 });
      const pull = await approvedPull(world, { "live/app/terragrunt.hcl": unit("app", readsUnit("db")) });
      expect(pull.gate.description).toBe("Plan: 2 to add.");
      expect(pull.comment.includes('"db.internal"')).toBe(isReadable);
      expect(shown(world)).not.toContain("PASSED-SECRET");
    },
  );
}

const GENERATES = `resource "terraform_data" "seed" {}

resource "terraform_data" "login" {
  provisioner "local-exec" {
    command = "echo logging in with \${terraform_data.seed.id}"
  }
}

output "token" {
  value     = terraform_data.seed.id
  sensitive = true
}
`;

const tokenOf = (world) => world.state("app").outputs.token.value;

onBothEngines("a generated secret is neither in an id nor in a provisioner's lines", { files }, async (world) => {
  const { log } = await apply(world, await approvedPull(world, { "app/main.tf": GENERATES }));
  expect(log).toContain("app | terraform_data.seed: Creation complete");
  expect(log).toContain("logging in with ***");
  expect(shown(world)).not.toContain(tokenOf(world));
});

const PRINTS_STATE = "{ type: run, cmd: [tofu, -chdir=$PLANLOCK_ROOT/app, state, pull], capture_output: true }";
const withConfig = (config) => ({
  inputs: { engine: "tofu" },
  files: (world) => ({ ...files(world), ".github/planlock.yml": config }),
});

story(
  "a hook's output is withheld if the state cannot be read after the apply",
  withConfig(`hooks:\n  apply:\n    post: [${PRINTS_STATE}]\n`),
  async (world) => {
    const pull = await approvedPull(world, { "app/main.tf": GENERATES });
    const isApplied = () => world.state("app")?.outputs?.token && !world.stateBackend.lockOf("app");
    world.faults.inject(({ operation }) => operation === "state/read" && isApplied(), "error-before", { status: 403 });
    expect((await apply(world, pull)).result).toBe("applied");
    expect(pull.replies.at(-1)).toContain("shows only addresses");
    expect(shown(world)).not.toContain(tokenOf(world));
  },
);

story(
  "a step's output is masked although the code is invalid and has no plan",
  withConfig(`workflows:\n  - tag_query: ""\n    plan: [{ type: init }, ${PRINTS_STATE}, { type: plan }]\n`),
  async (world) => {
    setOutputs(world, "app", { password: sensitive("FIRST-SECRET") });
    const pull = world.openPull({ files: { "app/main.tf": copyOf("broken", "var.undeclared") } });
    await world.last();
    expect(pull.comment).toMatch(/undeclared input variable/);
    expect(pull.comment).toMatch(/"value": ?"\*{3}"/);
    expect(shown(world)).not.toContain("FIRST-SECRET");
  },
);

const FAILING_TEST = `run "password" {
  command = plan
  assert {
    condition     = terraform_data.password.input == ""
    error_message = "It is not empty."
  }
}
`;

story("a failed test does not print another state's secret", withConfig("checks: { test: true }\n"), async (world) => {
  setOutputs(world, "vault", { host: plain("db.internal"), password: sensitive("FIRST-SECRET") });
  const pull = world.openPull({ files: { ...readsVault(world), "app/main.tftest.hcl": FAILING_TEST } });
  await world.last();
  expect(pull.comment).toContain("on main.tftest.hcl line 4");
  expect(shown(world)).not.toContain("FIRST-SECRET");
});

story("a local state is read by a relative path, and in its own workspace", { files }, async (world) => {
  setOutputs(world, "vault", { host: plain("db.internal"), password: sensitive("FIRST-SECRET") });
  const local = 'backend   = "local"\n  workspace = "prod"\n  config = {\n    workspace_dir = "../states"';
  const main = readsVault(world)["app/main.tf"].replace(/backend = [^]*?address.*/, local);
  const state = JSON.stringify(world.state("vault"));
  const pull = await approvedPull(world, { "app/main.tf": main, "states/prod/terraform.tfstate": state });
  expect(pull.comment).toContain('"db.internal"');
  expect(pull.comment).not.toContain("FIRST-SECRET");
});
