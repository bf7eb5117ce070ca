// Changes that no plan would show.
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { marker, markersIn } from "./marker.js";
import { stackTable } from "./stack-table.js";
import { approveAndApply, command, runNewest } from "./turns.js";
import { parent, unit } from "./units.js";

const CONFIG = ".github/planlock.yml";
const SIZE = `variable "size" {\n  default = "small"\n}\n${marker("size", "var.size")}`;
const app = (config) => (world) => ({ [CONFIG]: config, "app/main.tf": world.backend("app") + SIZE });
const HIDDEN = { "app/envs/prod.tfvars": 'size = "large"\n' };

story(
  "an unread file is named, and a var file holds the gate until a stack is given it",
  { files: app("") },
  async (world) => {
    const pull = world.openPull({ files: { "modules/unused/main.tf": marker("unused") } });
    await runNewest(world);
    expect(pull.gate.state).toBe("success");
    expect(pull.comment).toContain("No stack reads `modules/unused/main.tf`");

    pull.push({ ...HIDDEN, [CONFIG]: "ignore: [app/envs]\n" });
    expect((await runNewest(world)).result).toBe("refused");
    expect(pull.gate).toEqual({ state: "failure", description: expect.stringContaining("app/envs/prod.tfvars") });

    // The pull request also ignores a file that counts until it is merged.
    const [, remedy] = /`(dirs: .*?)`/.exec(pull.comment);
    pull.push({ [CONFIG]: `${remedy}\nignore: [app/notes.txt]\n`, "app/notes.txt": "later\n" });
    await runNewest(world);
    await approveAndApply(world, pull);
    expect(markersIn(world, "app")).toEqual({ "terraform_data.size": "large" });

    pull.merge("mira");
    await runNewest(world);
    expect([world.ledger().locks, world.issues]).toEqual([{}, []]);
    expect(pull.comment).toMatch(/Merged\. It holds no lock[^]*No stack reads `modules\/unused\/main.tf`/);
  },
);

story(
  "a var file that is merged all the same is outstanding until it is ignored",
  { files: app("mode: after-merge\n") },
  async (world) => {
    const pull = world.openPull({ files: HIDDEN });
    await runNewest(world);
    expect(pull.gate.state).toBe("failure");
    const group = pull.enqueue();
    await world.last();
    expect(group.gate).toEqual({ state: "error", description: expect.stringContaining("app/envs/prod.tfvars") });

    pull.dequeue();
    pull.merge("mira", "merge", { bypass: true });
    expect((await runNewest(world, "push")).result).toBe("outstanding");
    const [, remedy] = /`(ignore: .*?)`/.exec(world.issues[0].body);

    world.seed("app", { size: { input: "small" } });
    world.push("main", { [CONFIG]: `mode: after-merge\n${remedy}\n` });
    expect((await runNewest(world, "push")).result).toBe("no-changes");
    expect(world.issues.map(({ state }) => state)).toEqual(["closed"]);
  },
);

story("a stack file keeps its pull request off the train", { files: app("mode: train\n") }, async (world) => {
  const pull = world.openPull({ files: { "live/terragrunt.stack.hcl": 'unit "shop" {}\n' } });
  pull.approve("tomas");
  expect((await command(world, pull, "queue")).result).toBe("refused");
  expect(pull.replies.at(-1)).toContain("`ignore: [live/terragrunt.stack.hcl]`");
  expect(pull.state).toBe("open");
});

story("a var file holds the gate in split jobs", { files: app(""), example: "split-jobs.yml" }, async (world) => {
  const pull = world.openPull({ files: HIDDEN });
  await runNewest(world);
  expect(pull.gate.state).toBe("failure");
  expect(pull.comment).toContain("`ignore: [app/envs/prod.tfvars]`");
});

story(
  "a unit that Terragrunt excludes is neither run nor deleted",
  {
    needs: ["tofu", "terragrunt"],
    files: (world) => ({
      "root.hcl": parent(world),
      "modules/shop/main.tf": marker("shop", '"one"'),
      "live/open/terragrunt.hcl": unit("shop"),
      "live/paused/terragrunt.hcl": unit("shop"),
    }),
  },
  async (world) => {
    const off = unit("shop", 'exclude {\n  if      = true\n  no_run  = true\n  actions = ["all"]\n}\n');
    const pull = world.openPull({
      files: { "modules/shop/main.tf": marker("shop", '"two"'), "live/paused/terragrunt.hcl": off },
    });
    await runNewest(world);
    expect(stackTable(pull)).toEqual({ "live/open": "Saved" });
    expect(pull.comment).toContain("switches off `live/paused`");

    await approveAndApply(world, pull);
    expect(markersIn(world, "live/open")).toEqual({ "terraform_data.shop": "two" });
    expect([world.state("live/paused"), pull.gate.state]).toEqual([undefined, "success"]);

    pull.push({ "live/open/terragrunt.hcl": off });
    await runNewest(world);
    expect(pull.gate).toEqual({ state: "failure", description: expect.stringMatching(/^live\/open has applied/) });
  },
);
