import { expect } from "@jest/globals";
import { onBothEngines, story } from "../../world/story.js";
import { command, open, resource } from "../operations/layouts.js";
import { alarmsIn, briefly, byHand, files, historyIn, landed } from "./kit.js";

const A = { "app/a.tf": resource("a", "one") };
const APPLY = ["apply", "-auto-approve"];
const checkDrift = (world) => (world.schedule(), world.last({ action: "drift-check" }));

onBothEngines("a drift check notices a laptop's apply, and later ones join its issue", { files }, async (world) => {
  await landed(world, A);
  await byHand(world, APPLY, { "rogue.tf": resource("rogue", "x") });
  await checkDrift(world);
  await checkDrift(world);
  await byHand(world, APPLY, { "a.tf": resource("a", "edited") });
  const pull = await open(world, { "app/b.tf": resource("b", "one") });

  expect(pull.comment).toMatch(
    /outside planlock.*added `terraform_data.rogue`[^]*removed `terraform_data.rogue` and changed `terraform_data.a`/,
  );
  expect(alarmsIn(world)).toMatchObject([
    { body: expect.stringMatching(/- added `terraform_data.rogue`[^]*- changed `terraform_data.a`/) },
  ]);
  expect(briefly(await historyIn(world)).slice(1)).toEqual([
    "outside planlock: create terraform_data.rogue",
    "outside planlock: update terraform_data.a, delete terraform_data.rogue",
  ]);
});

onBothEngines(
  "a backup that is pushed by hand raises no alarm, and a laptop's apply of the old code does",
  { files },
  async (world) => {
    await landed(world, A);
    const backup = JSON.stringify(world.state("app"));
    await landed(world, { "app/a.tf": resource("a", "two") });
    await byHand(world, ["state", "push", "-force", "backup.tfstate"], { "backup.tfstate": backup });
    await landed(world, { "app/a.tf": resource("a", "three") });
    expect(alarmsIn(world)).toEqual([]);

    await byHand(world, APPLY, { "a.tf": resource("a", "one") });
    await checkDrift(world);
    expect((await historyIn(world)).map(({ outcome }) => outcome)).toEqual([
      "applied",
      "applied",
      "restored",
      "applied",
      "outside planlock",
    ]);
  },
);

story("a moved object and a rotated key raise no alarm", { files }, async (world) => {
  await landed(world, A);
  const fresh = "a-new-key-of-more-than-thirty-two-characters";
  world.defaults.inputs = { ...world.defaults.inputs, "encryption-key": `${fresh}\n${world.key}` };
  await landed(world, {
    "app/a.tf": `${resource("b", "one")}moved {\n  from = terraform_data.a\n  to   = terraform_data.b\n}\n`,
  });
  world.defaults.inputs["encryption-key"] = `another-${fresh}`;
  await landed(world, { "app/c.tf": resource("c", "one") });
  expect(briefly(await historyIn(world))).toEqual([
    "applied: create terraform_data.a",
    "applied: move terraform_data.b",
    "applied: create terraform_data.c",
  ]);
});

story("after a kill, planlock says that it cannot tell", { files }, async (world) => {
  const pull = await open(world, A);
  pull.approve("tomas");
  pull.say("mira", "planlock apply");
  await world.last({ killAt: { write: 1, when: "after", match: "state/write" } });
  world.stateBackend.release("app");
  await command(world, pull, "mira", "plan");
  expect(pull.comment).toContain("It cannot tell whether that apply wrote it");
  expect(alarmsIn(world)).toEqual([]);
  expect(await historyIn(world)).toMatchObject([
    { outcome: "interrupted", changes: [{ unsure: true }], note: expect.stringContaining("cannot tell") },
  ]);
});

story("an edit that keeps the serial stops the saved plan", { files }, async (world) => {
  await landed(world, A);
  const pull = await open(world, { "app/b.tf": resource("b", "one") });
  pull.approve("tomas");
  world.stateBackend.write("app", JSON.parse(JSON.stringify(world.state("app")).replaceAll('"one"', '"edited"')));
  expect(await command(world, pull, "mira", "apply")).toContain("has been written since its plan was made");
  expect([Object.keys(world.resources("app")), alarmsIn(world).length]).toEqual([["terraform_data.a"], 1]);
});

for (const [what, damage, example] of [
  ["emptied", (world) => byHand(world, ["state", "rm", "terraform_data.a"])],
  ["replaced", (world) => world.seed("app", { other: { input: "x" } }), "split-jobs.yml"],
])
  story(`a state that was ${what} takes no apply until a maintainer accepts it`, { files, example }, async (world) => {
    await landed(world, A);
    await damage(world);
    const pull = await open(world, { "app/b.tf": resource("b", "one") });
    pull.approve("tomas");
    expect(await command(world, pull, "maya", "apply --break-glass --reason now")).toContain(
      `was ${what} outside planlock`,
    );
    expect(await command(world, pull, "mira", "accept app --reason mine")).toContain("maintain");
    expect(pull.gate.state).toBe("failure");

    await command(world, alarmsIn(world)[0], "maya", "accept app --reason known");
    pull.approve("tomas");
    await command(world, pull, "mira", "apply");
    expect([Object.keys(world.resources("app")), alarmsIn(world)[0].state]).toEqual([
      ["terraform_data.a", "terraform_data.b"],
      "closed",
    ]);
  });
