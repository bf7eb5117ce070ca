// A force push replaces a merge, and GitHub drops the merge's commit.
import { expect } from "@jest/globals";
import { amendTip, approved, HOUR, landed, serverStack, without } from "./steps.js";
import { config, stack, story } from "./story.js";

const files = { ...stack("net"), ...config({}) };
const VARIANTS = { dirs: { app: { workspaces: { blue: {}, green: {} } } } };

story("the sweep reports a stack that a force push has deleted along with its merge", { files }, async (world) => {
  await landed(world, serverStack("app"), "apply");
  world.clock.advance(HOUR);
  amendTip(world, without(serverStack("app")));
  await world.sweep();
  expect(world.issues.map(({ title }) => title)).toEqual(["A push to main deleted stacks that may still be running"]);
  expect(world.issues[0].body).toContain("- `app`");
});

async function breakByAmending(world) {
  await landed(world, { ...serverStack("app"), ...config(VARIANTS) }, "apply");
  world.clock.advance(HOUR);
  amendTip(world, config({ ...VARIANTS, automerg: true }));
  await world.settle();
}

story(
  "putting back the last valid configuration does not lose the stacks of a replaced merge",
  { files },
  async (world) => {
    await breakByAmending(world);
    const repair = await approved(world, config({}));
    expect(repair.gate.state).not.toBe("success");
    expect(repair.comment).toContain("app@blue");
    expect(repair.comment).toContain("| `app` |");
  },
);

story("correcting the configuration of a replaced merge deletes nothing", { files }, async (world) => {
  await breakByAmending(world);
  expect((await approved(world, config(VARIANTS))).gate.state).toBe("success");
});
