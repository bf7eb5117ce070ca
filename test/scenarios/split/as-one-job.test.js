// Split jobs lock, report and merge as the root action does.
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { resource } from "../spine/app.js";
import { approvedPull, changeTo, splitWorld } from "./stacks.js";

const holders = (world) => Object.values(world.ledger().locks).map(({ holder }) => holder);

story(
  "the lock is taken only after the checks, and a plan from the queue is not saved",
  splitWorld("", ["app"]),
  async (world) => {
    const untidy = world.openPull({ files: { "app/main.tf": 'resource   "terraform_data" "a" {}\n' } });
    await world.last();
    expect(untidy.comment).toContain("The check `fmt` failed");
    expect(holders(world)).toEqual([]);

    untidy.push({ "app/main.tf": resource("a") });
    await world.last();
    expect(holders(world)).toEqual(["#1"]);

    const second = world.openPull({ files: { "app/more.tf": resource("more") } });
    const [report] = (await world.last()).named("report");
    expect(report.result).toBe("waiting");
    expect(second.comment).toContain("Speculative");

    untidy.close();
    await world.settle();
    expect(holders(world)).toEqual(["#2"]);
    expect(second.comment).toContain("Saved");
  },
);

story(
  "a push that needs no new plan gets its check run, and is merged",
  splitWorld("automerge: { enabled: true }\n", ["app"]),
  async (world) => {
    const pull = await approvedPull(world, { "app/main.tf": "# Nothing yet.\n" });
    pull.push({ "NOTES.md": "No stack reads this.\n" });
    const run = await world.last();
    expect([run.code, run.named("plan")]).toEqual([0, []]);
    expect(pull.check).toMatchObject({ conclusion: "success" });
    expect(pull.state).toBe("open");

    // The new diff needs its own approval. Any later event of the same head then merges it.
    pull.approve("tomas");
    pull.convertToDraft();
    await world.last();
    pull.markReady();
    await world.last();
    expect(pull.state).toBe("merged");
  },
);

const ENVIRONMENTS = "dirs:\n  east: { github_environment: east }\n  west: { github_environment: west }\n";

story(
  "a rollback that covers one of two GitHub environments names what is left",
  splitWorld(ENVIRONMENTS, ["east", "west"]),
  async (world) => {
    const pull = await approvedPull(world, changeTo(["east", "west"]));
    pull.say("mira", "planlock apply");
    await world.last();

    pull.say("mira", "planlock rollback");
    expect((await world.last()).named("apply")).toMatchObject([
      { environment: "east-apply", result: "partly-applied" },
    ]);
    expect(world.resources("east")).toEqual({});
    const [, command] = /Not rolled back.*`west`.*Comment `(.*?)`/.exec(pull.replies.at(-1));

    pull.say("mira", command);
    expect((await world.last()).named("apply")).toMatchObject([{ environment: "west-apply", result: "rolled-back" }]);
    expect(world.resources("west")).toEqual({});
    expect(holders(world)).toEqual([]);
  },
);
