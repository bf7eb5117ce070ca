// All in one file, since the check's state backend has a fixed port.
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, jest, test } from "@jest/globals";
import { parse } from "yaml";
import { BOT } from "../../fake-github/model/hub.js";
import { read, ROOT } from "../../unit/docs/pages.js";
import { HOME } from "../../world/runner/action.js";
import { story } from "../../world/story.js";

const WORKFLOW = ".github/workflows/live-check.yml";
const { on } = parse(read(WORKFLOW));

const folder = (root, name) =>
  readdirSync(join(root, name), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .map((path) => [relative(root, path), readFileSync(path)]);

/** As much of planlock's own repository as the check uses. The fake calls every workflow `planlock.yml`. */
const hosted = (options = {}) => ({
  example: `../${WORKFLOW}`,
  on,
  files: () => ({
    ...Object.fromEntries([...folder(ROOT, ".github"), ...folder(ROOT, "scripts/live"), ...folder(HOME, "dist")]),
    "package.json": read("package.json"),
    ".github/workflows/planlock.yml": read(WORKFLOW),
  }),
  ...options,
});

/** Starts the check, and gives a runner to each run that it asks for, unless `runners` is false. */
async function click(world, { runners = true, ...options } = {}) {
  const woken = [];
  const stop = world.faults.intercept(
    ({ operation }) => runners && ["actions/create-workflow-dispatch", "actions/re-run-workflow"].includes(operation),
    ({ perform }) => perform().finally(() => woken.push(world.last())),
    { times: Infinity },
  );
  const run = await world.run(world.dispatch({}), options).finally(stop);
  await Promise.all(woken);

  const [check] = run.named("check");
  const rows = [...check.stepSummary.matchAll(/^\| \d+ \| (.*?) \| \W*(\w+)\W* \| (.*) \|$/gm)].map(
    ([, claim, verdict, why]) => ({ claim, verdict, why }),
  );
  return {
    ...{ code: run.code, summary: check.stepSummary, rows },
    row: (words) => rows.find(({ claim }) => claim.includes(words)),
    errors: check.commands.filter(({ name }) => name === "error").map(({ message }) => message),
  };
}

function addCiRun({ hub, pulls }, fields) {
  const event = { name: "pull_request", actor: BOT, headSha: pulls.at(-1).head };
  hub.joblessRuns.push({ ...hub.runs[0], ...hub.stamp(), event, path: ".github/workflows/ci.yml", ...fields });
}

const traces = (world) => ({
  refs: world.hub.repository
    .git(["for-each-ref"])
    .split("\n")
    .filter((line) => !line.includes("refs/pull/")),
  open: [...world.pulls, ...world.issues].filter(({ state }) => state === "open").map(({ number }) => number),
  deployments: world.deployments.map(({ id }) => id),
});

test("only a dispatch starts the live check, and it needs no secret", () => {
  expect(Object.keys(on)).toEqual(["workflow_dispatch"]);
  expect(read(WORKFLOW)).not.toContain("secrets.");
});

story("the live check confirms all that it plays, and leaves other people's things alone", hosted(), async (world) => {
  const theirs = [world.openPull({ files: { "a.txt": "a" } }), world.openIssue({ labels: ["planlock"] })];
  const before = traces(world);
  // As GitHub documents, CI waits for approval on a pull request that a job's token opens.
  const addWaitingRun = () => addCiRun(world, { status: "completed", conclusion: "action_required" });
  world.faults.intercept("pulls/create", ({ perform }) => perform().finally(addWaitingRun), { times: 2 });

  const { code, summary, rows, row, errors } = await click(world);

  expect(errors).toEqual([]);
  expect(code).toBe(0);
  expect(summary).toContain("## Live check: 22 confirmed, 0 refuted, 19 untested");
  expect(rows.slice(23).filter(({ why }) => !why.startsWith("It needs "))).toEqual([]);
  expect(row("A colleague's approval")).toMatchObject({ verdict: "untested", why: "It needs a second person." });
  expect(row("start no run").why).toBe("Runs that started: 0. Runs that wait: 2.");
  expect(world.hub.runs.map(({ event, attempt }) => [event.actor, attempt])).toEqual([
    ["mira", 1],
    [BOT, 1],
    [BOT, 2],
  ]);
  expect(traces(world)).toEqual(before);
  expect(theirs.flatMap(({ comments }) => comments)).toEqual([]);
  expect(world.hub.statuses.filter(({ sha }) => [world.tip(), theirs[0].head].includes(sha))).toEqual([]);
});

story("a GitHub that behaves otherwise refutes those rows, and an error refutes none", hosted(), async (world) => {
  const { faults, hub } = world;
  const before = traces(world);
  faults.inject("issues/create", "error-before", { status: 404 });
  faults.inject("repos/create-deployment", "rate-limit");
  faults.inject("log/download", "error-before", { status: 410 });
  faults.inject(({ body }) => body.length > 65_000 && body.includes("long long"), "error-before", { status: 502 });
  faults.intercept("actions/re-run-workflow", ({ perform }) => {
    for (const artifact of hub.artifacts) artifact.remove = () => {};
    addCiRun(world, { status: "in_progress" });
    return perform();
  });
  // The two pushes after the ref's first wait for each other, and both are told that they landed.
  const racers = [];
  const bothLand = ({ perform }) =>
    new Promise((resolve) => {
      if (racers.push(resolve) === 2) perform().then((answer) => racers.forEach((tell) => tell(answer)));
    });
  faults.intercept("git/push", bothLand, { skip: 1, times: 2 });

  const { code, rows, row } = await click(world);

  expect(code).toBe(1);
  expect(rows.filter(({ verdict }) => verdict === "refuted").map(({ why }) => why)).toEqual([
    expect.stringMatching(/POST \/issues.* got 404/),
    "Both landed in race 1.",
    expect.stringMatching(/^(\d) of \1 are left/),
    expect.stringMatching(/logs` got 410/),
    "Runs that started: 1. Runs that wait: 0.",
  ]);
  expect(row("`deployments: write`")).toMatchObject({
    verdict: "untested",
    why: expect.stringContaining("rate limit"),
  });
  expect(row("65,000 bytes")).toMatchObject({ verdict: "untested", why: expect.stringContaining("got 502") });
  expect(traces(world)).toEqual(before);
});

story("a run that never starts is untested, and the held lock is cleared away", hosted(), async (world) => {
  const before = traces(world);

  const { code, row } = await click(world, { runners: false, with: { patience: 1 } });

  expect(code).toBe(1);
  expect(row("Race:").verdict).toBe("confirmed");
  expect(row("A dispatch")).toMatchObject({ verdict: "untested", why: "Waited 1 s for a dispatched run to end." });
  expect(row("Plan:")).toMatchObject({ verdict: "untested", why: "It needs row 11." });
  expect(row("start no run").verdict).toBe("untested");
  expect(traces(world)).toEqual(before);

  const [late] = (await world.next()).jobs;
  expect([late.code, late.writes]).toEqual([0, []]);
});

story("a cancelled check leaves its table, and is cleared away", hosted(), async (world) => {
  const before = traces(world);
  const started = jest.spyOn(world, "start");
  const { reached } = world.faults.pause("repos/create-deployment-status", { when: "after" });
  const clicked = click(world);
  await reached;
  expect(world.deployments).not.toEqual([]);

  started.mock.results.at(-1).value.signal("SIGINT");

  const { row } = await clicked;
  expect(row("open pull requests").verdict).toBe("confirmed");
  expect(row("Race:")).toMatchObject({ verdict: "untested", why: "The run ended before this." });
  expect(traces(world)).toEqual(before);
});

story("a setting that is off is named once", hosted({ settings: { actionsOpenPulls: false } }), async (world) => {
  const before = traces(world);
  world.push("planlock-live/left-by-a-lost-runner", { "a.txt": "a" });

  const { code, errors } = await click(world);

  expect(code).toBe(1);
  expect(errors).toEqual([expect.stringContaining('Switch on "Allow GitHub Actions to create and approve pull')]);
  expect(traces(world)).toEqual(before);
});

story("the live check writes nothing where planlock is in real use", hosted(), async (world) => {
  const expectRefusal = async (cause) => {
    const before = traces(world);
    const { code, summary, errors } = await click(world);
    expect([code, errors[0]]).toEqual([1, expect.stringContaining(cause)]);
    expect(summary).toContain("0 confirmed, 0 refuted");
    expect(world.runs.at(-1).writes).toEqual([]);
    expect(traces(world)).toEqual(before);
  };

  world.hub.repository.setRef("refs/planlock/ledger", world.tip());
  await expectRefusal("has a ledger of its own");

  world.deleteLedger();
  world.hub.repository.setRef("refs/planlock-live/ledger", world.tip());
  world.push("main", { ".github/planlock.yml": read(".github/planlock.yml").replace("planlock-live/*", "main") });
  await expectRefusal("is not the live check's");
});
