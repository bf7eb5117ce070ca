import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { activeLocks, change, files, resource } from "./app.js";
import { expectRefusedApply } from "./refusal.js";

story("a docs-only pull request passes the gate without a lock or a plan", { files }, async (world) => {
  const pull = world.openPull({ files: { "docs/runbook.md": "# Runbook\n" } });

  expect(await world.last()).toMatchObject({ code: 0, result: "no-changes" });
  expect(pull.gate).toEqual({ state: "success", description: "No stack is affected." });
  expect(world.deployments).toEqual([]);
  expect(world.calls.filter(({ kind }) => kind === "state")).toEqual([]);
});

story(
  "without a key the plan is speculative, and the comment says how to create one",
  { files, inputs: { "encryption-key": "" } },
  async (world) => {
    const command = "openssl rand -base64 32 | gh secret set PLANLOCK_KEY";
    const pull = world.openPull({ files: change });

    expect((await world.last()).code).toBe(0);
    expect(pull.comment).toMatch(/Speculative[^]*terraform_data\.cache will be created/);
    expect(pull.comment.replaceAll("&#124;", "|")).toContain(command);
    expect(world.artifacts.flatMap((artifact) => Object.keys(artifact.files))).toEqual([
      expect.stringMatching(/\.json$/),
    ]);
    expect(pull.gate.state).not.toBe("success");
  },
);

story("a second pull request waits, and is told who holds the lock", { files }, async (world) => {
  world.openPull({ files: change });
  expect(await world.last({ action: "lock-acquire" })).toMatchObject({ result: "locked", summary: "#1 holds `app`." });

  const second = world.openPull({ author: "ines", files: { "app/queue.tf": resource("queue") } });
  expect(await world.last()).toMatchObject({ code: 0, result: "waiting" });
  expect(second.comment).toMatch(/#1 holds `app`.*number 1 in the queue/);
  expect(second.gate).toEqual({ state: "pending", description: expect.stringContaining("#1 holds app") });
  expect(activeLocks(world)).toEqual([expect.objectContaining({ description: expect.stringContaining("#1") })]);

  second.approve("tomas");
  await expectRefusedApply(world, second, {
    code: 0,
    result: "waiting",
    cause: /#1 holds `app`/,
    remedy: /will not start by itself.*its turn brings/,
  });
});
