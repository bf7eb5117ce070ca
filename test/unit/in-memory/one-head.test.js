// A gate is a status of a commit, so two pull requests with one head and one base share it.
import { expect } from "@jest/globals";
import { proposeCommit } from "../../simulator/team/people.js";
import { approved } from "./steps.js";
import { config, server, stack, story } from "./story.js";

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
