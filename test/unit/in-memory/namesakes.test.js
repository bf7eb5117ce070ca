// `accept` and `restore` where two workflows give one name to different states.
import { expect } from "@jest/globals";
import { backend } from "../../simulator/team/code.js";
import { alarmsIn, approvalIn, writeState } from "./record.js";
import { approved, extra, landed, without } from "./steps.js";
import { server, stack, story, workflowFor } from "./story.js";

const NAMES = ["dev", "prod"];
const forEnvironment = (name) => ({
  name,
  isOptional: true,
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

/** Gives a command, and returns every workflow's reply. */
async function repliesTo(world, thread, text) {
  const before = thread.replies.length;
  await world.command(thread, "maya", text);
  return thread.replies.slice(before);
}

function issueAbout(world, name) {
  const { contents } = Object.values(world.storedLedger.states).find(({ contents }) => contents.scope.startsWith(name));
  return alarmsIn(world).find(({ body }) => body.includes(contents.topic));
}

story("the refusal keeps the backup that was asked for", devAndProd, async (world) => {
  const pull = await emptyBoth(world);
  await world.command(pull, "mira", "restore app --from 9a930c");
  expect(commandFor(pull, "dev")).toContain("--from 9a930c --workflow");
});

story("an approval that finds no request is answered", devAndProd, async (world) => {
  const pull = await emptyBoth(world);
  const mistyped = "restore app --approve 12345678 --reason why";
  expect(await repliesTo(world, pull, mistyped)).toHaveLength(2);
  const issue = issueAbout(world, "dev");
  expect(await repliesTo(world, issue, mistyped)).toEqual([expect.stringContaining("No restore of `app`")]);

  const approval = approvalIn(await world.command(issue, "mira", "restore app"));
  expect(await repliesTo(world, pull, approval)).toEqual([expect.stringContaining("is restored")]);
  expect(await repliesTo(world, pull, approval)).toEqual([expect.stringContaining("No restore of `app`")]);
});

story("the states of a deleted folder are still told apart", devAndProd, async (world) => {
  const pull = await emptyBoth(world);
  pull.close("mira");
  world.push(without({ ...devAndProd.files, ...server("app") }));
  await world.sweep();
  await world.command(pull, "maya", "accept app --reason gone");
  expect(blockedIn(world).sort()).toEqual(NAMES);
  await world.command(issueAbout(world, "dev"), "maya", "accept app --reason gone");
  expect(blockedIn(world)).toEqual(["prod"]);
});

async function retireProd(world) {
  const pull = await emptyBoth(world);
  const { tag } = world.storedLedger.scopes.find(({ workflows }) => workflows[0].file === "prod.yml");
  const issues = NAMES.map((name) => issueAbout(world, name));
  world.push(without(world.workflows.filesOf(world.workflows.all.at(-1))));
  await world.sweep();
  expect(await world.command(pull, "maya", `retire ${tag} --reason gone`)).toContain("No gate waits");
  return { pull, prod: issues[1] };
}

const stillBlocked = (world) => Object.values(world.storedLedger.states).filter(({ contents }) => contents?.blocked);

story("a retired workflow's issue does not reach the state of the one that is left", devAndProd, async (world) => {
  const { prod } = await retireProd(world);
  expect(await world.command(prod, "mira", "restore app")).toContain("does not open in this workflow");
  await world.command(prod, "maya", "accept app --reason gone");
  await world.command(prod, "maya", "accept app --reason again");
  expect([prod.state, stillBlocked(world).length]).toEqual(["closed", 1]);
});

story("nor is its state accepted with that one", devAndProd, async (world) => {
  const { pull, prod } = await retireProd(world);
  await world.command(pull, "maya", "accept app --reason known");
  expect([prod.state, blockedIn(world)]).toEqual(["open", ["prod"]]);
});

story(
  "a state that its stack has left is accepted, and a second `accept` is answered",
  { files: { ...stack("app"), ...stack("net") }, workflows: [workflowFor("app"), workflowFor("net")] },
  async (world) => {
    await landed(world, { ...server("app", "small"), ...server("net", "small") }, "apply");
    world.cloud.states.set("new", world.cloud.state("app"));
    writeState(world, () => ({}));
    await world.checkDrift();
    const [issue] = alarmsIn(world);
    world.push(stack("app", "new"));
    await world.sweep();
    await world.command(issue, "maya", "accept app --reason moved");
    expect(issue.state).toBe("closed");
    expect(await repliesTo(world, issue, "accept app --reason moved")).toEqual([
      expect.stringContaining("None of those"),
    ]);
  },
);

story("`status` says whose state is blocked", devAndProd, async (world) => {
  expect(await world.command(await emptyBoth(world), "mira", "status")).toMatch(/No apply runs on `app` \(dev\.yml/);
});
