// With split jobs, the GitHub environment is a rule too.
import { story } from "../../world/story.js";
import { CONFIG, planIdIn } from "../review/stacks.js";
import { appliesOf, changeTo, splitWorld } from "../split/stacks.js";

const GUARDED = "dirs: { app: { github_environment: prod } }\n";

function checkForDrift(world) {
  world.schedule();
  return world.start(world.events.splice(0).at(-1), { action: "drift-check" }).finished;
}

describe.each([
  ["the issue of a push", "mode: after-merge\n", (world) => world.last()],
  ["a drift issue", "mode: before-merge\n", checkForDrift],
])("%s", (_, mode, openIssue) => {
  story(
    "applies in the GitHub environment that its code dropped",
    splitWorld(mode + GUARDED, ["app"]),
    async (world) => {
      world.push("main", { [CONFIG]: mode, ...changeTo(["app"]) }, { by: "mira" });
      await openIssue(world);
      const [issue] = world.issues;

      issue.say("tomas", `planlock apply ${planIdIn(issue)}`);

      expect(appliesOf([await world.last()])).toEqual([["prod-apply: applied"]]);
    },
  );
});

story("the repair of a broken configuration gets its gate", splitWorld("automerg: false\n", ["app"]), async (world) => {
  const repair = world.openPull({ files: { [CONFIG]: "automerge: false\n" } });
  await world.last();

  expect(repair.gate.state).toBe("success");
});
