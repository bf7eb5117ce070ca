import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { open, startNewest } from "../locks/events.js";
import { activeLocks, addresses, appWith, resource } from "./stacks.js";

const files = appWith({ mode: "after-merge" });

story(
  "three quick merges are applied in order, although one run is lost and one comes second",
  { files },
  async (world) => {
    const pulls = [];
    for (const name of ["a", "b", "c"])
      pulls.push(await open(world, { files: { [`app/${name}.tf`]: resource(name) } }));
    for (const pull of pulls) pull.approve("tomas");
    const [first, middle, last] = pulls;

    const { reached, resume } = world.faults.pause("state/write", { when: "before" });
    const merges = [first.merge("mira", "merge")];
    const working = startNewest(world, { on: "push" });
    await reached;
    merges.push(middle.merge("mira", "squash"), last.merge("mira", "rebase"));
    const second = await startNewest(world, { on: "push" }).finished;
    expect(second.code).toBe(0);
    expect(second.summary).toContain(`Run ${working.id} is applying`);

    resume();
    const run = await working.finished;
    expect(run).toMatchObject({ code: 0, result: "applied" });
    const writes = world.stateBackend.history.filter(({ type }) => type === "write");
    const states = writes.map(({ state }) => state.resources.map(({ name }) => name).join(""));
    expect([...new Set(states)]).toEqual(["a", "ab", "abc"]);
    for (const [index, { comment }] of pulls.entries()) {
      expect(comment).toContain("Merged, and applied");
      expect(comment).toContain(`at \`${merges[index].slice(0, 7)}\` by @mira, approved by @tomas`);
    }

    // Its checkout is the first merge, which lacks `b` and `c`.
    expect(await run.rerun()).toMatchObject({ code: 0, result: "no-changes" });
    expect(addresses(world)).toHaveLength(3);
    expect([world.issues, activeLocks(world)]).toEqual([[], []]);
  },
);
