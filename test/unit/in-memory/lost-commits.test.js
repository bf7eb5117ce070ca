// GitHub drops a commit some time after a force push, while the ledger may still name it.
import { expect } from "@jest/globals";
import { Fault } from "../../simulator/runner/fault.js";
import { push } from "../../simulator/team/people.js";
import { config, planIdOn, server, stack, story } from "./story.js";

const files = { ...stack("app"), ...config({ mode: "after-merge", dirs: { app: { environments: { prod: {} } } } }) };

// The job's first deployment is its lock record, and its last one records the apply.
for (const [what, isDue] of [
  ["its lock record", () => true],
  ["the record of its apply", (world) => world.serverIn("app") !== undefined],
]) {
  story(`a job dies before ${what}, and its commit is then lost`, { files }, async (world) => {
    const parent = world.tip;
    const pull = world.openPull(server("app", "small"));
    await world.settle();
    pull.approve("tomas");
    pull.merge("mira", "squash");
    const fault = new Fault("dies before a write", { below: () => 0 });
    fault.strikes = ({ operation }) => operation === "repos/create-deployment" && isDue(world);
    const merged = world.pending.find(({ event }) => event.name === "push");
    await world.finish(world.start(merged, { fault }));
    expect(fault.struck).toBe(true);

    push(world, "main", [parent], { ...files, ...server("app", "large") }, "mira");
    world.hub.repository.collectGarbage();
    await world.settle();
    await world.sweep();
    const [issue] = world.issues;
    // The rules from before may have gone with the commit, and only a maintainer can do without them.
    await world.command(issue, "maya", `apply ${planIdOn(issue)} --break-glass --reason rewritten`);
    expect(world.serverIn("app")).toBe("large");
    const log = world.runs.flatMap(({ jobs }) => jobs.flatMap((job) => job.log));
    expect(log.join("\n")).not.toContain("No ref found");
  });
}
