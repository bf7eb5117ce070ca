// A configuration that cannot be read stops all work but its own repair.
import { story } from "../../world/story.js";
import { check } from "../drift/servers.js";
import { activeLocks, addresses, appWith, CONFIG, resource } from "../review/stacks.js";

const TYPO = "automerg: false\n";
const twoStacks = (world) => appWith({}, { "db/backend.tf": world.backend("db") })(world);

story("only the repair passes while the default branch is broken", { files: twoStacks }, async (world) => {
  const closing = world.openPull({ files: { "db/main.tf": resource("b") } });
  await world.last();
  world.push("main", { [CONFIG]: TYPO });
  expect((await world.last()).result).toBe("error");
  expect(closing.gate.state).toBe("failure");
  closing.close();
  await world.last();
  expect(activeLocks(world)).toEqual([]);

  const waiting = world.openPull({ files: { "app/main.tf": resource("a") } });
  await world.last();
  const overreaching = world.openPull({ files: { [CONFIG]: "{}\n", "db/main.tf": resource("c") } });
  await world.last();
  expect([waiting.gate.state, overreaching.gate.state]).toEqual(["failure", "failure"]);
  expect(overreaching.comment).toContain("changes no stack's files");
  expect((await check(world)).result).toBe("error");
  overreaching.close();
  await world.last();

  const repair = world.openPull({ files: { [CONFIG]: "automerge: false\n" } });
  await world.last();
  expect(repair.gate.state).toBe("success");
  repair.merge();
  await world.settle();

  expect(waiting.gate.state).toBe("pending");
  expect(waiting.comment).toContain("terraform_data.a");
});

story("a configuration whose stacks cannot be worked out can be repaired", { files: appWith({}) }, async (world) => {
  world.push("main", { [CONFIG]: "dirs: { app: { variants_from: { json: missing.json } } }\n" });
  const repair = world.openPull({ files: { [CONFIG]: "{}\n" } });
  await world.last();

  expect(repair.gate.state).toBe("success");
});

story(
  "after-merge goes on once its first configuration is corrected",
  { files: (world) => ({ ...appWith({})(world), [CONFIG]: `mode: after-merge\n${TYPO}` }) },
  async (world) => {
    world.push("main", { [CONFIG]: "mode: after-merge\n" });
    await world.last();
    const pull = world.openPull({ files: { "app/main.tf": resource("a") } });
    await world.last();
    pull.approve("tomas");
    pull.merge();

    await world.run(world.events.find(({ name }) => name === "push"));

    expect(addresses(world)).toEqual(["terraform_data.a"]);
  },
);

const AFTER_MERGE = "mode: after-merge\n";

story(
  "what was merged while it was broken is applied after the repair",
  { files: appWith({ mode: "after-merge" }) },
  async (world) => {
    const pull = world.openPull({ files: { "app/main.tf": resource("a") } });
    await world.last();
    pull.approve("tomas");
    world.push("main", { [CONFIG]: AFTER_MERGE + TYPO });
    pull.merge("maya", "merge", { bypass: true });
    await world.settle();
    expect(addresses(world)).toEqual([]);

    world.push("main", { [CONFIG]: AFTER_MERGE });
    await world.settle();

    expect(addresses(world)).toEqual(["terraform_data.a"]);
  },
);

const TWO_BRANCHES = { destination_branches: ["main", "staging"] };

story("the gates of another branch shut, and open again", { files: appWith(TWO_BRANCHES) }, async (world) => {
  world.push("staging", { "README.md": "# staging\n" }, { from: world.tip() });
  const pull = world.openPull({ base: "staging", files: { "notes.txt": "" } });
  await world.last();

  world.push("main", { [CONFIG]: TYPO });
  await world.last();
  expect(pull.gate.state).toBe("failure");

  world.push("main", { [CONFIG]: JSON.stringify(TWO_BRANCHES) });
  await world.last();
  expect(pull.gate.state).toBe("success");
});
