import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { marker, markersIn } from "./marker.js";
import { stackTable } from "./stack-table.js";
import { approveAndApply, runNewest } from "./turns.js";

story(
  "two directories on one state share a lock",
  { files: (world) => ({ "blue/backend.tf": world.backend("one"), "green/backend.tf": world.backend("one") }) },
  async (world) => {
    world.openPull({ files: { "blue/main.tf": marker("blue") } });
    await runNewest(world);
    const second = world.openPull({ author: "ines", files: { "green/main.tf": marker("green") } });
    await runNewest(world);
    expect(second.gate).toEqual({ state: "pending", description: expect.stringContaining("#1 holds") });
    expect(stackTable(second)).toEqual({ green: "Speculative" });
  },
);

// The address comes from the job, so no reading of the code can tell that it is the same for both.
const CONFIG = `
workflows:
  - tag_query: ""
    plan: [&init { type: init, extra_args: [-backend-config=address=$STATE] }, { type: plan }]
    apply: [*init, { type: apply }]
`;
const BACKEND = 'terraform {\n  backend "http" {}\n}\n';

story(
  "two stacks that turn out to open one state share its lock",
  { files: { ".github/planlock.yml": CONFIG, "blue/backend.tf": BACKEND, "green/backend.tf": BACKEND } },
  async (world) => {
    world.defaults.env.STATE = world.stateBackend.address("one");
    const first = world.openPull({ files: { "blue/main.tf": marker("blue") } });
    await runNewest(world);
    await approveAndApply(world, first);

    const second = world.openPull({ author: "ines", files: { "green/main.tf": marker("green") } });
    await runNewest(world);
    expect(second.gate).toEqual({ state: "pending", description: expect.stringContaining("#1 holds") });
    expect(stackTable(second)).toEqual({ green: "Speculative" });
    expect((await approveAndApply(world, second)).result).toBe("waiting");
    expect(markersIn(world, "one")).toEqual({ "terraform_data.blue": "blue" });
  },
);
