import { story } from "../../world/story.js";

const CONFIG = `
hooks: { plan: { post: [{ type: run, cmd: [printenv, TF_VAR_dsn], capture_output: true }] } }
workflows:
  - tag_query: "dir:vault"
    plan:
      - { type: init }
      - { type: run, cmd: [printenv, DB_PASSWORD], env: { DB_PASSWORD: "\${FROM_JOB}" }, capture_output: true }
      - { type: plan }
    apply: [{ type: init }, { type: apply }, { type: run, cmd: [tofu, output, -json], capture_output: true }]
`;

const VAULT = `variable "dsn" {
  sensitive = true
}

resource "terraform_data" "seed" {}

output "password" {
  value     = "UPSTREAM-SECRET"
  sensitive = true
}

output "generated" {
  value     = "GENERATED-\${terraform_data.seed.id}"
  sensitive = true
}
`;

const reader = (world) => `data "terraform_remote_state" "vault" {
  backend = "http"
  config = {
    address = "${/address\s*= "(.*)"/.exec(world.backend("vault"))[1]}"
  }
}

resource "terraform_data" "copy" {
  input = data.terraform_remote_state.vault.outputs.password
}
`;

const files = (world) => ({
  ".github/planlock.yml": CONFIG,
  "vault/backend.tf": world.backend("vault"),
  "app/backend.tf": world.backend("app"),
});
const env = { TF_VAR_dsn: "DSN-SECRET", FROM_JOB: "STEP-SECRET" };

story(
  "a secret stays masked in another stack, in a hook, in a step and once generated",
  { files, env },
  async (world) => {
    const pull = world.openPull({ author: "mira", files: { "vault/main.tf": VAULT, "app/main.tf": reader(world) } });
    await world.last();
    pull.approve("tomas");
    pull.say("mira", "planlock apply vault");
    await world.last();

    expect(pull.comment).toMatch(/input\s*= "\*\*\*"/);
    expect(pull.replies.join()).toContain('"value": "***"');
    expect(world.everythingSent()).not.toMatch(/UPSTREAM-SECRET|DSN-SECRET|STEP-SECRET|GENERATED-\w/);
  },
);
