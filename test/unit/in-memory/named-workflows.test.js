// Where two workflows have stacks of one name, people must be able to tell them apart.
import { expect } from "@jest/globals";
import { backend } from "../../simulator/team/code.js";
import { approved } from "./steps.js";
import { planIdOn, server, story } from "./story.js";

const forEnvironment = (name) => ({ name, inputs: { "working-directory": "app", "backend-config": `prefix=${name}` } });
const devAndProd = { files: { "app/backend.tf": backend() }, workflows: ["dev", "prod"].map(forEnvironment) };
const workflowsIn = (texts) => texts.map((text) => /\*\*Workflow:\*\* `(\w+)\.yml`/.exec(text)?.[1]).sort();

story("each drift issue names its workflow", devAndProd, async (world) => {
  world.push(server("app", "small"));
  await world.sweep();
  await world.checkDrift();
  expect(world.issues.map(({ title }) => title)).toEqual(
    ["dev", "prod"].map((name) => `Unapplied changes in app (${name}.yml for app)`),
  );
  expect(workflowsIn(world.issues.map(({ body }) => body))).toEqual(["dev", "prod"]);
});

story("so does each reply, and each reminder", devAndProd, async (world) => {
  const pull = world.openPull(server("app", "small"));
  await world.settle();
  await world.command(pull, "mira", "apply");
  expect(workflowsIn(pull.replies.filter((text) => text.includes("### Refused")))).toEqual(["dev", "prod"]);

  pull.merge("maya", "merge", { bypass: true });
  await world.settle();
  expect(workflowsIn(world.issues.map(({ body }) => body))).toEqual(["dev", "prod"]);
});

story("a workflow that the default branch still runs is not retired", devAndProd, async (world) => {
  const pull = await approved(world, server("app", "small"));
  await world.command(pull, "mira", `apply ${planIdOn({ body: pull.comment })}`);
  const [retire] = /retire \w{8}/.exec(pull.comment);
  expect(await world.command(pull, "maya", `${retire} --reason slow`)).toContain(
    "The default branch still runs `prod.yml`",
  );
  expect(pull.gate.state).toBe("pending");
});
