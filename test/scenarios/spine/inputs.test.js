import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { apply, approvedPull, resource } from "./app.js";

const MAIN = `variable "size" {}

variable "zone" {}

resource "terraform_data" "server" {
  input = "\${terraform.workspace} \${var.size} \${var.zone}"
}
`;

story(
  "the inputs choose one root, its workspace, its variables and its backend",
  {
    backend: "s3",
    needs: ["tofu", "moto"],
    files: (world) => ({
      "infra/web/backend.tf": world.backend("web", { bucket: undefined, key: undefined }),
      "infra/web/bucket.hcl": 'bucket = "state"\n',
      "infra/web/vars/common.tfvars": 'size = "small"\nzone = "north"\n',
      "infra/web/vars/staging.tfvars": 'size = "large"\n',
      "other/backend.tf": world.backend("other"),
    }),
    inputs: {
      "working-directory": "./infra/web/",
      workspace: "staging",
      "var-files": "vars/common.tfvars\nvars/staging.tfvars\n",
      "backend-config": "bucket.hcl\nkey=web.tfstate",
    },
  },
  async (world) => {
    const pull = await approvedPull(world, { "infra/web/main.tf": MAIN, "other/main.tf": resource("elsewhere") });
    expect(pull.comment).toContain('"staging large north"');
    expect(pull.comment).not.toContain("elsewhere");

    // OpenTofu itself would apply one workspace's plan to another.
    expect(await apply(world, pull, { inputs: { workspace: "production" } })).toMatchObject({
      code: 1,
      result: "refused",
    });
    expect(pull.replies.at(-1)).toMatch(/`workspace` inputs[^]*`staging`[^]*push again/);
    expect(world.state("env:/production/web.tfstate")).toBeUndefined();
    expect(pull.gate.state).not.toBe("success");

    expect((await apply(world, pull)).result).toBe("applied");
    expect(world.resources("env:/staging/web.tfstate")["terraform_data.server"].input.value).toBe(
      "staging large north",
    );
    expect([world.resources("web.tfstate"), world.resources("other")]).toEqual([{}, {}]);
  },
);
