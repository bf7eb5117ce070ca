import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { changeTo } from "./stacks.js";

const NAMES = ["east", "west"];

/** Neither stack's step can end before the other's has printed, so they must overlap. */
const files = (world) => ({
  ".github/planlock.yml": `
workflows:
  - tag_query: ""
    plan:
      - type: init
      - { type: run, cmd: [sh, ../meet.sh] }
      - type: plan
`,
  "meet.sh": `me=$(basename "$PWD")
echo "$me arrives"
touch "${world.dir}/$me"
until [ -e "${world.dir}/east" ] && [ -e "${world.dir}/west" ]; do sleep 0.1; done
echo "$me leaves"
`,
  ...Object.fromEntries(NAMES.map((name) => [`${name}/backend.tf`, world.backend(name)])),
});

story("stacks that run side by side each have one group in the log", { files }, async (world) => {
  world.openPull({ files: changeTo(NAMES) });
  const { log, result } = await world.last({ inputs: { parallelism: 2 } });
  expect(result).toBe("planned");

  const groups = new Map([...log.matchAll(/##\[group\]Plan (\w+)\n([^]*?)##\[endgroup\]/g)].map(([, ...rest]) => rest));
  for (const [name, other] of [NAMES, NAMES.toReversed()]) {
    expect(groups.get(name)).toMatch(new RegExp(`${name} arrives\n${name} leaves[^]*terraform_data.${name} will be`));
    expect(groups.get(name)).not.toContain(other);
  }
  expect(log).toMatch(/^\[1\/2\] (east|west): 1 to add$[^]*^\[2\/2\] (?!\1)\w+: 1 to add$/m);
});
