// What GitHub does to a busy repository, and what people do there that has nothing to do with planlock.
import { addJoblessRun } from "../../fake-github/model/check-runs.js";
import { MAIN } from "../../fake-github/model/hub.js";
import { attempt, AUTHORS, isWithinReach, MAINTAINER, nameOf, pullsOf } from "./people.js";

const anyPull = ({ world, random }, ...states) =>
  random.pick(
    states.flatMap((state) => pullsOf(world, state)).filter((pull) => isWithinReach(pull) && !pull.record.fork),
    nameOf,
  );

/** Its comments are beyond repair from now on, and its close may start no run. */
function putOutOfReach(step, kind, act) {
  const pull = anyPull(step, "open", "merged");
  if (!pull) return;
  act(pull);
  step.world.faultStruck(kind, `#${pull.number}: ${kind}.`);
}

/** The budget and the storage are back by the next sweep. */
export const GITHUB = {
  spendBudget({ world, random }) {
    const left = random.pick([0, 3, 8, 20, 200]);
    world.hub.budgets.leave(left);
    world.faultStruck("the API's budget is spent", `Other workflows leave ${left} requests of this hour's budget.`);
  },
  fillStorage({ world }) {
    world.hub.settings.artifactQuota = 0;
    world.faultStruck("the storage is full", "The storage for artifacts is full.");
  },
  hide: (step) =>
    putOutOfReach(step, "a pull request is hidden", (pull) => {
      const { hub, judge } = step.world;
      // A merge that planlock has never seen, and now never can, is like a direct push.
      const merge = hub.activity.find(({ after }) => after === pull.record.mergeCommit);
      if (merge && !pull.gate) judge.pushedDirectly(merge);
      pull.hide(MAINTAINER);
    }),
  lockThread: (step) =>
    putOutOfReach(step, "a pull request is closed and locked", (pull) => {
      if (pull.state === "open") pull.close(MAINTAINER);
      pull.lock();
    }),
  mergeUnnoticed(step) {
    const pull = anyPull(step, "open");
    if (pull?.record.base !== MAIN) return;
    pull.lag(60_000);
    if (!attempt(() => pull.merge(AUTHORS[0], step.random.pick(["merge", "squash"])))) return void pull.lag(0);
    step.world.faultStruck("a merge lags", `#${pull.number} is merged, and the API calls it open for a minute.`);
  },
  joblessRun(step) {
    const pull = anyPull(step, "open");
    return pull && addJoblessRun(step.world.hub, pull.head, "build", "pending") && `A run for #${pull.number} waits`;
  },
  leaveThreadOpen(step) {
    const pull = anyPull(step, "open");
    if (!pull) return undefined;
    step.world.hub.settings.classic = { requiresConversationResolution: true };
    pull.record.unresolvedThreads = 1;
    return `#${pull.number} has a conversation that the branch's rules want resolved`;
  },
};

/** What GitHub's own rules ask for, its merge box says. */
export function satisfyGitHub({ hub }) {
  Object.assign(hub.settings, { requiredApprovals: 0, classic: {} });
  for (const run of hub.joblessRuns) Object.assign(run, { status: "completed", conclusion: "success" });
}
