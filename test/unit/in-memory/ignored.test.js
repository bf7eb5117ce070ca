import { expect } from "@jest/globals";
import { config, planIdOn, server, stack, story } from "./story.js";

const mode = "after-merge";
const files = { ...stack("app"), ...stack("net"), ...config({ mode }) };

async function ignoreWhileOutstanding(world) {
  world.push(server("app", "small"));
  await world.settle();
  for (const edits of [config({ mode, ignore: ["app"] }), { "README.md": "Hello" }]) {
    world.push(edits);
    await world.settle();
    expect(world.issues.map(({ body }) => body)).toEqual([expect.stringContaining("`app`")]);
  }
  return world.issues[0];
}

for (const example of ["one-job.yml", "split-jobs.yml"]) {
  story(
    `${example}: an outstanding stack that is ignored stays until it is applied`,
    { files, example },
    async (world) => {
      const issue = await ignoreWhileOutstanding(world);
      await world.command(issue, "mira", "plan");
      await world.command(issue, "tomas", `apply ${planIdOn(issue)}`);
      expect([world.serverIn("app"), world.issues]).toEqual(["small", []]);

      world.push(server("app", "large"));
      await world.settle();
      expect([world.serverIn("app"), world.issues]).toEqual(["small", []]);
    },
  );
}

story("reverting an outstanding stack that is ignored closes the issue", { files }, async (world) => {
  await ignoreWhileOutstanding(world);
  world.push({ "app/server.tf": null });
  await world.settle();
  expect([world.serverIn("app"), world.issues]).toEqual([undefined, []]);
});
