// A saved plan travels with the files that it names and wrote.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { stackTable } from "../monorepo/stack-table.js";
import { parent, unit } from "../monorepo/units.js";
import { apply, approvedPull } from "../spine/app.js";
import { expectRefusedApply } from "../spine/refusal.js";

const zipping = (output, content = '"code"') => `data "archive_file" "code" {
  type                    = "zip"
  source_content          = ${content}
  source_content_filename = "handler.js"
  output_path             = "${output}"
}

resource "local_file" "function" {
  source   = data.archive_file.code.output_path
  filename = "uploaded.zip"
}
`;

function expectDeployed(world, state) {
  const { "local_file.function": uploaded, "data.archive_file.code": archive } = world.resources(state);
  expect(uploaded.content_sha256).toBe(archive.output_sha256);
}

const BUILD = `workflows:
  - tag_query: "dir:built"
    plan:
      - { type: run, cmd: [sh, -c, 'echo reviewed > "$BUILT"'] }
      - type: init
      - type: plan
`;

story(
  "archives in the temporary folder, `.terraform` and Terragrunt's cache reach an apply on another runner",
  {
    needs: ["tofu", "terragrunt", "providers"],
    files: (world) => ({
      ".github/planlock.yml": BUILD,
      ...Object.fromEntries(["temp", "hidden", "built"].map((dir) => [`${dir}/backend.tf`, world.backend(dir)])),
      "live/root.hcl": parent(world),
      "modules/function/main.tf": zipping("${path.module}/../code.zip"),
    }),
  },
  async (world) => {
    const folder = join(world.dir, "temp");
    const [zip, built] = [join(folder, "build/code.zip"), join(folder, "built.txt")];
    mkdirSync(folder);
    const changed = {
      "temp/main.tf": zipping(zip),
      "hidden/main.tf": zipping("${path.root}/.terraform/code.zip"),
      "built/main.tf": `resource "local_file" "copy" {\n  source   = "${built}"\n  filename = "copy.txt"\n}\n`,
      "live/app/terragrunt.hcl": unit("function").replace("modules/function", "modules//function"),
    };
    const pull = await approvedPull(world, changed, { env: { BUILT: built } });

    writeFileSync(zip, "another job's");
    await expectRefusedApply(world, pull, { cause: "another file there", remedy: "Remove that file" });
    expect(readFileSync(zip, "utf8")).toBe("another job's");

    rmSync(folder, { recursive: true });
    expect((await apply(world, pull)).result).toBe("applied");
    for (const state of ["temp", "hidden", "app"]) expectDeployed(world, state);
    const reviewed = createHash("sha256").update("reviewed\n").digest("hex");
    expect(world.resources("built")["local_file.copy"].content_sha256).toBe(reviewed);
    expect([zip, built].filter(existsSync)).toEqual([]);
  },
);

story(
  "stacks that write one path each deploy their own archive",
  {
    engine: "terraform",
    needs: ["terraform", "providers"],
    files: (world) => ({
      "modules/function/main.tf": `variable "name" {}\n\n${zipping("${path.module}/code.zip", "var.name")}`,
      ...Object.fromEntries(["east", "west"].map((dir) => [`${dir}/backend.tf`, world.backend(dir)])),
    }),
  },
  async (world) => {
    const call = (name) => `module "function" {\n  source = "../modules/function"\n  name   = "${name}"\n}\n`;
    const changed = { "east/main.tf": call("east"), "west/main.tf": call("west") };
    const pull = await approvedPull(world, changed, { inputs: { parallelism: "2" } });
    expect((await apply(world, pull, { inputs: { parallelism: "2" } })).result).toBe("applied");
    for (const state of ["east", "west"]) {
      const resources = world.resources(state);
      expect(resources["module.function.local_file.function"].content_sha256).toBe(
        resources["module.function.data.archive_file.code"].output_sha256,
      );
    }
  },
);

story(
  "a plan that writes into `.git`, or anywhere else, is refused",
  {
    needs: ["tofu", "providers"],
    files: (world) =>
      Object.fromEntries(["git", "above", "elsewhere"].map((dir) => [`${dir}/backend.tf`, world.backend(dir)])),
  },
  async (world) => {
    const elsewhere = mkdtempSync("/dev/shm/planlock-");
    try {
      const files = {
        "git/main.tf": zipping("../.git/code.zip"),
        "above/main.tf": zipping("../../code.zip"),
        "elsewhere/main.tf": zipping(join(elsewhere, "code.zip")),
      };
      const pull = world.openPull({ files });
      await world.last();
      expect(stackTable(pull)).toEqual({ git: "Plan failed", above: "Plan failed", elsewhere: "Plan failed" });
      expect(pull.comment).toMatch(/git:.*`\.\.\/\.git\/code\.zip`, which is in git.*s own folder/);
      for (const stack of ["above", "elsewhere"])
        expect(pull.comment).toMatch(new RegExp(`${stack}:.*code\\.zip\`, which is neither in the workspace`));
    } finally {
      rmSync(elsewhere, { recursive: true });
    }
  },
);

const REPLACE = ["cp", "main.tf", "code.zip"];
const UPLOAD = `resource "terraform_data" "upload" {
  provisioner "local-exec" {
    command = "cp \${data.archive_file.code.output_path} uploaded.zip"
  }
}
`;

story(
  "a plan whose archive a step removes or replaces is refused",
  {
    needs: ["tofu", "providers"],
    files: (world) => ({
      ".github/planlock.yml": JSON.stringify({
        workflows: Object.entries({ removed: ["rm", "code.zip"], replaced: REPLACE, scripted: REPLACE }).map(
          ([dir, cmd]) => ({
            tag_query: `dir:${dir}`,
            plan: [{ type: "init" }, { type: "plan" }, { type: "run", cmd }],
          }),
        ),
      }),
      ...Object.fromEntries(
        ["removed", "replaced", "scripted"].map((dir) => [`${dir}/backend.tf`, world.backend(dir)]),
      ),
    }),
  },
  async (world) => {
    const pull = world.openPull({
      files: {
        "removed/main.tf": zipping("code.zip"),
        "replaced/main.tf": zipping("code.zip"),
        "scripted/main.tf": zipping("code.zip").replace(/resource .*/s, () => UPLOAD),
      },
    });
    expect((await world.last()).result).toBe("plan-failed");
    expect(pull.comment).toMatch(/removed:.*`code.zip` was removed after the plan/);
    for (const stack of ["replaced", "scripted"])
      expect(pull.comment).toMatch(new RegExp(`${stack}:.*\`code.zip\` is no longer the one`));
  },
);
