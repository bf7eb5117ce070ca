import { expect } from "@jest/globals";
import { command, open, runNewest, sweep } from "../locks/events.js";
import { shownLocks } from "../locks/shown-locks.js";
import { adding, objectsIn, stacks } from "../locks/stacks.js";
import { acrossUpgrade } from "./across.js";

/** It fails before the engine applies, so the next plan is still the approved one. */
const FRAGILE = {
  tag_query: "",
  apply: [{ type: "init" }, { type: "run", cmd: ["sh", "-c", 'test -z "$$OUTAGE"'] }, { type: "apply" }],
};

acrossUpgrade(
  "a merge that was left outstanding is applied from its issue, on its pull request's approval",
  { files: stacks(["app"], { mode: "after-merge", workflows: [FRAGILE] }) },
  async (world, upgrade) => {
    const pull = await open(world, { files: adding("cache", "app") });
    pull.approve("tomas");
    pull.merge();
    expect((await runNewest(world, { on: "push", env: { OUTAGE: "1" } })).result).toBe("apply-failed");
    const [issue] = world.issues;
    const locks = shownLocks(world);
    expect(locks).toHaveLength(1);

    upgrade();
    await sweep(world);
    expect([issue.state, shownLocks(world)]).toEqual(["open", locks]);

    expect((await command(world, issue, "mira", "planlock plan")).result).toBe("applied");
    expect(objectsIn(world, "app")).toEqual(["cache"]);
    expect(pull.comment).toMatch(/Merged, and applied[^]*Applied `app`.*approved by @tomas/);
    expect(world.issues).toMatchObject([{ state: "closed" }]);
    expect(shownLocks(world)).toEqual([]);
  },
);

acrossUpgrade(
  "a train that was killed between its merges arrives, and applies nothing twice",
  { files: stacks(["app"], { mode: "train" }), settings: { requiredStatuses: ["planlock/gate"] } },
  async (world, upgrade) => {
    const queued = async (name) => {
      const pull = await open(world, { files: adding(name, "app") });
      pull.approve("tomas");
      await command(world, pull, "mira", "planlock queue");
      return pull;
    };
    const states = () => world.pulls.map(({ state }) => state);
    await queued("a");
    await queued("b");
    world.dispatch({ command: "apply" });
    await runNewest(world, { killAt: { match: "pulls/merge", when: "after" } });
    expect(states()).toEqual(["merged", "open"]);
    expect(shownLocks(world)).toHaveLength(1);
    const { serial } = world.state("app");

    upgrade();
    await sweep(world);
    await world.next();
    expect(states()).toEqual(["merged", "merged"]);
    for (const pull of world.pulls) expect(pull.comment).toContain("approved by @tomas");
    expect([objectsIn(world, "app"), world.state("app").serial]).toEqual([["a", "b"], serial]);
    expect([shownLocks(world), world.issues]).toEqual([[], []]);
  },
);

acrossUpgrade(
  "a merge group that has passed stays in the queue",
  { files: stacks(["app"], { mode: "after-merge" }) },
  async (world, upgrade) => {
    const pull = await open(world, { files: adding("cache", "app") });
    const group = pull.enqueue();
    await world.last();
    expect(group.gate.state).toBe("success");

    upgrade();
    await sweep(world);
    expect(group.gate.state).toBe("success");
  },
);
