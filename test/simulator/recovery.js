// No dead end: once the faults stop, following planlock's advice alone brings the cloud to what the branch says.
import { MAIN } from "../fake-github/model/hub.js";
import { addStatus } from "../fake-github/model/statuses.js";
import { checkNotifications } from "./judge/operations.js";
import { checkGates } from "./judge/gates.js";
import { checkLeftovers, checkNoDrift, gapsOf } from "./judge/leftovers.js";
import { gistOf } from "./team/advice.js";
import { follow, screenOf } from "./team/follow.js";
import { satisfyGitHub } from "./team/github.js";
import { AUTHORS, dispatch, issuesOf, MAINTAINER, pullsOf, say } from "./team/people.js";
import { openFix } from "./team/steps.js";

/** Far more than any way out needs. */
const MOST_STEPS_ON_A_THREAD = 24;

async function checkDrift(world) {
  const before = world.runs.length;
  world.schedule(world.workflows.drift);
  await world.settle();
  checkNoDrift(
    world.judge,
    world.runs.slice(before).flatMap(({ jobs }) => jobs),
  );
}

const completeApplies = ({ applies }) => applies.filter(({ ending }) => ending === "complete").length;

/** Into a branch that is not deployed, no run need hear of a pull request that was never planned, or has been reopened. */
const isStillFollowed = (pull) =>
  pull.comments.some(({ body }) => /^<!-- planlock:(plan|scope) /.test(body)) &&
  !pull.gate.description.startsWith("Closed.");

/** The team finishes every pull request that planlock has a say in. */
const hasSay = (pull) =>
  !pull.record.fork && pull.gate !== undefined && (pull.record.base === MAIN || isStillFollowed(pull));

/** Takes one step on the first thread that has advice to follow. */
function takeStep(world, tries, steps) {
  for (const pull of pullsOf(world)) {
    if (!hasSay(pull)) return (pull.close(AUTHORS[0]), `#${pull.number} is closed`);
    if (pull.record.draft) return (pull.markReady(AUTHORS[0]), `#${pull.number} is marked ready`);
    if (pull.statuses.build?.state !== undefined && pull.statuses.build.state !== "success")
      addStatus(world.hub, pull.head, "maya", { state: "success", context: "build" });
  }
  // Every thread gets its turn, since one may be what another waits for.
  const threads = [...pullsOf(world), ...issuesOf(world)].filter(
    ({ number }) => (steps.get(number) ?? 0) < MOST_STEPS_ON_A_THREAD,
  );
  const turnOf = ({ number }) => Math.floor((steps.get(number) ?? 0) / 6);
  for (const thread of threads.sort((a, b) => turnOf(a) - turnOf(b))) {
    const done = follow(world, thread, tries);
    if (done) return (steps.set(thread.number, (steps.get(thread.number) ?? 0) + 1), done);
  }
  return undefined;
}

/** A schedule has no thread, so the sweep says what holds it up. */
function followSweep(world, tries) {
  const [, text] = /A schedule waits.*?`(planlock (?:unfreeze|run)[^`]*)`/.exec(world.sweepSummary) ?? [];
  if (!text || tries.has(text)) return undefined;
  tries.set(text, 1);
  return dispatch(world, undefined, MAINTAINER, text);
}

/** `[kind, what]` of a dead end. Of the threads that are left, it shows one that does not merely wait for another. */
function whatIsLeft(world) {
  const screens = [...pullsOf(world), ...issuesOf(world)].map((thread) => ({ thread, ...screenOf(world, thread) }));
  const stuck = screens.find(({ main }) => !/^(waiting|number|held)/.test(gistOf(main))) ?? screens[0];
  const [gap] = stuck ? [] : gapsOf(world.judge);
  if (!stuck) return gap && ["no-dead-end/no-advice", `${gap.what}, and planlock advises nothing.`];
  const page = [...stuck.replies.slice(0, 1), stuck.main].join("\n").replace(/<details>[^]*?<\/details>|\n(?=\n)/g, "");
  const { number, record, gate } = stuck.thread;
  const gateText = record.isPull && gate ? `\nIts gate is ${gate.state}: ${gate.description}` : "";
  return [`no-dead-end/${gistOf(stuck.main)}`, `#${number} is stuck at:\n${page}${gateText}`];
}

/** Where no reply could say that the ledger is lost, the failed sweep does. */
async function rebuildIfAdvised(world) {
  const [pull] = pullsOf(world);
  if (!pull || !world.advisesRebuild) return;
  world.tell(`${say(world, pull, MAINTAINER, "planlock rebuild --reason lost")}.`);
  await world.sweep();
}

export async function recover(world) {
  const { judge } = world;
  world.tell("The faults stop, and the sweep runs.");
  satisfyGitHub(world);
  world.receivers.status = 200;
  await world.sweep();
  await rebuildIfAdvised(world);
  checkGates(judge);
  checkNotifications(judge);
  checkLeftovers(judge, { afterDriftCheck: false });
  await checkDrift(world);
  checkLeftovers(judge, { afterDriftCheck: true });
  // Somebody has read the logs of the applies that were killed.
  world.cloud.removeOrphans();

  const [tries, steps] = [new Map(), new Map()];
  for (let count = 0, idle = 0; !world.violation; count++) {
    world.cause = `r${count}`;
    const done = (steps.size < 40 && openFix(world)) || takeStep(world, tries, steps) || followSweep(world, tries);
    if (done) {
      world.tell(`${done}.`);
      const [before, applied] = [world.tip, completeApplies(judge)];
      await world.settle();
      // A merge may have cleared the way for a thread on which everything had been tried.
      // An apply is progress too, where a thread's stacks take a few steps each.
      if (world.tip !== before || completeApplies(judge) > applied)
        for (const number of steps.keys()) steps.set(number, 0);
      checkGates(judge);
      if (steps.size < 40) idle = Math.min(idle, 1);
    } else if (!whatIsLeft(world)) return judge.record.check();
    else if (++idle > 2) world.violate(...whatIsLeft(world));
    else {
      world.tell("A day passes, with its sweep and its drift check.");
      // To an hour at which the window is open, and nothing is parked for the night.
      world.clock.ms = new Date(world.clock.ms).setUTCHours(24 + 10, 0, 0, 0);
      await world.sweep();
      await checkDrift(world);
    }
    if (count > 400) world.violate("no-dead-end/endless", "Following the advice never ends.");
  }
}
