// Many pull requests at once: twenty that write to the ledger together, and a push under sixty that are open.
import assert from "node:assert/strict";
import pMap from "p-map";
import { stackName } from "./bare.js";
import { range } from "./measure.js";
import { slowDown } from "./network.js";
import { inWorld, timeStep } from "./world.js";

const code = (index, size) => ({
  [`${stackName(index)}/main.tf`]: `resource "terraform_data" "server" {\n  input = "${index}-${size}"\n}\n`,
});
const stacks = (count) => (world) =>
  Object.assign(
    {},
    ...range(count).map((index) => ({
      [`${stackName(index)}/backend.tf`]: world.backend(stackName(index)),
      ...code(index, "small"),
    })),
  );

/** Opens a pull request for each of these stacks, and has it recorded and locked. That takes no engine. */
async function lockEach(world, indexes, concurrency) {
  for (const index of indexes) world.openPull({ files: code(index, "large") });
  const lock = async (event) => assert.equal((await world.run(event, { action: "lock-acquire" })).result, "locked");
  await pMap([...world.events], lock, { concurrency });
}

/** A job's write lasts from its first try at a push to the end of its last. */
async function slowestOfTwenty(world) {
  await lockEach(world, [20], 1);
  const spans = slowDown(world);
  await lockEach(world, range(20), 20);
  const pushes = spans.filter(({ path, query }) => (path + query).endsWith("git-receive-pack"));
  const took = (job) => {
    const own = pushes.filter(({ jobId }) => jobId === job);
    return (own.at(-1).end - own[0].start) / 1000;
  };
  return Math.max(...pushes.map(({ jobId }) => took(jobId)));
}

/** The push edits one of 500 stacks, which no pull request touches. */
const pushUnder = (open) =>
  inWorld(stacks(500), async (world) => {
    await lockEach(world, range(open), 2);
    slowDown(world);
    const tip = world.push("main", code(499, "large"));
    const { seconds, result, log } = await timeStep(world);
    assert.equal(result, "done", log);
    assert.equal(Object.values(world.ledger().changes).filter(({ base }) => base === tip).length, open);
    return seconds;
  });

export const prepare = () => async () => {
  const [pushOneOpenSeconds, pushSixtyOpenSeconds] = [await pushUnder(1), await pushUnder(60)];
  return {
    pushSixtyOpen: pushSixtyOpenSeconds / pushOneOpenSeconds,
    ledgerTwentyWriters: await inWorld(stacks(21), slowestOfTwenty),
    ...{ pushOneOpenSeconds, pushSixtyOpenSeconds },
  };
};
