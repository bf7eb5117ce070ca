// A merge group may wait long for other checks, so its gate is taken back when its evidence goes.
import { expect } from "@jest/globals";
import { approved } from "./steps.js";
import { config, server, stack, story } from "./story.js";

for (const example of ["one-job.yml", "split-jobs.yml"]) {
  story(`${example}: a rollback fails the group`, { files: stack("app"), example }, async (world) => {
    const pull = await approved(world, server("app", "small"));
    await world.command(pull, "mira", "apply");
    const group = pull.enqueue("mira");
    await world.settle();
    expect(group.gate.state).toBe("success");
    await world.command(pull, "mira", "rollback");
    expect([world.serverIn("app"), group.gate.state]).toEqual([undefined, "failure"]);
  });

  const files = { ...stack("app"), ...config({ mode: "after-merge" }) };
  story(`${example}: so does the end of the mode that would apply it`, { files, example }, async (world) => {
    const group = (await approved(world, server("app", "small"))).enqueue("mira");
    world.push({ "README.md": "Hello" });
    await world.settle();
    expect(group.gate.state).toBe("success");
    world.push(config({}));
    await world.settle();
    expect(group.gate.state).toBe("failure");
  });
}
