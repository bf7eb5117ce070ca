import { startWorld } from "../../test/world/index.js";
import { STACKS } from "./change.js";
import { Dice } from "./dice.js";
import { judge, scoreOf } from "./judge.js";
import { Runners } from "./runners.js";
import { Team } from "./team.js";
import { Weather } from "./weather.js";

const PULLS_PER_RUN = 30 / 200;
/** Without faults, a pull request needs about five runs, and twice that after a kill. */
const MOST_CALM_RUNS_PER_PULL = 20;
const MOST_FRUITLESS_SWEEPS = 3;
const SWEEP_INTERVAL = 15 * 60_000;

export async function soak(Cast, { seed, runs, jobs }, print) {
  const world = await startWorld({
    // A soak packs days of work into its hour. Its weather brings the rate limits.
    settings: { ...Cast.settings, hourlyBudget: 10 ** 6 },
    files: (world) => ({
      ".github/planlock.yml": `${Cast.config}apply:\n  lock_timeout: 1s\n`,
      ...Object.fromEntries(STACKS.map((stack) => [`${stack}/backend.tf`, world.backend(stack)])),
    }),
  });
  try {
    const dice = new Dice(seed);
    const weather = new Weather(world, dice.for("weather"), seed);
    const runners = new Runners(world, print);
    const team = new Team(world, new Cast(world), dice.for("team"), Math.ceil(runs * PULLS_PER_RUN));
    const stage = { world, weather, runners, team, jobs };

    print(
      `Seed ${seed}: ${team.planned} pull requests on ${STACKS.length} stacks, and faults for ${runs} runs or more.`,
    );
    await storm(stage, runs);
    print("The faults stop.");
    weather.calm();
    await drain(stage);
    // A lock that shows nowhere still stops the next pull request.
    print("A last pull request changes every stack.");
    team.open(STACKS);
    await drain(stage);

    const findings = judge({
      ...{ history: world.stateBackend.history, changes: team.changes, endedAt: runners.endedAt, hung: runners.hung },
      lockRecords: world.deployments.filter(({ state }) => state !== "inactive").map(({ description }) => description),
      lastPlan: team.changes.at(-1).approvals[0]?.shown ?? "",
      rollbacks: world.runs.flatMap(({ id, event }) => (isOnIssue(event) ? id : [])),
      violations: world.violations.splice(0),
    });
    const tally = Object.entries(weather.tally());
    print(`Faults: ${tally.map(([kind, count]) => `${count} ${kind}`).join(", ")}.`);
    print(
      `Merged: ${team.changes.filter(({ pull }) => pull.state === "merged").length} of ${team.changes.length} pull requests.`,
    );
    const faults = tally.reduce((sum, [, count]) => sum + count, 0);
    return { findings, score: { runs: world.runs.length, faults, ...scoreOf(findings) } };
  } finally {
    await world.close();
  }
}

const isOnIssue = ({ payload: { issue } }) => issue && !issue.pull_request;

/** Lets people act, then runs events until one run has ended. Returns false if there was nothing to do. */
async function turn({ world, weather, runners, team, jobs }) {
  team.act([...world.events, ...runners.events], weather.stormy);
  while (world.events.length > 0 && runners.busy < jobs) {
    const event = weather.deliver();
    if (event) runners.start(event, { killAt: weather.killAt() });
  }
  if (runners.busy === 0) return false;
  await runners.oneEnds();
  return true;
}

function sweepLater(world) {
  world.advance(SWEEP_INTERVAL);
  world.schedule();
}

/** Lasts until the last pull request is open, unless that takes four times the runs asked for. */
async function storm(stage, runs) {
  const { world, runners, team } = stage;
  while (runners.started < runs || (team.changes.length < team.planned && runners.started < 4 * runs)) {
    if (!(await turn(stage))) sweepLater(world);
  }
}

/** Ends once a sweep finds everybody done, or when neither sweeps nor people get any further. */
async function drain(stage) {
  const { world, runners, team } = stage;
  const limit = runners.started + MOST_CALM_RUNS_PER_PULL * (team.unfinished + 1);
  let fruitless = 0;
  do {
    sweepLater(world);
    const before = runners.started;
    while (runners.started < limit && (await turn(stage)));
    fruitless = runners.started > before + 1 ? 0 : fruitless + 1;
  } while (runners.started < limit && fruitless < (team.unfinished > 0 ? MOST_FRUITLESS_SWEEPS : 1));
  while (runners.busy > 0) await runners.oneEnds();
  team.observe();
}
