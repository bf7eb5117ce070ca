// `accept` and `restore` where two workflows give one name to different states.
import { expect } from "@jest/globals";
import { backend } from "../../simulator/team/code.js";
import { alarmsIn, approvalIn, writeState } from "./record.js";
import { approved, extra, landed } from "./steps.js";
import { server, story } from "./story.js";

const NAMES = ["dev", "prod"];
const forEnvironment = (name) => ({
  name,
  inputs: { "working-directory": "app", "backend-config": `prefix=${name}`, "var-files": `${name}.tfvars` },
});
const devAndProd = {
  files: { "app/backend.tf": backend(), "app/dev.tfvars": "", "app/prod.tfvars": "" },
  workflows: NAMES.map(forEnvironment),
};

const blockedIn = (world) =>
  Object.values(world.storedLedger.states).flatMap(({ contents }) =>
    contents?.blocked ? contents.scope.split(".")[0] : [],
  );

/** Returns a pull request that changes both stacks. */
async function emptyBoth(world) {
  await landed(world, server("app", "small"), "apply");
  for (const state of [...world.cloud.states.keys()]) writeState(world, () => ({}), state);
  const pull = await approved(world, extra("app"));
  expect(blockedIn(world).sort()).toEqual(NAMES);
  return pull;
}

const commandFor = ({ replies }, name) =>
  /`planlock ([^`]*)`/.exec(replies.findLast((reply) => reply.includes(`that of \`${name}.yml\``)))[1];

story("`accept` lifts no block until it is told which workflow is meant", devAndProd, async (world) => {
  const pull = await emptyBoth(world);
  await world.command(pull, "maya", "accept app --reason known");
  expect(blockedIn(world).sort()).toEqual(NAMES);
  expect(await world.command(pull, "maya", "accept app --workflow 0 --reason known")).toContain("No workflow has");

  await world.command(pull, "maya", commandFor(pull, "dev"));
  expect(blockedIn(world)).toEqual(["prod"]);
  expect(await world.command(pull, "maya", commandFor(pull, "dev"))).toContain("None of those stacks");
  expect(blockedIn(world)).toEqual(["prod"]);
});

story("`restore` asks for one state only", devAndProd, async (world) => {
  const pull = await emptyBoth(world);
  await world.command(pull, "mira", "restore app");
  expect(Object.values(world.storedLedger.states).filter(({ contents }) => contents?.restore)).toEqual([]);
  await world.command(pull, "maya", approvalIn(await world.command(pull, "mira", commandFor(pull, "prod"))));
  expect(blockedIn(world)).toEqual(["dev"]);
});

story("a pull request that changes one of the stacks means that one", devAndProd, async (world) => {
  await emptyBoth(world);
  const pull = await approved(world, { "app/dev.tfvars": "# touched\n" });
  await world.command(pull, "maya", "accept app --reason known");
  expect(blockedIn(world)).toEqual(["prod"]);
  expect(alarmsIn(world).filter(({ state }) => state === "open")).toHaveLength(1);
});
