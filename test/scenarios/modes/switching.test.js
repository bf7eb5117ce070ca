import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { approveAndApply, command, open, openAndApply, runNewest } from "../locks/events.js";
import { activeLocks, addresses, appWith, CONFIG, resource } from "../review/stacks.js";
import { appliesOf, approvedPull, changeTo, splitWorld } from "../split/stacks.js";
import { planned, runTrain, seat, station } from "../train/station.js";

const setMode = (world, mode) => world.push("main", { [CONFIG]: `mode: ${mode}\n` }, { by: "maya" });

story(
  "a merge whose run was lost is applied after the mode has become `train`",
  splitWorld("mode: after-merge\n", ["app"]),
  async (world) => {
    const pull = await approvedPull(world, changeTo(["app"]));
    pull.merge();
    setMode(world, "train");

    expect(appliesOf([await world.last()])).toEqual([["default-apply: applied"]]);
    expect(pull.comment).toContain("Merged, and applied");
  },
);

story(
  "an outstanding push gives way to a pull request in `before-merge` mode, whose merge closes its issue",
  { files: appWith({ mode: "after-merge" }) },
  async (world) => {
    world.push("main", { "README.md": "Words\n" });
    await runNewest(world);
    // The run of this push is lost.
    world.push("main", { "app/main.tf": resource("old") }, { by: "ines" });
    setMode(world, "before-merge");
    await runNewest(world);
    const [issue] = world.issues;
    expect([issue.state, activeLocks(world)]).toEqual(["open", []]);

    const pull = await openAndApply(world, { files: { "app/main.tf": resource("new") } });
    pull.merge();
    await runNewest(world, { on: "push" });
    expect([addresses(world), issue.state, activeLocks(world)]).toEqual([["terraform_data.new"], "closed", []]);
  },
);

story(
  "under `after-merge`, a pull request that has only planned gives up its lock, and one that has applied goes on",
  { files: (world) => ({ "app/backend.tf": world.backend("app"), "web/backend.tf": world.backend("web") }) },
  async (world) => {
    const idle = await open(world, { files: { "web/main.tf": resource("idle") } });
    const begun = await openAndApply(world, { files: { "app/a.tf": resource("a") } });
    setMode(world, "after-merge");
    await runNewest(world);
    expect(Object.values(world.ledger().locks).map(({ stack }) => stack)).toEqual(["app"]);
    expect(idle.gate.state).toBe("success");

    begun.push({ "app/b.tf": resource("b") });
    await runNewest(world);
    expect(begun.gate.state).toBe("pending");
    expect((await approveAndApply(world, begun)).result).toBe("applied");
    begun.merge();
    await runNewest(world, { on: "push" });
    expect([world.ledger().locks, world.issues]).toEqual([{}, []]);
  },
);

story("a train that has begun to apply is finished after the mode has changed", station(), async (world) => {
  const [member] = await planned(world, { "app/a.tf": resource("a") });
  seat(world, member);
  await runTrain(world, { killAt: { match: "state/write", when: "before" } });
  world.stateBackend.release("app");
  setMode(world, "before-merge");
  await runNewest(world);

  const [issue] = world.issues;
  await command(world, issue, "mira", "planlock plan");
  expect([member.state, issue.state, addresses(world)]).toEqual(["merged", "closed", ["terraform_data.a"]]);
});
