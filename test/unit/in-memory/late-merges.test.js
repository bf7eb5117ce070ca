// The mode becomes `after-merge`, and a later push is handled before planlock hears of an earlier merge.
import { expect } from "@jest/globals";
import { amendTip, approved, landed, serverStack, without } from "./steps.js";
import { config, planIdOn, server, stack, story } from "./story.js";

const HOUR = 3_600_000;
const afterMerge = config({ mode: "after-merge" });

async function mergeUnheard(world, pull, laterEdits) {
  pull.merge("maya", "merge", { bypass: true });
  world.pending.length = 0;
  world.push(laterEdits);
  // The push's run can still write the ledger, but cannot ask which pull requests are merged.
  world.hub.budgets.leave(0);
  await world.settle();
  world.clock.advance(HOUR);
  await world.sweep();
}

for (const [merge, edits, laterEdits] of [
  ["a merge from before the change of mode", {}, afterMerge],
  ["the merge that changes the mode", afterMerge, { "README.md": "Infrastructure\n" }],
])
  story(`${merge} is put on the branch's issue`, { files: stack("app") }, async (world) => {
    await mergeUnheard(world, await approved(world, { ...server("app", "small"), ...edits }), laterEdits);
    expect(world.serverIn("app")).toBeUndefined();
    const [issue] = world.issues;
    await world.command(issue, "tomas", `apply ${planIdOn(issue)}`);
    expect(world.serverIn("app")).toBe("small");
  });

story("a stack that the merge deletes is not lost from sight", { files: stack("net") }, async (world) => {
  await landed(world, serverStack("app"), "apply");
  await mergeUnheard(world, await approved(world, without(serverStack("app"))), afterMerge);
  const [issue] = world.issues;
  await world.command(issue, "mira", "destroy app");
  await world.command(issue, "tomas", `apply ${planIdOn(world.issues[0])}`);
  expect(world.serverIn("app")).toBeUndefined();
});

for (const method of ["merge", "squash"])
  story(
    `an unapplied ${method} whose commit is amended before any run is reported`,
    { files: stack("net") },
    async (world) => {
      await world.sweep();
      world.openPull(serverStack("app")).merge("maya", method, { bypass: true });
      amendTip(world, { "README.md": "Infrastructure\n" });
      world.clock.advance(HOUR);
      await world.settle();
      await world.sweep();
      expect(world.issues.map(({ body }) => body)).toEqual([expect.stringContaining("`app`")]);
    },
  );

story(
  "a deletion is not lost when a force push has dropped the last commit that was applied",
  { files: { ...stack("net"), ...afterMerge } },
  async (world) => {
    await landed(world, serverStack("app"));
    const pull = await approved(world, without(serverStack("app")), "destroy app");
    await landed(world, server("net", "small"));
    amendTip(world, { "README.md": "Infrastructure\n" });
    world.pending.length = 0;
    pull.merge("mira");
    await world.settle();
    await world.sweep();
    expect(world.serverIn("app")).toBeUndefined();
  },
);
