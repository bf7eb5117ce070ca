// A change that is on the default branch already is held to the rules from before it, and there is a way on.
import { expect } from "@jest/globals";
import { Fault } from "../../simulator/runner/fault.js";
import { resource } from "../../simulator/team/code.js";
import { extra, landed, serverStack, without } from "./steps.js";
import { config, planIdOn, server, stack, story } from "./story.js";

const under = (rules) => ({ ...stack("app"), ...config({ mode: "after-merge", ...rules }) });
const access = (policy) => ({ access_control: { policies: [{ tag_query: "", ...policy }] } });

async function dropRules(world) {
  world.push({ ...under({}), ...server("app", "small") }, "mira");
  await world.settle();
  return world.issues[0];
}

for (const [what, rules] of [
  ["requirement", { apply_requirements: { checks: [{ tag_query: "prod" }] } }],
  ["access rule", access({ tag_query: "prod" })],
]) {
  story(`the first advice works where no earlier ${what} matches`, { files: under(rules) }, async (world) => {
    const issue = await dropRules(world);
    const [, advised] = /\*\*Next:\*\*.*?`planlock (.*?)`/.exec(issue.body);
    await world.command(issue, "maya", advised);
    expect(world.serverIn("app")).toBe("small");
  });

  const files = { ...stack("app"), ...config(rules) };
  story(`so does a drift issue's, where no earlier ${what} matches`, { files }, async (world) => {
    await world.checkDrift();
    world.push({ ...config({}), ...server("app", "small") }, "mira");
    await world.checkDrift();
    const [issue] = world.issues;
    const [, advised] = /\*\*Apply it\.\*\*.*?`planlock (.*?)`/.exec(issue.body);
    await world.command(issue, "maya", advised);
    expect(world.serverIn("app")).toBe("small");
  });
}

const gone = under(access({ plan: ["user:left"], apply: ["user:left"] }));

story("only an admin gets past an earlier rule that names nobody who is left", { files: gone }, async (world) => {
  world.hub.people.ada = "admin";
  const issue = await dropRules(world);
  expect(await world.command(issue, "mira", "plan")).toMatch(/does not let `mira` plan.*an admin/s);
  const override = `apply ${planIdOn(issue)} --break-glass --reason they have left`;
  expect(await world.command(issue, "maya", override)).toMatch(/before this change.*an admin/s);
  expect(world.serverIn("app")).toBeUndefined();
  await world.command(issue, "ada", override);
  expect(world.serverIn("app")).toBe("small");
});

const NO_APPROVAL = { apply_requirements: { checks: [{ approved: { enabled: false } }] } };

/** Deletes the server, which no rollback can safely bring back, in a push that also loosens the rules. */
async function failWhileLoosening(world, loosened) {
  world.push({ ...server("app", "small") }, "mira");
  await world.settle();
  await world.command(world.issues[0], "tomas", `apply ${planIdOn(world.issues[0])}`);
  world.push({ ...loosened, "app/server.tf": null, "app/web.tf": resource("web", '"new"') }, "mira");
  await world.settle();
  const [issue] = world.issues;
  issue.say("tomas", `planlock apply ${planIdOn(issue)}`);
  await world.finish(
    world.start(world.pending[0], { fault: new Fault("is refused by the cloud", { below: (n) => n - 1 }) }),
  );
  await world.settle();
  expect(world.serverIn("app")).toBeUndefined();
  return issue;
}

story("a rollback needs the approval that its merge did away with", { files: under({}) }, async (world) => {
  const issue = await failWhileLoosening(world, under(NO_APPROVAL));
  const apply = `apply ${planIdOn({ body: await world.command(issue, "mira", "rollback") })}`;
  expect(await world.command(issue, "mira", apply)).toContain("needs an approval");
  await world.command(issue, "tomas", apply);
  expect(world.serverIn("app")).toBe("small");
});

const guarded = under(access({ apply: ["user:tomas"] }));

story("a rollback is held to the access rule that its merge dropped", { files: guarded }, async (world) => {
  const issue = await failWhileLoosening(world, under({}));
  const reply = await world.command(issue, "mira", "rollback");
  expect(reply).toContain("does not let `mira` apply");
  const apply = `apply ${planIdOn({ body: reply })}`;
  expect(await world.command(issue, "ines", apply)).toContain("does not let `ines` apply");
  await world.command(issue, "tomas", apply);
  expect(world.serverIn("app")).toBe("small");
});

const REVIEWED = { apply_requirements: { checks: [{ tag_query: "", approved: { enabled: true, any_of_count: 1 } }] } };
const UNREVIEWED = { apply_requirements: { checks: [{ tag_query: "", approved: { enabled: false } }] } };
const WITH_ENV = {
  workflows: [
    {
      tag_query: "dir:app",
      apply: [
        { type: "env", name: "URL", cmd: ["echo", "x"] },
        { type: "init" },
        { type: "apply" },
        { type: "run", cmd: ["echo", "healthy"] },
      ],
    },
  ],
};

story(
  "a push keeps its earlier rules when its stack takes a new route to its state",
  { files: under(REVIEWED) },
  async (world) => {
    for (const edits of [{ ...under(UNREVIEWED), ...server("app", "small") }, under({ ...UNREVIEWED, ...WITH_ENV })]) {
      world.push(edits);
      await world.settle();
    }
    const pull = world.openPull(extra("app"), "ines");
    await world.settle();
    pull.merge("ines");
    await world.settle();
    expect(world.cloud.live("app")).toEqual({});
    await world.command(world.issues[0], "tomas", `apply ${planIdOn(world.issues[0])}`);
    expect(world.serverIn("app")).toBe("small");
  },
);

story("a maintainer may abandon a stack that no earlier access rule covers", { files: under({}) }, async (world) => {
  await landed(world, serverStack("old"));
  world.push(under(access({ tag_query: "prod" })));
  await world.settle();
  world.push({ ...under({}), ...without(serverStack("old")) });
  await world.settle();
  const [issue] = world.issues;
  await world.command(issue, "maya", "abandon old --reason handed over");
  expect([issue.state, world.serverIn("old")]).toEqual(["closed", "small"]);
});
