import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { command, open, runNewest } from "../locks/events.js";
import { activeLocks, addresses, appWith, planIdIn, resource } from "./stacks.js";

const FRAGILE = `resource "terraform_data" "fragile" {
  provisioner "local-exec" {
    command = "test -z \\"$OUTAGE\\""
  }
}
`;

story(
  "a failed apply and a direct push share one issue, where only somebody else's plan id applies",
  { files: appWith({ mode: "after-merge" }) },
  async (world) => {
    const pull = await open(world, { files: { "app/fragile.tf": FRAGILE } });
    pull.approve("tomas");
    pull.merge();
    const failed = await runNewest(world, { on: "push", env: { OUTAGE: "1" } });
    expect(failed).toMatchObject({ code: 1, result: "apply-failed" });
    const [issue] = world.issues;
    expect(issue.replies.join()).toContain("local-exec provisioner error");
    expect(pull.comment).not.toContain("Merged, and applied");

    world.push("main", { "app/pushed.tf": resource("pushed") }, { by: "ines" });
    expect((await runNewest(world)).result).toBe("outstanding");
    expect(world.issues).toHaveLength(1);
    expect(issue.body).toMatch(/not the reviewed one.*terraform_data\.pushed/);
    expect(issue.body).toContain("other than `mira` and `ines`");

    const approval = `planlock apply ${planIdIn(issue)}`;
    expect((await command(world, issue, "ines", approval)).result).toBe("refused");
    expect(issue.replies.at(-1)).toContain("`ines` wrote the change");
    expect(addresses(world)).not.toContain("terraform_data.pushed");

    expect(await command(world, issue, "tomas", approval)).toMatchObject({ code: 0, result: "applied" });
    expect(addresses(world)).toEqual(["terraform_data.fragile", "terraform_data.pushed"]);
    expect([issue.state, activeLocks(world)]).toEqual(["closed", []]);
    expect(issue.body).not.toMatch(/not the reviewed one|needs an approval/);
  },
);

story(
  "a merge without its code owner's approval stays outstanding, whatever is pushed next",
  {
    files: appWith(
      { mode: "after-merge", apply_requirements: { checks: [{ approved: { codeowners: true } }] } },
      { ".github/CODEOWNERS": "/app/ @maya\n" },
    ),
  },
  async (world) => {
    const pull = await open(world, { files: { "app/cache.tf": resource("cache") } });
    pull.approve("tomas");
    pull.merge();
    expect((await runNewest(world, { on: "push" })).result).toBe("outstanding");
    const [issue] = world.issues;
    expect(issue.body).toContain("an approval from `user:maya`");

    world.push("main", { "README.md": "Words\n" });
    expect((await runNewest(world)).result).toBe("outstanding");
    expect(addresses(world)).toEqual([]);
  },
);
