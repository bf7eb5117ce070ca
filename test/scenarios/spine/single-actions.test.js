import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { activeLocks, addresses, apply, approvedPull, change, files, resource } from "./app.js";

story("plan, apply-saved-plan and lock-release each work as a job's only step", { files }, async (world) => {
  const pull = await approvedPull(world, change, { action: "plan" });
  expect(pull.check).toMatchObject({ status: "completed", title: expect.stringContaining("1 to add") });
  expect(world.runs[0].stepSummary).toContain("terraform_data.cache will be created");
  expect(activeLocks(world)).toEqual([]);

  expect((await apply(world, pull, { action: "apply-saved-plan" })).result).toBe("applied");
  expect(addresses(world)).toEqual(["terraform_data.cache"]);
  expect(activeLocks(world)).toHaveLength(1);

  pull.merge();
  const closed = world.events.find(({ name }) => name === "pull_request");
  expect((await world.run(closed, { action: "lock-release" })).result).toBe("released");
  expect(activeLocks(world)).toEqual([]);
});

story("steps chained by `request` work on the tree that lock-acquire pinned", { files }, async (world) => {
  const pull = world.openPull({ files: change });
  const inputs = ([first]) => ({ request: first.outputs.request });
  const run = await world.last({
    steps: ["lock-acquire", { action: "plan", inputs }, { action: "lock-release", inputs, always: true }],
    beforeStep: ({ action }) => action === "plan" && world.push("main", { "app/queue.tf": resource("queue") }),
  });

  expect(run.steps.map(({ code, result }) => [code, result])).toEqual([
    [0, "locked"],
    [0, "planned"],
    [0, "held"],
  ]);
  expect(pull.comment).toContain("terraform_data.cache will be created");
  expect(pull.comment).not.toContain("terraform_data.queue");
  expect(pull.gate).toEqual({ state: "pending", description: expect.stringContaining("stale") });
  expect(activeLocks(world)).toHaveLength(1);
});
