import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { applies, command, lockRecords, objectsIn, planned, resource, runTrain, seat, station } from "./station.js";

const FAILING = `resource "terraform_data" "broken" {
  provisioner "local-exec" { command = "echo the quota is used up; exit 1" }
}
`;

story(
  "an unsafe rollback stops the train with an issue, until somebody approves it",
  station({ "app/database.tf": resource("database") }, "train: { max_size: 1 }\n"),
  async (world) => {
    world.seed("app", { database: { input: "database" } });
    const [bad, next] = await planned(
      world,
      { "app/database.tf": null, "app/broken.tf": FAILING },
      { "app/cache.tf": resource("cache") },
    );
    seat(world, bad, next);
    expect((await runTrain(world)).result).toBe("apply-failed");

    const [issue] = world.issues;
    expect(issue.title).toBe("The train into main has stopped");
    expect(issue.replies.join()).toMatch(/the quota is used up.*comes back without its data/s);
    expect(applies(world)).toEqual(["app"]);
    expect(lockRecords(world)).toHaveLength(1);
    expect([bad, next].map(({ state, gate }) => `${state} ${gate.state}`)).toEqual(["open pending", "open pending"]);
    expect(world.events).toEqual([]);

    await command(world, issue, /planlock (apply [0-9a-f]{8})/.exec(issue.replies.at(-1))[1], "maya");
    await world.settle();
    expect(bad.replies.at(-1)).toMatch(/Out of the train.*undone/s);
    expect([bad.state, next.state, issue.state]).toEqual(["open", "merged", "closed"]);
    expect(objectsIn(world)).toEqual(["cache", "database"]);
    expect(lockRecords(world)).toEqual([]);
  },
);

story(
  "a held backend lock stops the train, and so does a declined merge, which stays locked",
  station({}, "apply: { lock_timeout: 1s }\n"),
  async (world) => {
    const [pull] = await planned(world, { "app/a.tf": resource("a") });
    seat(world, pull);
    const lock = world.stateBackend.hold("app");
    await runTrain(world);
    const [issue] = world.issues;
    expect(issue.replies.at(-1)).toContain(`planlock unlock-state app ${lock}`);
    expect(pull.gate.description).toMatch(/Number 1 in line/);

    world.stateBackend.release("app");
    world.settings.mergeMethods = ["squash"];
    expect((await command(world, issue, "plan")).result).toBe("outstanding");
    expect(issue.body).toMatch(/#1 is applied, but could not be merged.*merges are not allowed/s);
    expect([pull.state, pull.gate.state, objectsIn(world)]).toEqual(["open", "success", ["a"]]);
    expect(lockRecords(world)).toHaveLength(1);

    pull.merge("mira", "squash");
    await world.last();
    expect(issue.state).toBe("closed");
    expect(lockRecords(world)).toEqual([]);
  },
);
