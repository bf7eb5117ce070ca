// `cost_threshold` holds wherever a plan is applied. The estimator prints the job's variable ESTIMATE.
import { expect } from "@jest/globals";
import { estimate } from "../reports/reading.js";
import { approved, serverStack } from "./steps.js";
import { config, planIdOn, server, story } from "./story.js";

const reporting = (report, printed) => ({ type: "run", cmd: ["echo", printed], report });
const planWith = (...steps) => [{ tag_query: "", plan: [{ type: "init" }, { type: "plan" }, ...steps] }];
const rules = (more) =>
  config({
    apply_requirements: { checks: [{ approved: { cost_threshold: 100 } }] },
    workflows: planWith(reporting("infracost", "$ESTIMATE")),
    ...more,
  });
const files = (more) => ({ ...serverStack("app"), ...serverStack("net"), ...rules(more) });
const prices = (world, ...args) => (world.jobEnv.ESTIMATE = JSON.stringify(estimate(...args)));
const larger = server("app", "large");

async function expectTwoApprovals(world, pull, reason, command = "apply") {
  expect(await world.command(pull, "mira", command)).toContain(`2 approvals (its monthly cost ${reason})`);
  expect(world.serverIn("app")).toBeUndefined();
  pull.approve("maya");
  await world.command(pull, "mira", command);
  expect(world.serverIn("app")).toBe("large");
}

for (const [mode, example, command] of [
  ["before-merge", "one-job.yml", "apply"],
  ["before-merge", "split-jobs.yml", "apply"],
  ["train", "one-job.yml", "queue"],
])
  story(
    `${mode}, ${example}: a dear plan needs a second approval`,
    { files: files({ mode }), example },
    async (world) => {
      prices(world, "150");
      const pull = await approved(world, larger);
      expect(pull.comment).toMatch(/2 approvals[^]*\| `app` \| \+150.00 USD \|/);
      await expectTwoApprovals(world, pull, "changes by +150.00 USD", command);
    },
  );

story("the threshold is for each stack, and the comment has the total", { files: files() }, async (world) => {
  prices(world, "60");
  const pull = await approved(world, { ...larger, ...server("net", "large") });
  expect(pull.comment).toContain("**+120.00 USD**");
  await world.command(pull, "mira", "apply");
  expect(world.serverIn("app")).toBe("large");
});

story("taking the step and the threshold away makes the cost unknown", { files: files() }, async (world) => {
  const pull = await approved(world, { ...larger, ...config({}) });
  expect(pull.comment).toContain("| `app` | unknown: no step reported it |");
  await expectTwoApprovals(world, pull, "is unknown: no step reported it");
});

story("stacks in different currencies are not measured by one threshold", { files: files() }, async (world) => {
  prices(world, "1");
  const inEuros = { net: { env: { ESTIMATE: JSON.stringify(estimate("1", {}, { currency: "EUR" })) } } };
  const pull = await approved(world, { ...larger, ...server("net", "large"), ...rules({ dirs: inEuros }) });
  await expectTwoApprovals(world, pull, "is unknown: the reports are in different currencies");
});

story("an equal plan that is made again is judged by its new cost", { files: files() }, async (world) => {
  prices(world, "1");
  const pull = await approved(world, larger);
  prices(world, "0", { metadata: { errors: [{ message: "Out of quota" }] } });
  await world.command(pull, "mira", "plan");
  expect(pull.comment).toContain("Out of quota");
  await expectTwoApprovals(world, pull, "is unknown: Infracost reported an error");
});

async function expectTwoById(world) {
  const [issue] = world.issues;
  await world.command(issue, "tomas", `apply ${planIdOn(issue)}`);
  expect([issue.body, ...issue.replies].join()).toContain("2 approvals (its monthly cost changes by +150.00 USD)");
  expect(world.serverIn("app")).toBeUndefined();
  await world.command(issue, "ines", `apply ${planIdOn(issue)}`);
  expect(world.serverIn("app")).toBeDefined();
}

for (const [shown, atMerge, more, isHeld] of [
  ["1", "1", {}, false],
  ["1", "150", {}, true],
  ["150", "150", { apply_requirements: {} }, true],
])
  story(
    `after-merge: shown ${shown}, ${atMerge} at the merge, editing ${JSON.stringify(more)}`,
    { files: files({ mode: "after-merge" }) },
    async (world) => {
      prices(world, shown);
      const pull = await approved(world, { ...larger, ...rules({ mode: "after-merge", ...more }) });
      prices(world, atMerge);
      pull.merge("mira");
      await world.settle();
      if (isHeld) await expectTwoById(world);
      expect(world.serverIn("app")).toBe("large");
    },
  );

story(
  "a drift issue shows the cost, and is held to the threshold",
  { files: { ...serverStack("app"), ...rules() } },
  async (world) => {
    prices(world, "150");
    await world.checkDrift();
    expect(world.issues[0].body).toContain("**Change in monthly cost:** +150.00 USD");
    await expectTwoById(world);
  },
);

story(
  "a long report leaves the plan its room",
  { files: files({ workflows: planWith(reporting("markdown", "$TEXT")) }) },
  async (world) => {
    world.jobEnv.TEXT = "A long line of a long report.\n".repeat(5000);
    const pull = await approved(world, larger);
    expect(pull.comment).toMatch(/```diff[^]*terraform_data.server[^]*> A long line[^]*cut short/);
    expect(Buffer.byteLength(pull.comment)).toBeLessThan(65_000);
  },
);
