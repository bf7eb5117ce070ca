import { story } from "../../world/story.js";
import { addresses, change, files, resource } from "../spine/app.js";

const CONFIG = ".github/planlock.yml";
const afterMerge = (world) => ({ ...files(world), [CONFIG]: "mode: after-merge\n" });

story("a merge is not judged by the rules that it brings", { files: afterMerge }, async (world) => {
  const lax = "mode: after-merge\napply_requirements: { checks: [{ approved: { enabled: false } }] }\n";
  const pull = world.openPull({ author: "mira", files: { ...change, [CONFIG]: lax } });
  await world.last();
  pull.merge("mira");

  const run = await world.run(world.events.find(({ name }) => name === "push"));

  expect(run.result).toBe("outstanding");
  expect(addresses(world)).toEqual([]);
  expect(world.issues[0].body).toContain("needs an approval");
});

story("a change of mode shuts the gates that the old one opened", { files: afterMerge }, async (world) => {
  const pull = world.openPull({ files: change });
  await world.last();
  expect(pull.gate.state).toBe("success");

  world.push("main", { [CONFIG]: "mode: before-merge\n" });
  await world.last();

  expect(pull.gate.state).toBe("pending");
});

story(
  "a command does not apply a plan that was shown after it",
  { files, people: { mira: "maintain" } },
  async (world) => {
    const pull = world.openPull({ author: "mira", files: change });
    await world.last();
    pull.say("mira", "planlock apply --break-glass --reason outage");
    const command = world.events.pop();
    pull.push({ "app/more.tf": resource("unseen") });
    await world.last();

    const run = await world.run(command);

    expect(run).toMatchObject({ result: "refused", summary: expect.stringContaining("newer than this command") });
    expect(addresses(world)).toEqual([]);
  },
);

story("a waiter's plan does not lift the block of a state that went unsaved meanwhile", { files }, async (world) => {
  const holder = world.openPull({ author: "mira", files: change });
  await world.last();
  world.openPull({ author: "tomas", files: { "app/queue.tf": resource("queue") } });
  const { reached, resume } = world.faults.pause("blob/upload");
  const waiter = world.start(world.events.pop());
  await reached;
  world.stateBackend.refuseWrites = true;
  holder.approve("tomas");
  holder.say("mira", "planlock apply");
  await world.last();

  resume();
  await waiter.finished;

  expect(holder.gate.description).toContain("could not save its state");
  expect(Object.values(world.ledger().states)).toEqual([expect.objectContaining({ unsaved: expect.anything() })]);
});

story("the re-run of a push shuts the gate that its first attempt died before", { files }, async (world) => {
  const pull = world.openPull({ files: { "app/locals.tf": "locals {\n  a = 1\n}\n" } });
  await world.last();
  world.push("main", change);
  const killed = await world.last({ killAt: { write: 1, when: "after", match: "git/push" } });
  expect(pull.gate.state).toBe("success");

  await killed.rerun();

  expect(pull.gate.state).toBe("pending");
});
