// An issue, or a rebuilt ledger, names a stack that no commit of its change has.
import { expect } from "@jest/globals";
import { approved, extra, inBothLayouts, rebuild, serverStack, without } from "./steps.js";
import { config, stack } from "./story.js";
import { Fault } from "../../simulator/runner/fault.js";

inBothLayouts(
  "the advice for a stack that was added and removed unapplied takes it off the issue",
  { files: { ...stack("app"), ...config({ mode: "after-merge" }) } },
  async (world) => {
    for (const edits of [{ ...extra("app"), ...serverStack("brief") }, without(serverStack("brief"))]) {
      world.push(edits);
      await world.settle();
    }
    const [issue] = world.issues;
    expect(issue.body).toContain("`planlock destroy brief`");
    await world.command(issue, "tomas", "destroy brief");
    expect(issue.body).not.toContain("brief");
  },
);

inBothLayouts(
  "a rebuilt train whose new stack was half applied opens an issue",
  { files: { ...stack("app"), ...config({ mode: "train" }) } },
  async (world) => {
    const pull = await approved(world, serverStack("new"));
    pull.say("mira", "planlock queue");
    const fault = new Fault("dies in an apply", { below: () => 0 });
    for (let runs = 0; runs < 10 && !fault.struck; runs++) await world.finish(world.start(world.pending[0], { fault }));
    expect(fault.struck).toBeTruthy();
    await rebuild(world, pull);
    await world.sweep();
    expect(world.issues.filter(({ state, body }) => state === "open" && body.includes("`new`"))).toHaveLength(1);
  },
);
