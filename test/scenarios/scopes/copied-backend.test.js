// A new stack whose backend block was copied from another workflow's stack.
import { onBothEngines, story } from "../../world/story.js";
import { matrix, seedA, settleBoth, stackB, tell } from "./matrix.js";
import { live, resource } from "./workflows.js";

onBothEngines("a new stack is refused until it has a state of its own", matrix(), async (world) => {
  seedA(world);
  const pull = world.openPull({ files: stackB(world, "a") });
  await settleBoth(world);
  expect(pull.gate).toEqual({
    state: "failure",
    description: expect.stringContaining("b has the state of another"),
  });

  pull.approve("tomas");
  await tell(world, pull, "mira", "apply");
  expect(pull.replies.at(-1)).toContain("Give it a state of its own");

  pull.push(stackB(world, "b"));
  await settleBoth(world);
  pull.approve("tomas");
  await tell(world, pull, "mira", "apply");
  expect([pull.gate.state, live(world, "a")]).toEqual(["success", "live"]);
  expect(Object.keys(world.resources("b"))).toEqual(["terraform_data.other"]);
});

story("a pushed stack's issue does not destroy what the other holds", matrix("mode: after-merge\n"), async (world) => {
  seedA(world);
  world.push("main", stackB(world, "a"));
  await settleBoth(world);
  const issue = world.issues.findLast(({ state }) => state === "open");
  await tell(world, issue, "tomas", `apply ${/ as `([0-9a-f]{8})/.exec(issue.body)[1]}`);
  expect([live(world, "a"), issue.replies.at(-1)]).toEqual(["live", expect.stringContaining("has the state of")]);
});

story("`abandon` leaves a moved stack's state to the other workflow", matrix(), async (world) => {
  seedA(world);
  const moved = { "b/backend.tf": world.backend("a"), "b/main.tf": resource('"live"') };
  const pull = world.openPull({ files: { "a/backend.tf": null, "a/main.tf": null, ...moved } });
  await settleBoth(world);
  expect(pull.gate.state).toBe("failure");
  await tell(world, pull, "maya", "abandon a --reason it has moved");
  expect([live(world, "a"), pull.gate.state]).toEqual(["live", "success"]);
});
