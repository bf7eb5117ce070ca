// A deleted stack is in no tree of its branch, and its destroy must still be able to fail and go on.
import { expect } from "@jest/globals";
import { output, reader } from "../../simulator/team/code.js";
import { push } from "../../simulator/team/people.js";
import { approved, settleWith, without } from "./steps.js";
import { config, planIdOn, server, stack, story } from "./story.js";

const app = { ...stack("app"), ...server("app", "small") };
const afterMerge = { ...stack("net"), ...config({ mode: "after-merge" }) };

/** Builds `app` by a merge, and merges its deletion. Returns the issue about that. */
async function failToDestroy(world, fault) {
  (await approved(world, app)).merge("mira");
  await world.settle();
  (await approved(world, without(app), "destroy app")).merge("mira");
  await settleWith(world, fault);
  return world.issues[0];
}

story("a failed destroy can be finished after another push", { files: afterMerge }, async (world) => {
  const issue = await failToDestroy(world, "is refused by the cloud");
  world.push({ "README.md": "Hello" });
  await world.settle();
  expect(world.serverIn("app")).toBe("small");
  await world.command(issue, "tomas", "plan");
  expect([world.serverIn("app"), world.issues]).toEqual([undefined, []]);
});

story("a pull request can adopt a failed destroy", { files: afterMerge }, async (world) => {
  await failToDestroy(world, "is refused by the cloud");
  const repair = await approved(world, { "README.md": "Hello" }, "adopt app", "destroy app");
  await world.command(repair, "mira", "apply");
  expect([world.serverIn("app"), repair.gate.state]).toEqual([undefined, "success"]);
});

story("a destroy that could not save its state goes on after a rebuild", { files: afterMerge }, async (world) => {
  const issue = await failToDestroy(world, "cannot save the state");
  world.push({ "README.md": "Hello" });
  await world.settle();
  world.hub.repository.setRef("refs/planlock/ledger", undefined);
  await world.command(issue, "maya", "rebuild --reason lost");
  expect(issue.body).toMatch(/errored.tfstate.*planlock destroy app/);
  world.cloud.states.set("app", world.cloud.unsaved.get("app"));
  await world.command(issue, "tomas", "destroy app");
  expect(issue.state).toBe("closed");
});

story("a destroy whose code was lost with the ledger ends by force", { files: afterMerge }, async (world) => {
  const issue = await failToDestroy(world, "cannot save the state");
  world.hub.repository.setRef("refs/planlock/ledger", undefined);
  // A rewritten history takes the commit that the lock record names with it.
  push(world, "main", [], afterMerge, "mira");
  for (const { number, branch } of world.hub.pulls)
    for (const ref of [`refs/heads/${branch}`, `refs/pull/${number}/head`, `refs/pull/${number}/merge`])
      world.hub.repository.setRef(ref, undefined);
  world.hub.repository.collectGarbage();
  await world.settle();
  await world.command(issue, "maya", "rebuild --reason lost");
  expect(issue.body).toMatch(/not known any more.*bring that stack back.*planlock unlock app --force/s);
  await world.command(issue, "maya", "unlock app --force --reason destroyed by hand");
  expect(issue.state).toBe("closed");
});

for (const example of ["one-job.yml", "split-jobs.yml"]) {
  story(
    `the backend's lock on a merged deletion can be freed, in ${example}`,
    { files: afterMerge, example },
    async (world) => {
      const issue = await failToDestroy(world, "dies in an apply");
      await world.command(issue, "maya", `unlock-state app ${world.cloud.locks.get("app")} --reason killed`);
      expect(world.cloud.locks.size).toBe(0);
    },
  );

  const files = { ...stack("net"), ...app, ...config({ sandbox: { tag_query: "dir:app" } }) };
  story(`the backend's lock on a deleted stack can be freed, in ${example}`, { files, example }, async (world) => {
    world.cloud.locks.set("app", "17");
    const pull = await approved(world, without(app));
    await world.command(pull, "maya", "unlock-state app 17 --reason killed");
    expect(world.cloud.locks.size).toBe(0);
  });

  story(`the backend's lock on a sandbox can be freed, in ${example}`, { files, example }, async (world) => {
    const pull = await approved(world, server("app", "large"));
    pull.say("mira", "planlock sandbox");
    await settleWith(world, "dies in an apply");
    await world.command(pull, "maya", `unlock-state app@pr-1 ${world.cloud.locks.get("app/pr-1")} --reason killed`);
    expect(world.cloud.locks.size).toBe(0);
  });
}

story("a stack and its reader are destroyed by one apply", { files: stack("other") }, async (world) => {
  const both = {
    ...{ ...stack("net"), "net/output.tf": output("one") },
    ...{ ...stack("app"), "app/reads.tf": reader("reads", "net", "shared") },
  };
  const adding = await approved(world, both);
  for (const name of ["net", "app"]) {
    adding.approve("tomas");
    await world.command(adding, "mira", `apply ${name}`);
  }
  adding.merge("mira");
  const deleting = await approved(world, without(both), "destroy app net");
  await world.command(deleting, "mira", "apply");
  expect([world.cloud.objects.size, deleting.gate.state]).toEqual([0, "success"]);
});

story(
  "the drift issue of a deleted stack closes although the ledger was lost",
  { files: { ...stack("net"), ...app } },
  async (world) => {
    await world.checkDrift();
    expect(planIdOn(world.issues[0])).toBeDefined();
    world.hub.repository.setRef("refs/planlock/ledger", undefined);
    world.push(without(app));
    await world.checkDrift();
    expect(world.issues).toEqual([]);
  },
);
