// New comments that mention whoever has to act.
import { expect } from "@jest/globals";
import { approved, dispatch, extra, inBothLayouts, serverStack, sweepAt } from "./steps.js";
import { server, stack, story } from "./story.js";

const files = stack("app");
const mentions = ({ replies }) => replies.flatMap((text) => /^@.*/m.exec(text) ?? []);

async function open(world, edits, author) {
  const pull = world.openPull(edits, author);
  await world.settle();
  return pull;
}

inBothLayouts("a holder is told once, and a waiter at its turn", { files }, async (world) => {
  const holder = await approved(world, server("app", "small"));
  const [first, second] = [await open(world, extra("app"), "ines"), await open(world, extra("app", '"2"'), "rana")];
  await world.command(holder, "mira", "apply");
  await world.sweep();
  expect(mentions(holder)).toEqual([expect.stringMatching(`^@mira .*#${first.number} waits for it`)]);
  expect([mentions(first), mentions(second)]).toEqual([[], []]);

  holder.merge("mira");
  await world.settle();
  await world.sweep();
  expect(mentions(first)).toEqual([expect.stringMatching(`^@ines The wait is over.*#${second.number} waits`)]);
  expect(mentions(second)).toEqual([]);
});

story("whoever asked for a run is told of its turn", { files: serverStack("app") }, async (world) => {
  const holder = await approved(world, extra("app"));
  await dispatch(world, "ines", "run app");
  await world.command(holder, "mira", "unlock");
  expect(mentions(world.issues[0])).toEqual([expect.stringContaining("@ines The wait is over: the run now has")]);
});

inBothLayouts("the author of work that is applied and long unmerged is reminded once", { files }, async (world) => {
  const pull = await approved(world, server("app", "small"));
  await sweepAt(world, "2027-01-04T20:00Z");
  await world.command(pull, "tomas", "apply");
  await sweepAt(world, "2027-01-05T19:00Z");
  expect(mentions(pull)).toEqual([]);
  await sweepAt(world, "2027-01-05T21:00Z");
  await sweepAt(world, "2027-01-09T21:00Z");
  expect(mentions(pull)).toEqual([
    expect.stringMatching(/^@mira .*`app` at 2027-01-04 20:0. UTC, and is still not merged/),
  ]);
});
