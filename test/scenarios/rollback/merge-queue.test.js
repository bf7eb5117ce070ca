// A rollback while the pull request waits in GitHub's merge queue.
import { onBothEngines, story } from "../../world/story.js";
import { live, resource } from "../scopes/workflows.js";

const APP = { files: (world) => ({ "app/backend.tf": world.backend("app"), "app/main.tf": resource('"old"') }) };
const OUTDATED = { state: "failure", description: expect.stringContaining("outdated this group's plan") };

function command(world, pull, text) {
  pull.say("mira", `planlock ${text}`);
  return world.last();
}

async function applied(world) {
  world.seed("app", { a: { input: "old" } });
  const pull = world.openPull({ files: { "app/main.tf": resource('"new"') } });
  await world.last();
  pull.approve("tomas");
  await command(world, pull, "apply");
  return pull;
}

onBothEngines("a rollback fails its group and the one behind, and a new apply can be queued", APP, async (world) => {
  const pull = await applied(world);
  const behind = world.openPull({ author: "ines", files: { "notes.md": "Notes\n" } });
  const groups = [pull.enqueue(), behind.enqueue()];
  await world.settle();
  expect(groups.map(({ gate }) => gate.state)).toEqual(["success", "success"]);

  await command(world, pull, "rollback");
  expect([live(world, "app"), ...groups.map(({ gate }) => gate)]).toEqual(["old", OUTDATED, OUTDATED]);

  behind.dequeue();
  pull.dequeue();
  await command(world, pull, "plan");
  pull.approve("tomas");
  await command(world, pull, "apply");
  const again = pull.enqueue();
  await world.last();
  expect([live(world, "app"), again.gate.state]).toEqual(["new", "success"]);
});

story("a group that is about to set its gate does not pass over a rollback", APP, async (world) => {
  const pull = await applied(world);
  const group = pull.enqueue();
  const { reached, resume } = world.faults.pause("repos/create-commit-status", { when: "before" });
  const { finished } = world.start(world.events.at(-1));
  await reached;

  await command(world, pull, "rollback");
  resume();
  await finished;

  expect([live(world, "app"), group.gate]).toEqual(["old", OUTDATED]);
});
