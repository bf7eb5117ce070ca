// What Terragrunt adds, prints or hides changes no fact that planlock takes from the engine.
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { marker, markersIn } from "../monorepo/marker.js";
import { stackTable } from "../monorepo/stack-table.js";
import { approveAndApply, runNewest } from "../monorepo/turns.js";
import { parent, unit, unitWith } from "../monorepo/units.js";
import { apply, approvedPull } from "../spine/app.js";

const NOISY = `
  before_hook "greet" {
    commands = ["terragrunt-read-config", "init-from-module", "init", "plan", "apply"]
    execute  = ["printf", "{\\"hook\\": "]
  }
  extra_arguments "prod" {
    commands           = get_terraform_commands_that_need_vars()
    required_var_files = ["\${get_terragrunt_dir()}/prod.tfvars"]
  }
  extra_arguments "exit" {
    commands  = ["plan"]
    arguments = ["-detailed-exitcode", "-out", "theirs.tfplan"]
  }
  after_hook "read" {
    commands     = ["plan"]
    execute      = ["tofu", "show", "theirs.tfplan"]
    run_on_error = true
  }
  extra_arguments "split" {
    commands  = ["plan", "apply"]
    arguments = ["-var", "owner=sales", "-parallelism", "2"]
  }`;

const INPUTS = `inputs = {
  owner      = run_cmd("printf", "payments")
  tier       = "basic"
  "build-id" = get_env("BUILD")
}
`;

for (const oldest of [false, true]) {
  story(
    `a unit that prints, overrules its inputs and names its state by the job's variables is applied as planned${oldest ? " (oldest)" : ""}`,
    {
      oldest,
      needs: oldest ? ["tofu-oldest", "terragrunt-oldest"] : ["tofu", "terragrunt"],
      env: { STATE_PREFIX: "prod-", INPUT_SUFFIX: "-eu", TF_CLI_ARGS: "-input=false" },
      files: (world) => ({
        "live/root.hcl": parent(world).replace(
          /\$\{path_relative_to_include\(\)\}/,
          '${get_env("STATE_PREFIX", "dev-")}$&${get_env("INPUT_SUFFIX", "")}',
        ),
        "modules/app/main.tf": `variable "owner" {}\nvariable "tier" {}\nvariable "build-id" {}\n${marker("app", '"${var.owner} ${var.tier} ${var.build-id}"')}`,
        "live/app/prod.tfvars": 'tier = "gold"\n',
      }),
    },
    async (world) => {
      const changed = { "live/app/terragrunt.hcl": unitWith("app", NOISY, INPUTS) };
      const pull = await approvedPull(world, changed, { env: { BUILD: "reviewed" } });
      expect((await apply(world, pull, { env: { BUILD: "later" } })).result).toBe("applied");
      expect(markersIn(world, "prod-app-eu")).toEqual({ "terraform_data.app": "sales gold reviewed" });
    },
  );
}

const reading = (settings, path = '"../network"') =>
  `dependency "network" {\n  config_path = ${path}\n  ${settings}\n}\ninputs = { network = dependency.network.outputs.id }\n`;
const MOCK = 'mock_outputs = { id = "mock" }';
const MERGED = `${MOCK}\n  mock_outputs_merge_strategy_with_state = "shallow"`;
const withOutputs = (outputs) => ({
  ...{ version: 4, terraform_version: "1.6.0", serial: 1, lineage: "0f0f", resources: [] },
  outputs: Object.fromEntries(Object.entries(outputs).map(([name, value]) => [name, { value, type: "string" }])),
});

const modules = {
  "modules/network/main.tf": 'output "id" {\n  value = "real"\n}\n',
  "modules/app/main.tf": `variable "network" {}\n${marker("app", "var.network")}`,
};

story(
  "no plan on mock outputs or on part of a unit is saved, whatever the log says",
  {
    needs: ["tofu", "terragrunt"],
    env: { TG_LOG_LEVEL: "error", TERRAGRUNT_LOG_LEVEL: "error", TG_LOG_DISABLE: "true" },
    files: (world) => ({
      ...modules,
      "live/root.hcl": parent(world),
      "live/shared.hcl": `dependency "network" {\n  config_path = "\${get_repo_root()}/live/network"\n  ${MOCK}\n}\n`,
      "live/on-older.hcl": reading(MERGED, '"older"'),
      "live/on-ready.hcl": reading(MERGED, '"${get_original_terragrunt_dir()}/../ready"'),
      ...Object.fromEntries(
        ["network", "older", "ready"].map((name) => [`live/${name}/terragrunt.hcl`, unit("network")]),
      ),
    }),
  },
  async (world) => {
    world.stateBackend.write("older", withOutputs({ name: "without an id" }));
    world.stateBackend.write("ready", withOutputs({ id: "real" }));
    const indirect = 'inputs = { network = read_terragrunt_config("../shared.hcl").dependency.network.outputs.id }\n';
    const target =
      'extra_arguments "only" {\n  commands = ["plan"]\n  env_vars = { TF_CLI_ARGS_plan = "--target terraform_data.app" }\n}';
    const pull = world.openPull({
      files: {
        "live/computed/terragrunt.hcl": unit(
          "app",
          reading(MOCK, 'run_cmd("--terragrunt-quiet", "echo", "../network")'),
        ),
        "live/merged/terragrunt.hcl": unit("app", reading(MERGED, '"../older"')),
        "live/indirect/terragrunt.hcl": unit("app", indirect),
        "live/lent/terragrunt.hcl": unit("app", indirect.replace("shared", "on-older")),
        "live/lent-real/terragrunt.hcl": unit("app", indirect.replace("shared", "on-ready")),
        "live/real/terragrunt.hcl": unit("app", reading(MERGED, '"../ready"')),
        "live/partial/terragrunt.hcl": unitWith("app", target, 'inputs = { network = "given" }\n'),
      },
    });
    await runNewest(world);
    const failed = Object.fromEntries(
      ["computed", "merged", "indirect", "lent", "partial"].map((name) => [`live/${name}`, "Plan failed"]),
    );
    expect(stackTable(pull)).toEqual({ ...failed, "live/real": "Saved", "live/lent-real": "Saved" });
    expect(pull.comment).toMatch(/live\/computed:.*mock outputs of `live\/network`/);
    expect(pull.comment).toMatch(/live\/indirect:.*mock outputs of `live\/network`/);
    expect(pull.comment).toMatch(/live\/merged:.*mock outputs of `live\/older`.*lack `id`/);
    expect(pull.comment).toMatch(/live\/lent:.*mock outputs of `live\/older`.*lack `id`/);
    expect(pull.comment).toMatch(/live\/partial:.*`-target` is no evidence/);
  },
);

