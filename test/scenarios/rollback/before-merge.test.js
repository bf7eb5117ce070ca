import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { approveAndApply, command, open, openAndApply, runNewest } from "../locks/events.js";
import { marker, markersIn } from "../monorepo/marker.js";
import { app, AS_BEFORE, BROKEN, LARGER } from "./app.js";

story(
  "rollback.auto undoes a failed apply if all of that is safe, and otherwise none of it",
  app("rollback: { auto: true }\n"),
  async (world) => {
    const safe = await open(world, { files: { ...LARGER, "app/migration.tf": BROKEN } });
    expect(await approveAndApply(world, safe)).toMatchObject({ code: 1, result: "apply-failed" });
    expect(markersIn(world, "app")).toEqual(AS_BEFORE);
    expect(safe.replies.at(-1)).toMatch(/Rolled back[^]*A provisioner of `terraform_data.migration` may have run/);
    expect(safe.gate.state).not.toBe("success");
    expect(world.ledger().locks).toEqual({});
    expect(world.ledgerLog().join("\n")).toContain("safe rollback");

    const unsafe = await open(world, { files: { ...LARGER, "app/migration.tf": BROKEN, "app/database.tf": null } });
    await approveAndApply(world, unsafe);
    expect(markersIn(world, "app")).toEqual({ "terraform_data.migration": "large", "terraform_data.server": "large" });
    expect(unsafe.replies.at(-1)).toContain("The rollback is not safe, because of 1 change.");
    expect(unsafe.replies.at(-1)).toContain("A writer other than `mira` reads the plan");
  },
);

story(
  "the issue for a pull request that applied and was closed rolls it back, new stack and all",
  app(),
  async (world) => {
    const queue = { "queue/main.tf": `${world.backend("queue")}\n${marker("jobs")}` };
    const pull = await openAndApply(world, { files: { ...LARGER, ...queue } });
    pull.close();
    world.deleteBranch(pull.branch);
    await runNewest(world);
    const [issue] = world.issues;
    expect(issue.body).toContain("`planlock rollback` here");

    expect((await command(world, issue, "tomas", "planlock rollback")).result).toBe("rolled-back");
    expect(markersIn(world, "app")).toEqual(AS_BEFORE);
    expect(markersIn(world, "queue")).toEqual({});
    expect(issue.state).toBe("closed");
    expect(world.ledger().locks).toEqual({});
  },
);
