import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { command, open, runNewest } from "../locks/events.js";
import { markersIn } from "../monorepo/marker.js";
import { app, AS_BEFORE, BROKEN, LARGER } from "./app.js";

async function mergeBrokenChange(world) {
  const pull = await open(world, { files: { ...LARGER, "app/migration.tf": BROKEN, "NOTES.md": "Kept.\n" } });
  pull.approve("tomas");
  pull.merge();
  return runNewest(world, { on: "push" });
}

story(
  "after a merge, the lock stays until the revert pull request is merged",
  app("mode: after-merge\n"),
  async (world) => {
    const good = world.tip();
    expect((await mergeBrokenChange(world)).result).toBe("apply-failed");
    const [issue] = world.issues;

    expect((await command(world, issue, "mira", "planlock rollback")).result).toBe("rolled-back");
    expect(markersIn(world, "app")).toEqual(AS_BEFORE);
    expect(Object.values(world.ledger().locks)).toMatchObject([{ stack: "app", dirty: expect.anything() }]);
    const revert = world.pulls.at(-1);
    expect(issue.replies.at(-1)).toContain(`Merge #${revert.number}`);
    expect(world.file("app/server.tf", revert.branch)).toBe(world.file("app/server.tf", good));
    expect(world.file("app/migration.tf", revert.branch)).toBeUndefined();
    expect(world.file("NOTES.md", revert.branch)).toBe(world.file("NOTES.md"));

    await world.settle();
    expect(revert.gate.state).toBe("success");
    world.hub.settings.classic.requiresSignatures = true;
    revert.merge("tomas");
    await runNewest(world, { on: "push" });
    expect(markersIn(world, "app")).toEqual(AS_BEFORE);
    expect(world.ledger().locks).toEqual({});
    expect(issue.state).toBe("closed");
    expect(world.pulls[0].comment).toContain("Merged, and rolled back: `app`");
  },
);

story(
  "an automatic rollback says why it opened no revert, and a re-run does not apply the change again",
  { ...app("mode: after-merge\nrollback: { auto: true }\n"), settings: { actionsOpenPulls: false } },
  async (world) => {
    const run = await mergeBrokenChange(world);
    expect(run).toMatchObject({ code: 1, result: "apply-failed" });
    expect(markersIn(world, "app")).toEqual(AS_BEFORE);
    const [, branch] = /not permitted to create[^]*from the branch `(.*?)`/.exec(world.issues[0].replies.at(-1));
    expect(world.file("app/server.tf", branch)).toContain("small");

    const { serial } = world.state("app");
    expect((await run.rerun()).result).toBe("outstanding");
    expect(world.state("app").serial).toBe(serial);
  },
);

story(
  "an apply that was started from the merge's issue is rolled back automatically too",
  app("mode: after-merge\nrollback: { auto: true }\n"),
  async (world) => {
    world.push("main", { ...LARGER, "app/migration.tf": BROKEN }, { by: "mira" });
    expect((await runNewest(world, { on: "push" })).result).toBe("outstanding");
    const [issue] = world.issues;
    const [approval] = /planlock apply \w{8}/.exec(issue.body);

    expect((await command(world, issue, "tomas", approval)).result).toBe("apply-failed");
    expect(markersIn(world, "app")).toEqual(AS_BEFORE);
    expect(issue.replies.at(-1)).toContain("Rolled back");
  },
);
