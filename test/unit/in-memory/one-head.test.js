// A gate is a status of a commit, so two pull requests with one head and one base share it.
import { expect } from "@jest/globals";
import { BOT } from "../../fake-github/model/hub.js";
import { addStatus } from "../../fake-github/model/statuses.js";
import { proposeCommit } from "../../simulator/team/people.js";
import { approved, runWith } from "./steps.js";
import { config, server, stack, story, workflowFor } from "./story.js";

async function openTwin(world, { head }) {
  const twin = proposeCommit(world, "twin", head, "mira");
  await world.settle();
  return twin;
}

for (const take of ["on-plan", "on-apply"]) {
  const files = { ...stack("app"), ...config({ locks: { take } }) };

  story(`${take}: the twin of an applied pull request does not shut its gate`, { files }, async (world) => {
    const pull = await approved(world, server("app", "small"));
    const twin = await openTwin(world, pull);
    expect(pull.gate.state).toBe("pending");
    await world.command(pull, "mira", "apply");
    await world.command(twin, "mira", "plan");
    expect(pull.gate.state).toBe("success");
    twin.close("mira");
    await world.settle();
    expect(pull.gate.state).toBe("success");
    await world.command(pull, "mira", "rollback");
    expect(pull.gate.state).toBe("pending");
  });
}

story("a closed pull request leaves the gate to its successor", { files: stack("app") }, async (world) => {
  const closed = await approved(world, { "README.md": "Hello" });
  const twin = await openTwin(world, closed);
  closed.close("mira");
  await world.settle();
  expect(twin.gate.state).toBe("success");
});

const trains = { ...stack("app"), ...config({ mode: "train" }) };

story("a train merges the younger twin", { files: trains }, async (world) => {
  const twin = await openTwin(world, await approved(world, server("app", "small")));
  twin.approve("tomas");
  await world.command(twin, "mira", "queue");
  expect([twin.state, world.serverIn("app")]).toEqual(["merged", "small"]);
});

const afterMerge = { ...stack("app"), ...config({ mode: "after-merge" }) };

story("a rollback fails its twin's merge group", { files: stack("app") }, async (world) => {
  const pull = await approved(world, server("app", "small"));
  await world.command(pull, "mira", "apply");
  const group = (await openTwin(world, pull)).enqueue("mira");
  await world.settle();
  await world.command(pull, "mira", "rollback");
  await world.sweep();
  expect([world.serverIn("app"), group.gate.state]).toEqual([undefined, "failure"]);
});

const fromTwin = {
  ...stack("app"),
  ...config({ mode: "after-merge", destination_branches: [{ branch: "main", source_branches: ["twin"] }] }),
};

story("a twin from the right branch passes", { files: fromTwin }, async (world) => {
  const twin = await openTwin(world, await approved(world, server("app", "small")));
  await world.sweep();
  expect(twin.gate.state).toBe("success");
});

story("a twin whose plan failed names the one that sets its gate", { files: afterMerge }, async (world) => {
  const twin = proposeCommit(world, "twin", (await approved(world, server("app", "small"))).head, "mira");
  await runWith(world, "cannot read a state");
  expect(twin.comment).toContain("Plan failed");
  expect(twin.comment).toContain("#1 has the same commit and base");
});

const unfiltered = {
  files: { ...stack("app"), ...stack("net"), ...config({ locks: { take: "on-apply" } }) },
  workflows: ["app", "net"].map((dir) => workflowFor(dir, { paths: undefined })),
};

story("another workflow's sweep leaves an applied twin's gate open", unfiltered, async (world) => {
  const twin = await openTwin(world, await approved(world, server("app", "small")));
  twin.approve("tomas");
  await world.command(twin, "mira", "apply");
  expect(twin.gate.state).toBe("success");
  await world.sweep();
  expect(twin.gate.state).toBe("success");
});

story(
  "retargeting one twin leaves the other's gate",
  { files: { ...stack("app"), ...config({ destination_branches: ["main", "qa"] }) } },
  async (world) => {
    world.hub.repository.setRef("refs/heads/qa", world.tip);
    const pull = await approved(world, { "README.md": "Hello" });
    (await openTwin(world, pull)).retarget("qa");
    await world.settle();
    expect(pull.statuses["planlock/gate"].state).toBe("success");
  },
);

story("the sweep reopens a gate that a twin's failed run has shut", { files: stack("app") }, async (world) => {
  const pull = await approved(world, server("app", "small"));
  await world.command(pull, "mira", "apply");
  addStatus(world.hub, (await openTwin(world, pull)).head, BOT, { state: "error", context: "planlock/gate" });
  await world.sweep();
  expect(pull.gate.state).toBe("success");
});
