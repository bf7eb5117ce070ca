import { story } from "../../world/story.js";
import { A, B, command, deliver, directories, introduce, live, locks, resource } from "./workflows.js";

const BOTH = { "a/main.tf": resource('"a"'), "b/main.tf": resource('"b"') };

story(
  "each workflow applies its part of a merge, and has its own issue",
  directories("mode: after-merge\n"),
  async (world) => {
    const pull = world.openPull({ files: BOTH });
    await deliver(world, "pull_request", A, B);
    pull.approve("tomas");
    pull.merge();
    expect(await deliver(world, "push", B, A)).toEqual(["applied", "applied"]);
    expect([live(world, "a"), live(world, "b"), locks(world)]).toEqual(["a", "b", []]);

    world.push("main", { "a/main.tf": resource('"pushed"'), "b/main.tf": resource('"pushed"') });
    expect(await deliver(world, "push", A, B)).toEqual(["outstanding", "outstanding"]);
    const [ofA, ofB] = world.issues;
    const [apply] = /apply [0-9a-f]{8}/.exec(ofB.body);
    ofB.say("tomas", `planlock ${apply}`);
    expect(await deliver(world, "issue_comment", A, B)).toEqual(["ignored", "applied"]);
    expect([ofA.state, ofB.state, live(world, "a"), live(world, "b")]).toEqual(["open", "closed", "a", "pushed"]);
  },
);

story(
  "a pull request that needs two workflows applies without a train",
  directories("mode: train\n"),
  async (world) => {
    await introduce(world, A, B);
    const both = world.openPull({ files: BOTH });
    await deliver(world, "pull_request", A, B);
    both.approve("tomas");
    expect(await command(world, both, "queue", B)).toEqual(["refused"]);
    expect(both.replies.at(-1)).toContain("A train applies the stacks of one workflow");
    expect(await command(world, both, "apply", A, B)).toEqual(["applied", "applied"]);
    expect([both.gate.state, live(world, "a"), live(world, "b")]).toEqual(["success", "a", "b"]);
  },
);

story("a train takes a pull request that needs one of two workflows", directories("mode: train\n"), async (world) => {
  const pull = world.openPull({ files: { "b/main.tf": BOTH["b/main.tf"] } });
  await deliver(world, "pull_request", A, B);
  pull.approve("tomas");
  expect(await command(world, pull, "queue", A, B)).toEqual(["ignored", "queued"]);
  await deliver(world, "workflow_dispatch", A, B);
  expect([pull.state, live(world, "b"), locks(world)]).toEqual(["merged", "b", []]);
  expect(world.events.map(({ payload }) => payload.inputs?.command)).toContain("sweep");
});

story("a merge group passes once every workflow that it affects has passed it", directories(), async (world) => {
  await introduce(world, A, B);
  const pull = world.openPull({ files: { "b/remark.tf": "# Nothing to apply.\n" } });
  await deliver(world, "pull_request", B);
  const group = pull.enqueue();
  const event = world.events.at(-1);
  await world.run(event, A);
  expect(group.gate.state).toBe("pending");
  await world.run(event, B);
  expect(group.gate.state).toBe("success");

  world.seed("b", { a: { input: "made by hand" } });
  for (const workflow of [B, A]) await world.run(event, workflow);
  expect(group.gate.state).toBe("failure");
});

story("split jobs of two workflows share a gate", directories(), async (world) => {
  const [a, b] = [A, B].map(({ inputs }) => ({ example: "split-jobs.yml", inputs }));
  const pull = world.openPull({ files: BOTH });
  await deliver(world, "pull_request", a, b);
  pull.approve("tomas");
  await command(world, pull, "apply b", a, b);
  expect([live(world, "a"), live(world, "b"), pull.gate.state]).toEqual([undefined, "b", "pending"]);
  await command(world, pull, "apply", a);
  expect([live(world, "a"), pull.gate.state]).toEqual(["a", "success"]);
});
