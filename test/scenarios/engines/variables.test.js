// Each of the engine's commands gets the variables that it needs, and the apply those that were planned.
import { expect } from "@jest/globals";
import { encryptionFile } from "../../world/encryption.js";
import { onBothEngines, story } from "../../world/story.js";
import { marker, markersIn } from "../monorepo/marker.js";
import { parent, unit } from "../monorepo/units.js";
import { apply, approvedPull } from "../spine/app.js";
import { expectRefusedApply } from "../spine/refusal.js";

const declare = (name, ...lines) => `variable "${name}" {\n${lines.map((line) => `  ${line}\n`).join("")}}\n`;
const withVarFile = "checks: { fmt: false }\ndirs:\n  app:\n    var_files: [prod.tfvars]\n";

const SHAPES = `${declare("tier")}${declare("id", "type = number")}${declare("note", "default = null")}
${declare("zones", "type = set(string)")}
${declare("disk", 'type = object({ size = number, kind = optional(string, "ssd") })')}
${declare("picked", "type = any")}${declare("build", "type = string")}${declare("untouched", "type = map(list(string))", "default = { a = [] }")}
${marker("app", 'join(" ", concat([var.tier, var.id, var.disk.kind, var.build], tolist(var.zones)))')}`;

onBothEngines(
  "var files overrule terraform.tfvars, and the job's own arguments and data folder disturb nothing",
  {
    env: { TF_CLI_ARGS: "-input=false", TF_CLI_ARGS_show: "-bad", TF_DATA_DIR: "/nowhere" },
    files: (world) => ({
      ".github/planlock.yml": `${withVarFile}workflows:
  - tag_query: ""
    plan:
      - type: init
      - { type: plan, extra_args: [-detailed-exitcode, -var, "build=$BUILD"] }
`,
      "app/backend.tf": world.backend("app"),
      "app/terraform.tfvars": 'tier = "basic"\nid = 1\nbuild = "none"\nzones = []\n',
      "app/more.auto.tfvars": 'disk = { size = 1, kind = "tape" }\n',
      "app/prod.tfvars":
        'tier = "$${gold}"\nid = 12345678901234567890\nzones = ["b", "a", "b"]\ndisk = { size = 9 }\npicked = true ? ["a"] : []\n',
    }),
  },
  async (world) => {
    const pull = await approvedPull(world, { "app/main.tf": SHAPES }, { env: { BUILD: "reviewed" } });
    expect((await apply(world, pull, { env: { BUILD: "later" } })).result).toBe("applied");
    expect(markersIn(world, "app")).toEqual({ "terraform_data.app": "${gold} 12345678901234567890 ssd reviewed a b" });
  },
);

const SESSION = `${declare("session", "type = string", "ephemeral = true")}${declare("token", "type = string", "ephemeral = true")}
resource "terraform_data" "app" {
  provisioner "local-exec" {
    command = "test \${var.session}-\${var.token} = from-a-file-fresh"
  }
}
`;

onBothEngines(
  "an ephemeral variable reaches the apply, or the apply is refused before it uses the plan up",
  {
    files: (world) => ({
      ".github/planlock.yml": `${withVarFile}workflows:
  - tag_query: ""
    plan:
      - type: init
      - { type: plan, env: { TF_VAR_token: stale } }
`,
      "app/backend.tf": world.backend("app"),
      "app/prod.tfvars": 'session = "from-a-file"\n',
    }),
  },
  async (world) => {
    const pull = await approvedPull(world, { "app/main.tf": SESSION });
    await expectRefusedApply(world, pull, { cause: "ephemeral `token`", remedy: "Set `TF_VAR_token`" });
    const env = { TF_VAR_token: "fresh" };
    expect((await apply(world, pull, { env })).result).toBe("applied");
  },
);

const EARLY = {
  tofu: "type = string",
  "tofu-oldest": "type = string",
  terraform: "type  = string\n  const = true",
};
const ENCRYPTION = encryptionFile(["state"], { passphrase: "var.passphrase" }) + declare("passphrase", "type = string");

for (const [engine, type] of Object.entries(EARLY)) {
  const isTofu = engine !== "terraform";
  story(
    `a variable chooses a module's source${isTofu ? ", the state and its key" : ""} (${engine})`,
    {
      ...{ engine: isTofu ? "tofu" : engine, oldest: engine.endsWith("oldest"), needs: [engine] },
      files: (world) => ({
        ".github/planlock.yml": withVarFile,
        "app/backend.tf": isTofu ? world.backend("${var.release}").replace("$${", "${") : world.backend("v2"),
        ...(isTofu && { "app/encryption.tf": ENCRYPTION }),
        "app/terraform.tfvars": 'release = "v1"\n',
        "app/prod.tfvars": `release = "v2"\n${isTofu ? 'passphrase = "a passphrase for the tests"\n' : ""}`,
        "modules/v1/main.tf": marker("old"),
        "modules/v2/main.tf": marker("new"),
      }),
    },
    async (world) => {
      const main = `${declare("release", type)}\nmodule "shop" {\n  source = "../modules/\${var.release}"\n}\n`;
      const pull = await approvedPull(world, { "app/main.tf": main });
      expect(pull.comment).toContain("module.shop.terraform_data.new");
      expect((await apply(world, pull)).result).toBe("applied");
      expect(world.state("v2")).toHaveProperty(isTofu ? "encrypted_data" : "resources");
      expect(world.state("v1")).toBeUndefined();
    },
  );
}

story(
  "a sensitive `-var` stays out of Terragrunt's account of a failed command",
  {
    needs: ["tofu", "terragrunt"],
    env: { TF_CLI_ARGS_plan: "-var webhook=hunter2-zebra" },
    files: (world) => ({ "live/root.hcl": parent(world) }),
  },
  async (world) => {
    const secret = declare("webhook", "sensitive = true");
    const pull = world.openPull({
      files: {
        "modules/init/main.tf": `${secret}module "typo" {\n  source = "./nowhere"\n}\n`,
        "modules/plan/main.tf": secret + declare("forgotten", "type = string"),
        ...Object.fromEntries(["init", "plan"].map((name) => [`live/${name}/terragrunt.hcl`, unit(name)])),
      },
    });
    const { result, log } = await world.last();
    expect(result).toBe("plan-failed");
    for (const cause of ["nowhere", "forgotten"]) expect(pull.comment).toContain(cause);
    expect(world.everythingSent() + log.replace(/^::add-mask::.*/gm, "")).not.toContain("zebra");
  },
);
