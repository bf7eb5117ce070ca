// A direct push that deletes a stack leaves its objects running, where no drift check looks.
import { expect } from "@jest/globals";
import * as people from "../../simulator/team/people.js";
import { approved, landed, serverStack, without } from "./steps.js";
import { config, story } from "./story.js";

const repository = (settings = {}) => ({
  files: { ...serverStack("app"), ...serverStack("net"), ...config(settings) },
});
const TITLE = "A push to main deleted stacks that may still be running";
const titles = (world) => world.issues.map(({ title }) => title);

async function pushAndSweep(world, ...pushes) {
  for (const edits of pushes) world.push(edits);
  await world.settle();
  await world.sweep();
}

for (const example of ["one-job.yml", "split-jobs.yml"])
  story(
    `${example}: the sweep reports it once, and its advice destroys the stack`,
    { ...repository(), example },
    async (world) => {
      await landed(world, serverStack("app", "large"), "apply");
      await pushAndSweep(world, without(serverStack("app")));
      expect(titles(world)).toEqual([TITLE]);
      expect(world.issues[0].body).toMatch(/`mira` pushed[^]*- `app`[^]*Bring back/);
      world.issues[0].close("mira");
      await world.sweep();
      expect(titles(world)).toEqual([]);

      await landed(world, serverStack("app", "large"));
      const deletion = await approved(world, without(serverStack("app")), "destroy app");
      await world.command(deletion, "mira", "apply");
      deletion.merge("mira");
      await pushAndSweep(world);
      expect([world.serverIn("app"), titles(world)]).toEqual([undefined, []]);
    },
  );

story(
  "a force push counts, though the commit that it replaced is lost",
  repository({ mode: "train" }),
  async (world) => {
    const parent = world.tip;
    world.push({ "README.md": "Hello" });
    people.push(world, "main", [parent], { ...world.objects.filesOf(parent), ...without(serverStack("app")) }, "mira");
    world.hub.repository.collectGarbage();
    await pushAndSweep(world);
    expect(titles(world)).toEqual([TITLE]);
  },
);

story("and a force push that keeps the deletion of a push whose commit it lost", repository(), async (world) => {
  const start = world.tip;
  world.push(without(serverStack("app")));
  const files = world.objects.filesOf(world.tip);
  const rebased = people.commit(world, [start], { ...files, "a.md": "a" }, "mira");
  people.push(world, "main", [rebased], { ...files, "b.md": "b" }, "mira");
  world.hub.repository.collectGarbage();
  await pushAndSweep(world);
  expect(titles(world)).toEqual([TITLE]);
});

story("so does the push that repairs a broken configuration", repository(), async (world) => {
  await pushAndSweep(world, { ...without(serverStack("app")), ...config({ automerg: true }) });
  expect(titles(world)).toEqual([]);
  await pushAndSweep(world, config({}));
  expect(titles(world)).toEqual([TITLE]);
});

for (const [what, pushes] of [
  ["moves a stack", [{ ...without(serverStack("app")), ...serverStack("moved", "small", "app") }]],
  ["ignores a stack", [config({ ignore: ["app"] })]],
  ["is reverted", [without(serverStack("app")), serverStack("app")]],
])
  story(`a push that ${what} is not reported`, repository(), async (world) => {
    await pushAndSweep(world, ...pushes);
    expect(titles(world)).toEqual([]);
  });

story("nor is a pull request that abandons a stack", repository(), async (world) => {
  world.push(serverStack("net", "large"));
  const pull = await approved(world, without(serverStack("app")));
  await world.command(pull, "maya", "abandon app --reason kept");
  pull.merge("mira");
  await pushAndSweep(world);
  expect(titles(world)).toEqual([]);
});

story("in after-merge mode the branch's issue is the only one", repository({ mode: "after-merge" }), async (world) => {
  await pushAndSweep(world, without(serverStack("app")));
  expect(titles(world)).toEqual(["Changes merged into main are not applied"]);
});

story(
  "a push from before planlock's workflow is not reported",
  {
    files: { ...repository().files, ".github/workflows/planlock.yml": null },
    workflows: [{ name: "planlock", isOptional: true }],
  },
  async (world) => {
    await pushAndSweep(world, without(serverStack("app")), world.workflows.filesOf(world.workflows.all[0]));
    expect(titles(world)).toEqual([]);
  },
);

story(
  "in after-merge mode, a first push that a pull request's run overtakes is reported",
  repository({ mode: "after-merge" }),
  async (world) => {
    world.openPull({ "README.md": "Infrastructure\n" });
    await pushAndSweep(world, without(serverStack("app")));
    expect(titles(world)).toEqual([TITLE]);
  },
);
