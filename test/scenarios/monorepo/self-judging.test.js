import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { marker } from "./marker.js";
import { stackTable } from "./stack-table.js";
import { approveAndApply, runNewest } from "./turns.js";

const STACKS = ["listed", "flagged", "unwatched", "manual"];

story(
  "a pull request cannot hide a stack by editing the configuration",
  { files: (world) => Object.fromEntries(STACKS.map((name) => [`${name}/backend.tf`, world.backend(name)])) },
  async (world) => {
    const pull = world.openPull({
      files: {
        ...Object.fromEntries(STACKS.map((name) => [`${name}/main.tf`, marker(name)])),
        ".github/planlock.yml": `
enabled: false
ignore: [listed]
dirs:
  flagged: { ignore: true }
  unwatched: { when_modified: { file_patterns: [] } }
  manual: { when_modified: { autoplan: false, file_patterns: ["!**"] } }
`,
      },
    });
    await runNewest(world);
    expect(stackTable(pull)).toEqual({ listed: "Saved", flagged: "Saved", unwatched: "Saved", manual: "Not planned" });
    expect(pull.gate.state).toBe("pending");
  },
);

const onlyFrom = (sources) => `destination_branches:\n  - { branch: main, source_branches: ${sources} }\n`;

story(
  "a pull request cannot loosen destination_branches, even with an approval",
  { files: (world) => ({ ".github/planlock.yml": onlyFrom("[staging]"), "app/backend.tf": world.backend("app") }) },
  async (world) => {
    const pull = world.openPull({
      branch: "shortcut",
      files: { ".github/planlock.yml": onlyFrom('["*"]'), "app/main.tf": marker("app") },
    });
    const run = await approveAndApply(world, pull);
    const reason = "`shortcut` may not be merged into `main`, which takes pull requests only from `staging`.";
    expect(run.result).toBe("refused");
    expect(pull.replies).toEqual([expect.stringContaining(reason)]);
    expect(pull.gate).toEqual({ state: "failure", description: reason.replaceAll("`", "") });
    expect(world.calls.filter(({ kind }) => kind === "state")).toEqual([]);
  },
);
