// Whatever would refuse a train's merge is found before its apply.
import { expect } from "@jest/globals";
import { approved } from "./steps.js";
import { config, server, stack, story } from "./story.js";

const files = (train = {}) => ({ files: { ...stack("app"), ...config({ mode: "train", train }) } });
const ruled = (type, parameters) => (world) => world.hub.settings.rules.push({ type, parameters });
const strict = ruled("required_status_checks", {
  required_status_checks: [],
  strict_required_status_checks_policy: true,
});
const resolution = ruled("pull_request", { required_review_thread_resolution: true });

// prettier-ignore
const OBSTACLES = [
  ["linear history", ruled("required_linear_history"), /merges by `merge`.*allow `squash` and `rebase`/],
  ["classic linear history", ({ hub }) => (hub.settings.classic.requiresLinearHistory = true), /merges by `merge`/],
  ["squash only", ruled("pull_request", { allowed_merge_methods: ["squash"] }), /allow `squash`\./],
  ["a merge queue", ruled("merge_queue"), /requires GitHub's merge queue/],
  ["restricted updates", ruled("update"), /restricts updates/],
  ["strict checks", strict, /first merge would keep the others out/],
  ["signatures", ruled("required_signatures"), /requires signed commits/],
  ["a deployment", ruled("required_deployments", { required_deployment_environments: ["qa"] }), /deployment to `qa`/],
  ["an open conversation", (world, { record }) => resolution(world) && (record.unresolvedThreads = 1), /conversations/],
  ["a stack of pull requests", (_, { record }) => (record.stacked = true), /part of a stack/],
];

for (const [name, obstruct, said] of OBSTACLES)
  story(`${name} stops a pull request at boarding, and at \`queue\``, files(), async (world) => {
    const pull = await approved(world, server("app", "small"));
    pull.say("mira", "planlock queue");
    await world.finish(world.start(world.pending[0]));
    obstruct(world, pull);
    await world.settle();
    expect(pull.replies.at(-1)).toMatch(said);
    expect(await world.command(pull, "mira", "queue")).toMatch(new RegExp(`Refused[^]*${said.source}`));
    expect(world.serverIn("app")).toBeUndefined();
  });

story("an edit of a workflow is not queued", files(), async (world) => {
  const pull = await approved(world, { ...server("app", "small"), ".github/workflows/ci.yml": "on: push\n" });
  expect(await world.command(pull, "mira", "queue")).toContain("may not merge an edit of `.github/workflows`");
});

story("a pull request that meets strict rules rides once it is up to date", files({ max_size: 1 }), async (world) => {
  const pull = await approved(world, server("app", "small"));
  for (const rule of [strict, resolution, ruled("required_signatures")]) rule(world);
  pull.record.signed = true;
  world.push({ "README.md": "# News\n" });
  expect(await world.command(pull, "mira", "queue")).toContain("Update its branch");
  pull.updateBranch();
  await world.settle();
  await world.command(pull, "mira", "queue");
  expect(pull.state).toBe("merged");
});

story("the doctor names a rule, unless the token may bypass it", files(), async (world) => {
  const pull = await approved(world, server("app", "small"));
  ruled("update")(world);
  expect(await world.command(pull, "maya", "doctor")).toContain("restricts updates");
  world.hub.settings.botBypasses = true;
  expect(await world.command(pull, "maya", "doctor")).not.toContain("restricts updates");
  await world.command(pull, "mira", "queue");
  expect(pull.state).toBe("merged");
});
