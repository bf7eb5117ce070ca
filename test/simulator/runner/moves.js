// What GitHub does with events and runs, as moves of a history.
import { Fault, FAULTS } from "./fault.js";

const anyPending = ({ world, random }) => random.pick(world.pending, ({ id }) => id);
/** One of the last runs, or one of the last that a person asked for. */
function anyEnded({ world, random }) {
  const ended = world.runs.filter((run) => run.running.length === 0);
  const among = random.chance(0.5) ? ended.slice(-8) : ended.filter(({ command }) => command).slice(-2);
  return random.pick(among, ({ id }) => id);
}

export function describe({ event: { name, payload }, workflow }) {
  const thread = payload.issue?.number ?? payload.pull_request?.number ?? payload.inputs?.["pull-request"];
  const what = payload.comment?.body ?? payload.inputs?.command;
  const event = what ? `\`${what}\`` : [name, payload.action].filter(Boolean).join(" ");
  return `${event}${thread ? ` on #${thread}` : ""}${workflow.file === "planlock.yml" ? "" : ` in ${workflow.file}`}`;
}

export const RUNNER_MOVES = {
  settle: ({ world }) => world.settle(),
  race: ({ world, random }) => world.settle(random),
  async sweep({ world }) {
    world.tell("A day passes, with its sweep.");
    await world.sweep();
  },
  /** Runs one event ahead of its turn. */
  async runOne(step) {
    const delivery = anyPending(step);
    if (delivery) await step.world.finish(step.world.start(delivery));
  },
  /** Leaves a run in the middle of its work, for the moves that follow to meet. */
  async runPartly(step) {
    const { world, random } = step;
    const delivery = anyPending(step);
    const run = delivery && world.start(delivery);
    for (let calls = random.below(random.chance(0.5) ? 10 : 70); calls > 0 && run?.running.length > 0; calls--)
      await world.advance(run.running[0], 1);
    if (run?.running.length > 0) world.tell(`  Run ${run.record.id}, for ${describe(run)}, is under way.`);
  },
  /** The runs that are due end before those that are under way go on. */
  async overtake({ world }) {
    for (const delivery of [...world.pending]) await world.finish(world.start(delivery));
    await world.settle();
  },
  /** Every run that is due meets the fault, if it gets that far. Few runs apply, so an apply's fault waits for one. */
  async fault({ world, random, fault }) {
    if (FAULTS[fault].waits) return void (world.trap = new Fault(fault, random));
    for (const delivery of [...world.pending])
      await world.finish(world.start(delivery, { fault: new Fault(fault, random) }));
  },
  loseEvent(step) {
    const delivery = anyPending(step);
    if (!delivery) return;
    step.world.drop(delivery);
    step.world.faultStruck("an event is lost", `No run starts for ${describe(delivery)}.`);
  },
  /** GitHub Actions is down, or somebody cancels every run before it starts. */
  loseAll({ world }) {
    for (const delivery of [...world.pending]) {
      world.drop(delivery);
      world.faultStruck("an event is lost", `No run starts for ${describe(delivery)}.`);
    }
  },
  repeatEvent(step) {
    const run = anyEnded(step);
    if (!run) return;
    step.world.reached.count("faults", "an event is repeated");
    step.world.tell(
      `  The event of run ${run.record.id} comes again, as run ${step.world.start(run.delivery).record.id}.`,
    );
  },
  rerun(step) {
    const run = anyEnded(step);
    if (!run || step.world.running.some((job) => job.run.record.id === run.record.id)) return;
    step.world.reached.count("faults", "a run is run again");
    step.world.start(run.delivery, { rerunOf: run });
    step.world.tell(`Somebody runs ${run.record.id}, for ${describe(run)}, again.`);
  },
};
