// Which events reach which receivers, and the `stacks` output.
import { expect } from "@jest/globals";
import {
  approved,
  dispatch,
  extra,
  failing,
  holdBefore,
  inBothLayouts,
  landed,
  runWith,
  serverStack,
  sweepAt,
} from "./steps.js";
import { approve, start } from "./day-two.js";
import { config, server, stack, story } from "./story.js";

const HOOK = { type: "webhook", url_env: "HOOK_URL", secret_env: "HOOK_SECRET" };
const files = (notifications, more) => ({
  ...stack("dev"),
  ...stack("prod"),
  ...config({ dirs: { prod: { tags: ["env:prod"] } }, notifications, ...more }),
});
const both = { ...server("dev", "small"), ...server("prod", "small") };
const events = (world) =>
  world.receivers.at("HOOK_URL").map(({ type, data }) => `${type} ${data.stacks} ${data.exception ?? ""}`.trim());
const stacksOutput = (world) =>
  world.runs
    .flatMap(({ jobs }) => jobs.flatMap(({ steps }) => steps))
    .map(({ outputs }) => JSON.parse(outputs.stacks ?? "[]"))
    .findLast((all) => all.length > 0);

inBothLayouts(
  "each receiver gets its own events and stacks",
  { files: files([HOOK, { type: "slack", url_env: "SLACK_URL", events: ["apply-failed"], tag_query: "env:prod" }]) },
  async (world) => {
    const pull = await landed(world, both, "apply");
    expect(world.receivers.at("HOOK_URL")).toEqual([
      {
        type: "applied",
        timestamp: expect.stringMatching(/^2027-01-04T/),
        data: expect.objectContaining({
          repository: "acme/infra",
          stacks: ["dev", "prod"],
          pull: pull.number,
          commit: pull.head,
          by: "mira",
        }),
      },
    ]);
    await world.command(await approved(world, failing("dev")), "mira", "apply");
    expect(world.receivers.at("SLACK_URL")).toEqual([]);
    await world.command(await approved(world, failing("prod")), "mira", "apply");
    expect(world.receivers.at("SLACK_URL").map(({ text }) => text)).toEqual([
      expect.stringContaining("The apply of `prod` failed"),
    ]);
  },
);

story(
  "two entries with one address send one message",
  {
    files: files([
      { ...HOOK, tag_query: "env:prod" },
      { ...HOOK, tag_query: "dir:dev" },
    ]),
  },
  async (world) => {
    await landed(world, both, "apply");
    expect(events(world)).toEqual(["applied dev,prod"]);
  },
);

story("an apply that dies is told by the sweep", { files: files([HOOK]) }, async (world) => {
  const pull = await approved(world, server("prod", "small"));
  pull.say("mira", "planlock apply");
  await runWith(world, "dies in an apply");
  await world.sweep();
  expect(events(world)).toEqual(["interrupted prod"]);
});

story("a job that dies before it sends loses nothing", { files: files([HOOK]) }, async (world) => {
  const pull = await approved(world, server("prod", "small"));
  pull.say("mira", "planlock apply");
  const job = await holdBefore(world, "notification/post");
  job.kill();
  await world.sweep();
  await world.sweep();
  expect(events(world)).toEqual(["applied prod"]);
});

story("a dead receiver fails no run, and gets three days' messages later", { files: files([HOOK]) }, async (world) => {
  world.receivers.status = 503;
  await landed(world, server("dev", "small"), "apply");
  await sweepAt(world, "2027-01-06T09:00Z");
  await landed(world, server("prod", "small"), "apply");
  await landed(world, extra("prod"), "apply");
  expect(world.runs.flatMap(({ jobs }) => jobs).filter(({ state }) => state !== "success")).toEqual([]);
  world.receivers.status = 200;
  await sweepAt(world, "2027-01-08T09:00Z");
  await world.sweep();
  expect(events(world)).toEqual(["applied prod", "applied prod"]);
});

story("a sweep without the variable says so, and keeps the message", { files: files([HOOK]) }, async (world) => {
  const { HOOK_SECRET, ...rest } = world.jobEnv;
  world.jobEnv = rest;
  await landed(world, both, "apply");
  await world.sweep();
  expect(world.runs.at(-1).jobs[0].log.join()).toContain("Give this step `HOOK_URL` and `HOOK_SECRET`");
  world.jobEnv = { ...rest, HOOK_SECRET };
  await world.sweep();
  expect(events(world)).toEqual(["applied dev,prod"]);
});

