import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { marker, markersIn } from "./marker.js";
import { stackTable } from "./stack-table.js";
import { approveAndApply, runNewest } from "./turns.js";
import { parent, unit } from "./units.js";

const FUNCTION = `variable "name" {}
data "archive_file" "code" {
  type        = "zip"
  source_file = "\${path.module}/handler.js"
  output_path = "\${path.module}/build/code.zip"
}
resource "terraform_data" "function" {
  input = "\${var.name} \${data.archive_file.code.output_sha256}"
  provisioner "local-exec" { command = "cp build/code.zip $UPLOADS/\${var.name}.zip" }
}
`;

story(
  "a unit's archive, made at the plan, is there when another runner applies",
  {
    needs: ["tofu", "terragrunt", "providers"],
    files: (world) => ({
      "live/root.hcl": parent(world),
      "modules/function/main.tf": FUNCTION,
      "modules/function/handler.js": "export default () => 1;\n",
    }),
  },
  async (world) => {
    world.defaults.env.UPLOADS = world.dir;
    const pull = world.openPull({
      files: { "live/resize/terragrunt.hcl": unit("function", 'inputs = { name = "resize" }\n') },
    });
    const planned = await runNewest(world);
    expect(stackTable(pull)).toEqual({ "live/resize": "Saved" });

    const applied = await approveAndApply(world, pull);
    expect(applied.workspace).not.toBe(planned.workspace);
    expect(applied.log).not.toContain(planned.workspace);
    expect(pull.gate.state).toBe("success");
    const uploaded = createHash("sha256").update(readFileSync(join(world.dir, "resize.zip")));
    expect(markersIn(world, "resize")).toEqual({ "terraform_data.function": `resize ${uploaded.digest("hex")}` });
  },
);

const modules = (world) => ({
  "live/root.hcl": parent(world),
  "modules/network/main.tf": 'output "id" { value = "vpc-real" }\n',
  "modules/app/main.tf": `variable "network" {}\n${marker("app", "var.network")}`,
});

const dependent = (setting = "") =>
  unit(
    "app",
    `dependency "network" {
  config_path  = "../network"
  mock_outputs = { id = "vpc-mock" }
  ${setting}
}
inputs = { network = dependency.network.outputs.id }
`,
  );

story(
  "a forecast uses its upstream's planned outputs, and not their mocks",
  { engine: "terraform", needs: ["terraform", "terragrunt"], files: modules },
  async (world) => {
    const pull = world.openPull({
      files: { "live/network/terragrunt.hcl": unit("network"), "live/app/terragrunt.hcl": dependent() },
    });
    await runNewest(world);
    expect(stackTable(pull)).toEqual({ "live/network": "Saved", "live/app": "Forecast: waits for its upstream" });
    expect(pull.comment).toMatch(/input += "vpc-real"/);
    expect(pull.comment).not.toContain("vpc-mock");

    await approveAndApply(world, pull);
    expect(markersIn(world, "app")).toEqual({ "terraform_data.app": "vpc-real" });
    expect(pull.gate.state).toBe("success");
  },
);

story(
  "mock outputs of a unit that was never applied give no saved plan, unless its outputs are skipped",
  {
    needs: ["tofu", "terragrunt"],
    files: (world) => ({ ...modules(world), "live/network/terragrunt.hcl": unit("network") }),
  },
  async (world) => {
    const pull = world.openPull({
      files: {
        "live/app/terragrunt.hcl": dependent(),
        "live/strict/terragrunt.hcl": dependent('mock_outputs_allowed_terraform_commands = ["validate", "plan"]'),
        "live/detached/terragrunt.hcl": dependent("skip_outputs = true"),
      },
    });
    await runNewest(world);
    expect(stackTable(pull)).toEqual({
      "live/app": "Plan failed",
      "live/strict": "Plan failed",
      "live/detached": "Saved",
    });
    expect(pull.comment).toContain("This plan was made on the mock outputs of `live/network`");
    expect(pull.comment).toMatch(/live\/strict:.*could not read the outputs of the unit.*s dependencies/);
    expect(pull.gate.state).toBe("failure");
  },
);
