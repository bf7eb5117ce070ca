import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { locateTools } from "../../../scripts/tools/locate.js";
import { story } from "../../world/story.js";
import { marker } from "../monorepo/marker.js";
import { parent, unit } from "../monorepo/units.js";
import { pathWith } from "./releases.js";

story(
  "a tool that is too old is refused by name, before it is given any work",
  {
    files: (world) => ({
      ".github/planlock.yml": `engine: { name: tofu }\nworkflows:\n  - { tag_query: "dir:app", engine: { name: terraform } }\n`,
      "app/backend.tf": world.backend("app"),
      "live/root.hcl": parent(world),
      "modules/db/main.tf": marker("db"),
    }),
  },
  async (world) => {
    const bin = join(world.dir, "old");
    const saying = (name, text) => writeFileSync(join(bin, name), `#!/bin/sh\necho '${text}'\n`, { mode: 0o755 });
    mkdirSync(bin);
    symlinkSync(locateTools().tofu, join(bin, "tofu"));
    saying("terraform", '{"terraform_version": "1.3.9"}');
    saying("terragrunt", "terragrunt version v0.67.16");

    const pull = world.openPull({ files: { "app/main.tf": marker("app"), "live/db/terragrunt.hcl": unit("db") } });
    const run = await world.last({ env: { PATH: pathWith(bin) }, inputs: { engine: "" } });
    expect(pull.comment).toContain("Terraform 1.3.9 is too old: planlock needs 1.5 or newer");
    expect(pull.comment).toContain("Terragrunt 0.67.16 is too old: planlock needs 0.79 or newer");

    saying("terragrunt", "terragrunt version latest");
    await run.rerun({ env: { PATH: pathWith(bin) }, inputs: { engine: "" } });
    expect(pull.comment).toContain("This Terragrunt is too old");
  },
);
