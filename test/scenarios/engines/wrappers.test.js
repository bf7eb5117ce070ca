import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { locateTools } from "../../../scripts/tools/locate.js";
import { onBothEngines } from "../../world/story.js";
import { pathWith } from "./releases.js";

/** What the setup actions leave behind. Without GITHUB_OUTPUT, their wrapper prints its outputs as commands. */
function setUp(world, engine) {
  const bin = join(world.dir, "set-up");
  const variable = `${engine.toUpperCase()}_CLI_PATH`;
  mkdirSync(bin);
  symlinkSync(locateTools()[engine], join(bin, `${engine}-bin`));
  const wrapper = `#!/bin/sh
touch "$${variable}/used"
"$${variable}/${engine}-bin" "$@"
code=$?
echo "::set-output name=exitcode::$code"
[ $code = 0 ] || [ $code = 2 ]
`;
  writeFileSync(join(bin, engine), wrapper, { mode: 0o755 });
  return { used: join(bin, "used"), env: { PATH: pathWith(bin), [variable]: bin } };
}

onBothEngines(
  "a setup action's wrapper stands before neither planlock nor a hook",
  { files: (world) => ({ "app/backend.tf": world.backend("app") }) },
  async (world) => {
    const { used, env } = setUp(world, world.engine);
    world.openPull({
      files: {
        ".github/planlock.yml": `hooks: { plan: { pre: [{ type: run, cmd: [${world.engine}, version] }] } }`,
        "app/main.tf": 'resource "terraform_data" "a" {}\n',
      },
    });
    const { result, log } = await world.last({ env });
    expect(result).toBe("planned");
    expect(log).toMatch(/(OpenTofu|Terraform) v1/);
    expect(existsSync(used)).toBe(false);
  },
);