story(
  "each override is told",
  { files: files([{ ...HOOK, events: ["override"], tag_query: "env:prod" }]) },
  async (world) => {
    const pull = await approved(world, both);
    await world.command(pull, "mira", "unlock");
    for (const command of [
      "freeze dev",
      "freeze",
      "unfreeze",
      "lock --next",
      "apply prod --break-glass",
      "unlock-state prod 1",
      "unlock --force",
    ])
      await world.command(pull, "maya", `${command} --reason why`);
    expect(events(world)).toEqual([
      "override  freeze",
      "override  unfreeze",
      "override prod lock --next",
      "override prod apply --break-glass",
      "override prod unlock-state",
      "override prod unlock --force",
    ]);
  },
);

story("drift is told when it is new", { files: files([{ ...HOOK, events: ["drift"] }]) }, async (world) => {
  await landed(world, both, "apply");
  world.cloud.objects.delete(world.cloud.state("prod").resources["terraform_data.server"].id);
  await world.checkDrift();
  expect(events(world)).toEqual(["drift prod"]);
  expect(stacksOutput(world).map(({ stack, result }) => `${stack} ${result}`)).toEqual([
    "dev no-drift",
    "prod drifted",
  ]);
  await world.checkDrift();
  expect(events(world)).toHaveLength(1);
});

for (const mode of ["before-merge", "after-merge"])
  story(
    `a merge that is not applied is told once, in ${mode} mode`,
    { files: files([{ ...HOOK, events: ["outstanding"] }], { mode }) },
    async (world) => {
      await landed(world, server("dev", "small"), mode === "before-merge" && "apply");
      const pull = world.openPull(server("prod", "small"));
      await world.settle();
      pull.merge("maya", "merge", { bypass: true });
      await world.settle();
      await world.command(world.issues[0], "mira", "plan");
      await world.sweep();
      expect(events(world)).toEqual(["outstanding prod"]);
    },
  );

const TYPED = "<!channel> & *now* [x](https://example.invalid) {{DATE(2027-01-04T09:00:00Z)}}";

story(
  "a user's words stay text",
  {
    files: files([
      { type: "slack", url_env: "SLACK_URL" },
      { type: "teams", url_env: "TEAMS_URL" },
    ]),
  },
  async (world) => {
    await dispatch(world, "maya", `freeze --reason "${TYPED} ${world.jobEnv.SLACK_URL}"`);
    const [[slack], [teams]] = ["SLACK_URL", "TEAMS_URL"].map((name) => world.receivers.at(name));
    expect(slack).toMatchObject({ mrkdwn: false, text: expect.stringContaining("&lt;!channel&gt; &amp; *now*") });
    expect(slack.blocks[0].text).toEqual({ type: "plain_text", text: slack.text, emoji: false });
    const [{ type, inlines }] = teams.attachments[0].content.body;
    expect([type, inlines[0].text]).toEqual(["RichTextBlock", expect.stringContaining("<!channel> & *now* [x]")]);
    expect(JSON.stringify([slack, teams])).not.toMatch(/ADDRESS-/);
    expect(inlines[0].text).not.toContain("{{");
  },
);

inBothLayouts(
  "a step outputs what it did to each stack",
  { files: { ...serverStack("net"), ...files([], { rollback: { auto: true } }) } },
  async (world) => {
    const pull = await approved(world, { ...both, ...failing("prod") });
    const results = () => stacksOutput(world).map(({ stack, result, counts }) => [stack, result, counts?.create]);
    expect(results()).toEqual([
      ["dev", "planned", 1],
      ["prod", "planned", 2],
    ]);
    expect(pull.comment).toContain(stacksOutput(world)[0].plan);
    await world.command(pull, "mira", "apply");
    expect(results()).toEqual([
      ["dev", "applied", 1],
      ["prod", "apply-failed", 2],
    ]);
  },
);

story("a run's notification names its issue", { files: files([HOOK]) }, async (world) => {
  await landed(world, both, "apply");
  const issue = await start(world, "run prod --destroy");
  await approve(world, issue);
  expect(world.receivers.at("HOOK_URL").at(-1).data).toMatchObject({
    issue: issue.number,
    text: expect.stringContaining(`parked \`prod\` for the run in #${issue.number}`),
  });
});

story(
  "a merge's notification names its pull request",
  { files: files([HOOK], { mode: "after-merge" }) },
  async (world) => {
    const { number } = await landed(world, both);
    expect(world.receivers.at("HOOK_URL")[0].data).toMatchObject({
      pull: number,
      text: expect.stringContaining(`with #${number}`),
    });
  },
);
