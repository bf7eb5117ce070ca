// What a lost ledger kept back is still kept back once it is rebuilt.
import { expect } from "@jest/globals";
import { Fault } from "../../simulator/runner/fault.js";
import { failingResource } from "../../simulator/team/code.js";
import { approved, extra, loseLedger, rebuild } from "./steps.js";
import { config, server, stack, story, workflowFor } from "./story.js";

for (const store of ["deployments", "issues"]) {
  const files = { ...stack("app"), ...config({ locks: { store } }) };

  story(`waiters keep their order, in ${store}`, { files }, async (world) => {
    const pulls = [];
    for (const size of ["small", "medium", "large"]) {
      pulls.push(world.openPull(server("app", size)));
      await world.settle();
    }
    const [holder, second, first] = pulls;
    await world.command(first, "maya", "lock --next --reason urgent");
    loseLedger(world);
    expect(await world.command(holder, "maya", "rebuild --reason lost")).toContain("2 waiters");

    await world.command(holder, "maya", "unlock --force --reason stuck");
    second.approve("tomas");
    await world.command(second, "mira", "apply");
    expect(world.serverIn("app")).toBeUndefined();
    first.approve("tomas");
    await world.command(first, "mira", "apply");
    expect(world.serverIn("app")).toBe("large");
  });

  story(`a freeze holds although no lock was held, in ${store}`, { files }, async (world) => {
    const notes = world.openPull({ "README.md": "Hello" });
    await world.command(notes, "maya", "freeze --reason moving the bucket");
    loseLedger(world);
    const pull = world.openPull(server("app", "small"));
    expect(await world.command(pull, "mira", "plan")).toContain("is missing");
    await world.command(pull, "maya", "rebuild --reason lost");

    await world.command(pull, "mira", "plan");
    pull.approve("tomas");
    expect(await world.command(pull, "mira", "apply")).toContain("moving the bucket");
    await world.command(pull, "maya", "unfreeze");
    await world.command(pull, "mira", "apply");
    expect(world.serverIn("app")).toBe("small");
  });

  story(`an unsaved state blocks its stack, in ${store}`, { files }, async (world) => {
    const pull = world.openPull(server("app", "small"));
    await world.settle();
    pull.approve("tomas");
    pull.say("mira", "planlock apply");
    const fault = new Fault("cannot save the state", { below: () => 0 });
    await world.finish(world.start(world.pending[0], { fault }));
    loseLedger(world);
    await world.command(pull, "maya", "rebuild --reason lost");

    pull.approve("tomas");
    await world.command(pull, "mira", "apply");
    expect([world.cloud.objects.size, pull.gate.state]).toEqual([1, "failure"]);
    world.cloud.states.set("app", world.cloud.unsaved.get("app"));
    await world.command(pull, "mira", "plan");
    expect([world.cloud.objects.size, pull.gate.state]).toEqual([1, "success"]);
  });
}

const afterMerge = { ...stack("app"), ...config({ mode: "after-merge" }) };

story("the issue of a failed merge closes once a fix is applied", { files: afterMerge }, async (world) => {
  const merge = async (edits) => {
    const pull = world.openPull(edits);
    await world.settle();
    pull.approve("tomas");
    pull.merge("mira", "squash");
    await world.settle();
  };
  await merge({ "app/fails.tf": failingResource("fails", "plain") });
  const [issue] = world.issues;
  loseLedger(world);
  await world.command(issue, "maya", "rebuild --reason lost");
  expect(issue.state).toBe("open");

  await merge({ "app/fails.tf": null, ...server("app", "small") });
  expect([world.serverIn("app"), issue.state]).toEqual(["small", "closed"]);
});

const trains = { ...stack("app"), ...config({ mode: "train" }) };

story("a pull request that has long been in a train's line is told to join again", { files: trains }, async (world) => {
  const [pull, notes] = [world.openPull(server("app", "small")), world.openPull({ "README.md": "Hello" })];
  await world.settle();
  pull.approve("tomas");
  // The train's run is lost, so that the line still stands.
  pull.say("tomas", "planlock queue");
  await world.finish(world.start(world.pending[0]));
  world.pending.length = 0;
  expect(pull.comment).toContain("Nothing to do");
  world.clock.advance(15 * 24 * 3_600_000);
  loseLedger(world);
  await world.command(notes, "maya", "rebuild --reason lost");
  await world.sweep();
  expect(pull.comment).not.toContain("Nothing to do");
  expect(pull.comment).toContain("planlock queue");

  pull.approve("tomas");
  await world.command(pull, "tomas", "queue");
  expect([pull.state, world.serverIn("app")]).toEqual(["merged", "small"]);
});

const twoTrains = { files: { ...trains, ...stack("net") }, workflows: [workflowFor("net"), workflowFor("app")] };

