import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { marker, markersIn } from "./marker.js";
import { stackTable } from "./stack-table.js";
import { approveAndApply, command, runNewest } from "./turns.js";
import { parent, unit } from "./units.js";

const root = (world, name) => world.backend(name) + marker(name);
const STACKS = ["cache", "legacy", "network"];
const activeLocks = (world) => world.deployments.filter(({ state }) => state !== "inactive");

story(
  "a deleted stack holds the gate until it is destroyed or abandoned, and a moved one does not",
  { files: (world) => Object.fromEntries(STACKS.map((name) => [`${name}/main.tf`, root(world, name)])) },
  async (world) => {
    for (const name of STACKS) world.seed(name, { [name]: { input: name } });
    const untouched = () => [world.state("legacy"), world.state("network")];
    const before = untouched();
    const pull = world.openPull({
      files: {
        ...Object.fromEntries(STACKS.map((name) => [`${name}/main.tf`, null])),
        "platform/network/main.tf": root(world, "network"),
      },
    });
    await runNewest(world);
    expect(stackTable(pull)).toEqual({ cache: "Deleted", legacy: "Deleted" });
    expect(pull.comment).toContain("1 stack unchanged");
    expect(pull.comment).toMatch(/`planlock destroy .*`planlock abandon /);
    expect(pull.gate.state).toBe("pending");

    pull.approve("tomas");
    await command(world, pull, "destroy cache");
    expect(stackTable(pull)).toEqual({ cache: "Saved", legacy: "Deleted" });
    expect(pull.comment).toContain("terraform_data.cache");

    // That approval was of the diff, before anyone had seen what would be destroyed.
    await command(world, pull, "apply cache");
    expect(pull.replies.at(-1)).toContain("The plan of `cache` needs an approval");
    expect(markersIn(world, "cache")).toEqual({ "terraform_data.cache": "cache" });

    pull.approve("tomas");
    await command(world, pull, "apply cache");
    expect(markersIn(world, "cache")).toEqual({});
    expect(pull.gate).toEqual({ state: "pending", description: expect.stringContaining("deletes legacy") });

    await command(world, pull, "abandon legacy --reason handed to the data team", "maya");
    expect(stackTable(pull)).toEqual({ cache: "Applied", legacy: "Abandoned" });
    expect(pull.gate.state).toBe("success");
    expect(JSON.stringify(world.ledgerLog())).toContain("handed to the data team");

    pull.merge();
    await runNewest(world);
    expect(untouched()).toEqual(before);
    expect(activeLocks(world)).toEqual([]);
    expect(world.issues).toEqual([]);
  },
);

story(
  "a Terragrunt unit that a pull request added, applied and removed again can be destroyed",
  { needs: ["tofu", "terragrunt"], files: (world) => ({ "live/root.hcl": parent(world) }) },
  async (world) => {
    const pull = world.openPull({
      files: { "live/trial/terragrunt.hcl": unit("trial"), "modules/trial/main.tf": marker("trial") },
    });
    await runNewest(world);
    await approveAndApply(world, pull);
    expect(markersIn(world, "trial")).toEqual({ "terraform_data.trial": "trial" });

    pull.push({ "live/trial/terragrunt.hcl": null, "modules/trial/main.tf": null, "README.md": "No trial\n" });
    await runNewest(world);
    expect(stackTable(pull)).toEqual({ "live/trial": "Deleted" });
    expect(pull.gate.state).toBe("pending");

    await command(world, pull, "destroy live/trial");
    await approveAndApply(world, pull);
    expect(markersIn(world, "trial")).toEqual({});
    expect(pull.gate.state).toBe("success");

    pull.close();
    await runNewest(world);
    expect(activeLocks(world)).toEqual([]);
    expect(world.issues).toEqual([]);
  },
);