story(
  "an error that Terragrunt ignores fails the apply",
  {
    engine: "terraform",
    needs: ["terraform", "terragrunt"],
    files: (world) => ({
      "live/root.hcl": parent(world),
      "modules/app/main.tf":
        'resource "terraform_data" "broken" {\n  provisioner "local-exec" {\n    command = "exit 7"\n  }\n}\n',
    }),
  },
  async (world) => {
    const ignore = 'errors {\n  ignore "all" {\n    ignorable_errors = [".*"]\n  }\n}\n';
    const pull = await approvedPull(world, { "live/app/terragrunt.hcl": unit("app", ignore) });
    expect((await apply(world, pull)).result).toBe("apply-failed");
    expect(pull.replies.at(-1)).toContain("exit status 7");
    expect(pull.gate.state).toBe("failure");
  },
);

const SELECT_BLUE = `before_hook "workspace" {
    commands = ["plan"]
    execute  = ["tofu", "workspace", "select", "-or-create", "blue"]
  }`;

const inProd = (world, ...units) => ({
  ...modules,
  ".github/planlock.yml": `dirs:\n${units.map((name) => `  live/${name}:\n    workspaces: { prod: {} }\n`).join("")}`,
  "live/root.hcl": `generate "backend" {\n  path = "backend.tf"\n  if_exists = "overwrite"\n  contents = <<EOT\n${world.backend("${path_relative_to_include()}")}EOT\n}\n`,
});

story(
  "two new units in a new workspace are forecast by a reader, and applied in turn",
  { backend: "s3", needs: ["tofu", "terragrunt", "moto"], files: (world) => inProd(world, "network", "app") },
  async (world) => {
    const pull = world.openPull({
      files: { "live/network/terragrunt.hcl": unit("network"), "live/app/terragrunt.hcl": unit("app", reading(MOCK)) },
    });
    await world.last({ env: world.stateBackend.envOf("reader") });
    expect(pull.comment).toMatch(/`live\/app[^|]*\|.*Forecast: waits[^]*input += "real"/);

    await approveAndApply(world, pull);
    expect(markersIn(world, "env:/prod/app")).toEqual({ "terraform_data.app": "real" });
  },
);

story(
  "a dependency is read in the unit's workspace where it has one, and a plan is applied where a hook made it",
  {
    backend: "s3",
    needs: ["tofu", "terragrunt", "moto"],
    env: { TG_SOURCE_UPDATE: "true" },
    files: (world) => ({
      ...inProd(world, "network", "app", "edge"),
      "live/network/terragrunt.hcl": unit("network"),
      "live/global/terragrunt.hcl": unit("network"),
    }),
  },
  async (world) => {
    for (const key of ["network", "env:/prod/network", "global"])
      world.stateBackend.write(key, withOutputs({ id: key }));
    const pull = world.openPull({
      files: {
        "live/app/terragrunt.hcl": unit("app", reading(MOCK)),
        "live/edge/terragrunt.hcl": unit(
          "app",
          reading("", '"../global"').replace(
            "dependency.network.outputs.id",
            '"${get_env("TF_WORKSPACE", "dev")} ${$&}"',
          ),
        ),
        "live/hooked/terragrunt.hcl": unitWith("app", SELECT_BLUE, 'inputs = { network = "given" }\n'),
      },
    });
    await runNewest(world);
    expect((await approveAndApply(world, pull)).result).toBe("applied");
    expect(markersIn(world, "env:/prod/app")).toEqual({ "terraform_data.app": "env:/prod/network" });
    expect(markersIn(world, "env:/prod/edge")).toEqual({ "terraform_data.app": "prod global" });
    expect(markersIn(world, "env:/blue/hooked")).toEqual({ "terraform_data.app": "given" });
  },
);
