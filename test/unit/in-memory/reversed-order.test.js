// A change that reverses the promotion order is held to the order from before it.
import { expect } from "@jest/globals";
import { backend } from "../../simulator/team/code.js";
import { config, server, stack, story } from "./story.js";

/** `states` has each environment's state by its name, in the order of promotion. */
function chain(states, mode) {
  const environments = Object.entries(states).map(([name, prefix]) => [name, { backend_config: { prefix } }]);
  return config({ mode, dirs: { app: { environments: Object.fromEntries(environments) } } });
}

const REVERSALS = {
  "": { prod: "prod", dev: "dev" },
  " and renames one": { prod: "prod", test: "dev" },
  " and puts a third between them": { prod: "prod", stage: "stage", dev: "dev" },
};

for (const mode of ["before-merge", "after-merge", "train"]) {
  for (const [more, reversed] of Object.entries(REVERSALS)) {
    const files = { "app/backend.tf": backend(), ...chain({ dev: "dev", prod: "prod" }, mode) };
    story(`${mode}: a pull request that reverses two environments${more} lands`, { files }, async (world) => {
      const pull = world.openPull({ ...chain(reversed, mode), ...server("app", "small") });
      await world.settle();
      pull.approve("tomas");
      if (mode !== "after-merge") await world.command(pull, "mira", mode === "train" ? "queue" : "apply");
      if (mode !== "train") pull.merge("mira");
      await world.settle();
      const built = [...world.cloud.objects.values()].map(({ state }) => state);
      expect([built.filter((state) => state !== "stage"), world.issues]).toEqual([["dev", "prod"], []]);
    });
  }
}

const both = { ...stack("one"), ...stack("two") };
const edits = { ...server("one", "small"), ...server("two", "small") };
const after = (dir) => ({ promote_from: `dir:${dir}`, when_modified: { depends_on: `dir:${dir}` } });

story(
  "a dependency against the earlier order is named, and landing the new order first gets past it",
  { files: { ...both, ...config({ dirs: { two: after("one") } }) } },
  async (world) => {
    const swapped = config({ dirs: { one: after("two") } });
    const pull = world.openPull({ ...swapped, ...edits });
    await world.settle();
    expect(pull.comment).toContain("`two` is promoted from `one` and `one` depends on `two`");
    expect(pull.comment).toContain("open a pull request that changes only the promotion order");

    const first = world.openPull(swapped);
    await world.settle();
    first.merge("mira");
    await world.settle();
    expect(pull.comment).toContain("`two` (saved) → `one` (waits)");
  },
);

story(
  "a cycle in the default branch's own order is named, and can be repaired",
  { files: { ...both, ...config({ dirs: { one: { promote_from: "dir:two" }, two: { promote_from: "dir:one" } } }) } },
  async (world) => {
    const pull = world.openPull(edits);
    await world.settle();
    expect(pull.comment).toContain("`one` is promoted from `two` and `two` is promoted from `one`");
    expect(pull.comment).not.toContain("depend");

    const repair = world.openPull(config({ dirs: { two: { promote_from: "dir:one" } } }));
    await world.settle();
    repair.merge("mira");
    await world.settle();
    expect(pull.comment).toContain("`one` (saved) → `two` (waits)");
  },
);
