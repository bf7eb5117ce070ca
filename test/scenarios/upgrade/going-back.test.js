import { expect } from "@jest/globals";
import { command, open } from "../locks/events.js";
import { adding, objectsIn, stacks } from "../locks/stacks.js";
import { acrossUpgrade } from "./across.js";

acrossUpgrade(
  "the released version refuses a ledger in format 2 by name, and leaves it alone",
  { files: stacks(["app"]) },
  async (world, upgrade, released) => {
    upgrade();
    const pull = await open(world, { files: adding("first", "app") });
    pull.approve("tomas");
    const ledger = world.ledger();

    world.defaults.action = released;
    const run = await command(world, pull, "mira", "planlock apply");
    expect(run.result).toBe("error");
    expect(run.outputs.summary).toContain("The ledger has format 2, and this version of planlock knows format 1.");
    expect(world.ledger()).toEqual(ledger);

    upgrade();
    expect((await command(world, pull, "mira", "planlock apply")).result).toBe("applied");
    expect(objectsIn(world, "app")).toEqual(["first"]);
  },
);
