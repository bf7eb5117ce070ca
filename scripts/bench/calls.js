// What one pull request costs in API calls and round trips, alone and with ten others waiting for its lock.
import assert from "node:assert/strict";
import pMap from "p-map";
import { range } from "./measure.js";
import { inSequence, slowDown } from "./network.js";
import { inWorld } from "./world.js";

const resource = (name, input = "small") => `resource "terraform_data" "${name}" {\n  input = "${input}"\n}\n`;
const files = (world) => ({ "app/backend.tf": world.backend("app"), "app/main.tf": resource("server") });
const count = (calls, wanted) => calls.filter(({ kind }) => kind === wanted).length;

/** The repository is in use: it has a ledger, and a state. */
async function openFirst(world) {
  world.seed("app", { server: { input: "small" } });
  world.openPull({ files: { "README.md": "# Infrastructure\n" } }).merge();
  await world.settle();
  return world.openPull({ files: { "app/main.tf": resource("server", "large") } });
}

async function apply(world, pull) {
  pull.approve("tomas");
  pull.say("mira", "planlock apply");
  assert.equal((await world.last()).result, "applied");
}

async function alone(world) {
  const pull = await openFirst(world);
  const [spans, first] = [slowDown(world), world.calls.length];
  assert.equal((await world.last()).result, "planned");
  const planRoundTrips = inSequence(spans.splice(0));
  await apply(world, pull);
  const applyRoundTrips = inSequence(spans);
  world.faults.clear();
  pull.merge();
  await world.settle();
  const calls = world.calls.slice(first);
  return {
    planRoundTrips,
    applyRoundTrips,
    restCallsPerPull: count(calls, "rest"),
    graphqlCallsPerPull: count(calls, "graphql"),
  };
}

async function withTenWaiting(world) {
  const pull = await openFirst(world);
  await world.settle();
  const waiters = range(10).map((index) =>
    world.openPull({ files: { [`app/${index}.tf`]: resource(`other_${index}`) } }),
  );
  await pMap([...world.events], (event) => world.run(event), { concurrency: 2 });
  for (const { gate } of waiters) assert.match(gate.description, /^Waiting/);

  const first = world.calls.length;
  await apply(world, pull);
  pull.merge();
  await world.settle();
  assert.equal(waiters.filter(({ gate }) => gate.description === "Plan: 1 to add.").length, 1);
  const calls = world.calls.slice(first);
  return { restCallsTenWaiting: count(calls, "rest"), graphqlCallsTenWaiting: count(calls, "graphql") };
}

export const prepare = () => async () => ({
  ...(await inWorld(files, alone)),
  ...(await inWorld(files, withTenWaiting)),
});