story("so is one in the line of a workflow other than the first", twoTrains, async (world) => {
  const notes = await approved(world, server("net", "small"));
  const pull = await approved(world, server("app", "small"));
  pull.say("tomas", "planlock queue");
  for (const delivery of [...world.pending]) await world.finish(world.start(delivery));
  world.pending.length = 0;
  const comments = () => JSON.stringify(pull.comments.filter(({ body }) => /^<!-- planlock:(plan|scope) /.test(body)));
  expect(comments()).toContain("Nothing to do");
  world.clock.advance(15 * 24 * 3_600_000);
  loseLedger(world);
  await world.command(notes, "maya", "rebuild --reason lost");
  await world.sweep();
  await world.sweep();
  expect(comments()).not.toContain("Nothing to do");
  expect(comments()).toContain("planlock queue");
});

for (const isFollowed of [false, true]) {
  const name = `a merge whose events were lost with the ledger is ${isFollowed ? "reported" : "planned"}`;
  story(name, { files: { ...afterMerge, ...stack("net") } }, async (world) => {
    const pull = world.openPull(server("app", "small"));
    await world.settle();
    pull.approve("tomas");
    pull.merge("mira");
    world.pending.length = 0;
    loseLedger(world);
    if (isFollowed) world.openPull(server("net", "small"));
    await world.sweep();
    const title = isFollowed ? "#1 was merged without being applied" : "Changes merged into main are not applied";
    expect(world.issues.map((issue) => issue.title)).toEqual([title]);
  });
}

story("a merge that was applied before the ledger was lost is left alone", { files: afterMerge }, async (world) => {
  const pull = world.openPull(server("app", "small"));
  await world.settle();
  pull.approve("tomas");
  pull.merge("mira");
  await world.settle();
  loseLedger(world);
  world.openPull({ "README.md": "Hello" });
  await world.sweep();
  expect([world.serverIn("app"), world.issues]).toEqual(["small", []]);
});

const merging = (rules) => ({ ...stack("app"), ...config({ mode: "after-merge", ...rules }) });

story("an unapplied merge keeps the rules from before it", { files: merging() }, async (world) => {
  const loose = merging({ apply_requirements: { checks: [{ approved: { enabled: false } }] } });
  world.push({ ...loose, ...server("app", "small") });
  await world.settle();
  loseLedger(world);
  await world.command(world.issues[0], "maya", "rebuild --reason lost");
  const next = world.openPull(extra("app"));
  await world.settle();
  next.merge("mira");
  await world.settle();
  expect([world.serverIn("app"), world.issues[0].body]).toEqual([
    undefined,
    expect.stringContaining("needs an approval"),
  ]);
});

story("so does one that waits for a lock", { files: { ...stack("app"), ...config({}) } }, async (world) => {
  const holder = await approved(world, extra("app"), "lock");
  await world.command(holder, "mira", "apply");
  world.push(merging());
  await world.settle();
  const loose = merging({ apply_requirements: { checks: [{ approved: { enabled: false } }] } });
  world.push({ ...loose, ...server("app", "small") });
  await world.settle();
  loseLedger(world);
  expect(await world.command(holder, "maya", "rebuild --reason lost")).toContain("1 waiter");
  await world.command(holder, "maya", "unlock --force --reason stuck");
  await world.sweep();
  expect(world.serverIn("app")).toBeUndefined();
  expect(world.issues.map(({ body }) => body).join()).toContain("A writer other than `mira`");
});

story("an issue whose change was lost with the ledger advises no command", { files: merging() }, async (world) => {
  world.push(server("app", "small"));
  await world.settle();
  const [issue] = world.issues;
  await world.command(issue, "mira", "unlock");
  await world.sweep();
  expect(issue.body).toContain("`planlock ");
  loseLedger(world);
  await world.sweep();
  expect([issue.state, issue.body]).toEqual(["open", expect.stringContaining("no command works here")]);
});

story("an idle pull request's gate is not left green by a lost ledger", { files: afterMerge }, async (world) => {
  const pull = await approved(world, server("app", "small"));
  world.clock.advance(15 * 24 * 3_600_000);
  loseLedger(world);
  world.push(config({}));
  await world.sweep();
  expect(pull.gate.state).not.toBe("success");
});

story("nor does a forgotten gate outlast the next push", { files: afterMerge }, async (world) => {
  const pull = await approved(world, server("app", "small"));
  expect(pull.gate.state).toBe("success");
  loseLedger(world);
  world.push(config({ mode: "train" }));
  await world.settle();
  expect(pull.gate.state).toBe("pending");
});

story("a comment from a lost ledger does not outlive a retarget", { files: afterMerge }, async (world) => {
  const pull = await approved(world, server("app", "small"));
  loseLedger(world);
  world.hub.repository.setRef("refs/heads/feature", world.tip);
  pull.retarget("feature", "mira");
  await world.settle();
  expect(pull.comment).toContain("`destination_branches`");
});

for (const isRebuilt of [false, true]) {
  story(
    `a closed pull request's issue advises ${isRebuilt ? "no rollback after a rebuild" : "a rollback"}`,
    { files: stack("app") },
    async (world) => {
      const pull = await approved(world, server("app", "small"));
      await world.command(pull, "mira", "apply");
      if (isRebuilt) await rebuild(world, pull);
      pull.close("mira");
      await world.settle();
      expect(world.issues[0].body.includes("`planlock rollback`")).toBe(!isRebuilt);
    },
  );
}
