// A change that is on the default branch already is held to the rules from before it, and there is a way on.
import { expect } from "@jest/globals";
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
