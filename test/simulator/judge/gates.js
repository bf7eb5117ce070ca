// No false green: where a pull request applies before its merge, a green gate means that the cloud has its code.
import { MAIN } from "../../fake-github/model/hub.js";
import { latestStatuses } from "../../fake-github/model/statuses.js";
import { CONFIG, configOf } from "../team/code.js";
import { lastValidConfig } from "../team/repair.js";
import { isSkipped } from "./operations.js";
import { describeValue, differences, isDerived, wantedBy } from "./wanted.js";

const GATE = "planlock/gate";
const isJudged = ({ state, base, fork }) => state === "open" && base === MAIN && !fork;

/**
 * A pull request that puts the last valid configuration back changes no stack that it keeps, since that file stood in
 * all along. It still answers for the states that only the broken file names.
 */
function wantedBefore(world, tree) {
  const { objects, tip } = world;
  const valid = lastValidConfig(objects, tip);
  const standIn = objects.filesOf(tree)[CONFIG] === valid ? wantedBy(world, tip, { [CONFIG]: valid }) : [];
  return new Map([...wantedBy(world, tip), ...standIn]);
}

function checkPull(judge, pull) {
  const { world } = judge;
  const { objects, cloud, tip } = world;
  const { tree, conflicts } = objects.merge(tip, pull.head);
  const { mode } = configOf(objects.filesOf(tip));
  if (conflicts.length > 0 || mode === "after-merge") return;
  const [before, after] = [wantedBefore(world, tree), wantedBy(world, tree)];
  const appliedLast = (state) => judge.applies.findLast((apply) => apply.state === state)?.job.run.thread === pull;
  const isAbandoned = judge.commands.some(({ thread, text }) => thread === pull.number && text.includes("abandon"));
  const wasReleased = judge.commandsSince(0, /--force|adopt|rollback/).length > 0;

  for (const state of new Set([...before.keys(), ...after.keys()])) {
    const [was, wanted] = [before, after].map((stacks) => stacks.get(state)?.values);
    const isChanged = differences(was, wanted).length > 0;
    const isAffected = isChanged || (appliedLast(state) && !wasReleased && !judge.hasDirectPushes);
    if (!isAffected || (after.has(state) ? !wanted : isAbandoned)) continue;
    if ([after, before].some((stacks) => isSkipped(judge, pull, stacks.get(state)?.name))) continue;
    const live = cloud.live(state);
    // A pull request that has undone its own applies does not answer for what was merged past the gate since.
    if (!isChanged && differences(live, wantedBy(world, pull.head).get(state)?.values).length === 0) continue;
    // A train applies its other members too.
    const address = differences(mode === "train" ? was : live, wanted)
      .filter((each) => live[each] !== wanted?.[each])
      // A pull request does not answer for an output that main has changed and nobody has applied.
      .filter((each) => !(isDerived(each) && was?.[each] === wanted?.[each] && isLiveOutput(cloud, live[each])))
      // Nor if it only starts to read that output.
      .filter((each) => !(isDerived(each) && isAwaitedOutput(cloud, before, live[each], wanted?.[each])))
      // Nor for one that another pull request has applied and not merged, whose repair plans the readers again.
      .filter((each) => !(isDerived(each) && isUnmergedOutput(judge, pull, live[each])))
      .find((each) => !judge.byHand.has(`${state} ${each}`) && !isOrphan(cloud, state, each));
    if (!address) continue;
    const values = `is ${describeValue(live[address])}, and its code says ${describeValue(wanted?.[address])}`;
    return world.violate(
      "no-false-green/unapplied",
      `The gate of #${pull.number} is green. ${address} of ${state} ${values}.`,
    );
  }
}

const isLiveOutput = ({ states }, read) =>
  [...states.values()].some(({ outputs }) => Object.values(outputs).some(({ value }) => value === read));

/** Whether one output has the value `read` in the cloud, and the value `wanted` in main's code. */
const isAwaitedOutput = (cloud, stacksOfMain, read, wanted) =>
  [...stacksOfMain].some(([state, { outputs = {} }]) =>
    Object.entries(outputs).some(([name, { value }]) => {
      const live = cloud.states.get(state)?.outputs[name];
      return live !== undefined && live.value === read && value === wanted;
    }),
  );

const isUnmergedOutput = ({ world, applies }, pull, read) =>
  [...world.cloud.states].some(([state, { outputs }]) => {
    const last = applies.findLast((apply) => apply.state === state)?.job.run.thread;
    const isOthers = last?.isPull && last !== pull && last.state !== "merged";
    return isOthers && Object.values(outputs).some(({ value }) => value === read);
  });

/** An object that a killed apply made, and that no state knows. */
export const isOrphan = (cloud, state, address) =>
  [...cloud.objects].some(
    ([id, object]) =>
      object.state === state && object.address === address && cloud.state(state).resources[address]?.id !== id,
  );

/** A gate that has just turned green must be true, unless something that its run could not know has happened. */
export function checkGate(judge, job, { context, sha }) {
  const { hub, needsSweep, pending, running } = judge.world;
  const pull = hub.pulls.find((each) => isJudged(each) && each.head === sha);
  const isBehind = ({ event }) => event !== job.run.event;
  const isAlone = !needsSweep && !pending.some(isBehind) && !running.some(({ run }) => isBehind(run));
  const isCurrent =
    hub.activity.length === job.run.first.activity &&
    (judge.lastChange.at < job.run.first.at || judge.lastChange.job === job);
  if (context === GATE && pull && isAlone && isCurrent) checkPull(judge, pull);
}

/** Once every run has ended, every green gate must be true. */
export function checkGates(judge) {
  const { hub } = judge.world;
  const isGreen = ({ head }) =>
    latestStatuses(hub, head).some(({ context, state }) => context === GATE && state === "success");
  for (const pull of hub.pulls.filter(isJudged).filter(isGreen)) checkPull(judge, pull);
}
