import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { activeLocks } from "../spine/app.js";

const EXAMPLE = readFileSync(new URL("../../../examples/one-job.yml", import.meta.url), "utf8");
const options = (workflow, settings) => ({
  needs: [],
  files: { ".github/workflows/planlock.yml": workflow },
  settings,
});
const doctor = (world, more) => world.run(world.dispatch({ command: "doctor" }), more);
function closedPull(world) {
  const pull = world.openPull({ files: { "notes.txt": "text" } });
  pull.close();
  world.events.length = 0;
  return pull;
}
const rowOf = ({ stepSummary }, what) => stepSummary.split("\n").find((line) => line.includes(what));

story(
  "a healthy repository passes every check, and is left as it was",
  options(EXAMPLE, { requiredStatuses: ["planlock/gate"], rulesets: true }),
  async (world) => {
    const { record } = closedPull(world);
    const { title } = record;
    const run = await doctor(world);
    expect(record.title).toBe(title);
    expect(run).toMatchObject({ code: 0, result: "done", summary: "13 checks passed, 0 failed, 0 skipped." });
    expect([world.issues, activeLocks(world)]).toEqual([[], []]);
    expect(world.events.map(({ payload }) => payload.inputs.command)).toEqual(["status"]);
  },
);

story(
  "each failure has its remedy, and stops no other check",
  options(EXAMPLE.replace(/.*cron.*\n/, "")),
  async (world) => {
    closedPull(world);
    const scopes = ["statuses", "checks", "deployments", "issues", "pull-requests", "actions", "contents"];
    const permissions = Object.fromEntries(scopes.map((scope) => [scope, "read"]));
    world.faults.inject("artifact/CreateArtifact", "error-before", { status: 403, times: Infinity });
    const run = await doctor(world, { permissions, inputs: { "encryption-key": "" } });

    expect(run).toMatchObject({ code: 1, result: "unhealthy" });
    expect(run.summary).toContain("0 checks passed, 13 failed");
    const remedies = {
      ...Object.fromEntries(scopes.slice(0, 5).map((scope) => [`token has ${scope}`, `Add \`${scope}: write\``])),
      "encryption key": "gh secret set PLANLOCK_KEY",
      "start this workflow": "Add `actions: write`",
      "ledger can be written": "`contents: write`",
      "losing push": "`contents: write`",
      "Locks can be shown": "Mend the check of the ledger first",
      "An artifact": "blob.core.windows.net",
      triggers: "Add a daily `schedule`",
      "gate is required": "Require the status check `planlock/gate`",
    };
    for (const [what, remedy] of Object.entries(remedies)) expect(rowOf(run, what)).toContain(remedy);
  },
);

story(
  "`lock-release` examines all but the key, here with classic protection and locks as issues",
  options(EXAMPLE, { requiredStatuses: ["planlock/gate"] }),
  async (world) => {
    world.push("main", { ".github/planlock.yml": "locks: { store: issues }\n" });
    const run = await doctor(world, { action: "lock-release" });
    expect(run).toMatchObject({ code: 0, summary: "11 checks passed, 0 failed, 2 skipped." });
    expect(rowOf(run, "pull-requests: write")).toContain("no pull request to try it on");
    expect(world.issues.map(({ state }) => state)).toEqual(["closed"]);
  },
);

story(
  "a 404 proves no permission, and a push ruleset gets a remedy that can be followed",
  options(EXAMPLE),
  async (world) => {
    closedPull(world);
    for (const operation of ["pulls/update", "repos/create-deployment"])
      world.faults.inject(operation, "error-before", { status: 404 });
    const hooks = join(world.hub.repository.dir, "hooks");
    mkdirSync(hooks);
    writeFileSync(join(hooks, "pre-receive"), "#!/bin/sh\necho GH013: Repository rule violations\nexit 1\n", {
      mode: 0o755,
    });

    const run = await doctor(world);
    for (const scope of ["pull-requests", "deployments"]) expect(rowOf(run, `token has ${scope}`)).toContain("Failed");
    for (const what of ["ledger can be written", "losing push"])
      expect(rowOf(run, what)).toContain("allow the file `state.json`");
  },
);
