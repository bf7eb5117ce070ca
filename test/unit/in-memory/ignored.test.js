import { expect } from "@jest/globals";
import { commit } from "../../simulator/team/people.js";
import { approved, openInto, serverStack } from "./steps.js";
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

const ignoring = { files: { ...serverStack("app"), ...stack("net"), ...config({ ignore: ["app"] }) } };

story("a pull request that ends an `ignore` plans the stack", ignoring, async (world) => {
  const pull = await approved(world, config({}));
  expect(pull.gate.state).toBe("pending");
  await world.command(pull, "mira", "apply");
  expect([world.serverIn("app"), pull.gate.state]).toEqual(["small", "success"]);
});

const released = { files: { ...stack("net"), ...config({ destination_branches: ["main", "release"] }) } };

story("one that ignores a stack of another branch deletes nothing, and hides no edit", released, async (world) => {
  const files = { ...world.objects.filesOf(world.tip), ...serverStack("app") };
  world.hub.repository.setRef("refs/heads/release", commit(world, [world.tip], files, "mira"));
  const ignores = openInto(world, "release", config({ ignore: ["app"] }));
  const edits = openInto(world, "release", { ...server("app", "large"), ...config({ ignore: ["app"] }) });
  await world.settle();
  expect(ignores.statuses["planlock/gate/release"].state).toBe("success");
  expect(edits.statuses["planlock/gate/release"].state).toBe("failure");
  expect(edits.comment).toContain("edits `app` and also has it ignored");
});
