import { expect } from "@jest/globals";
import { adding, cuts, holders } from "./cut.js";

cuts({
  name: "plan",
  sample: {
    "between its lock and the lock's record": { match: "git/push", when: "after", repair: "sweep" },
    "in the middle of its upload": { match: "blob/upload", when: "after", repair: "re-run" },
  },

  prepare: (world) => world.openPull({ files: adding("cache") }),

  afterCut(_, pull) {
    expect(pull.gate?.state).not.toBe("success");
  },

  afterRepair(world, pull) {
    expect(pull.comment).toMatch(/### Plan: [^]*\| Saved as [^]*"terraform_data" "cache"/);
    expect(pull.gate).toEqual({ state: "pending", description: expect.stringMatching(/^Plan: /) });
    expect(holders(world)).toEqual(["#1"]);
    // Until the ledger knows that the plan was shown, no approval of it counts.
    expect(world.ledger().changes["#1"].stacks[0].shown.since).toEqual(expect.any(Number));
    expect(world.stateBackend.history).toEqual([]);
  },
});
