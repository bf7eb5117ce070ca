import { digestOf } from "../digest.js";
import type { Problem } from "../problem.js";
import type { Refusal } from "../rules/refusal.js";
import type { Pull } from "./change.js";
import type { EventOf, Stamp } from "./events.js";
import { holderFor, type Holder } from "./holder.js";
import { locksOf } from "./locks.js";
import { unsettledOf } from "./needs.js";
import { enqueue } from "./outbox.js";
import type { Ledger } from "./state.js";

/** A plan that keeps fitting alone and not in the train would otherwise go round for ever. */
const MOST_HOLDS = 3;

const plansOf = ({ stacks }: Pull): string =>
  digestOf(stacks.flatMap(({ name, plan }) => (plan?.outcome === "empty" ? [] : [[name, plan?.fingerprint]])));

/** The pull requests into a branch whose seats are in this state, in the order in which they were queued. */
export const lineFor = (ledger: Ledger, branch: string, state: "waiting" | "held" = "waiting"): [Holder, Pull][] =>
  Object.entries(ledger.pulls)
    .filter(([, pull]) => pull.state === "open" && pull.baseRef === branch && pull.seat?.state === state)
    .sort(([, a], [, b]) => (a.seat?.place ?? 0) - (b.seat?.place ?? 0));

/** Asks for one run, however many pull requests arrive before it starts. */
function callTrain(ledger: Ledger, { baseRef, base }: Pick<Pull, "baseRef" | "base">, stamp: Stamp): void {
  const branch = (ledger.branches[baseRef] ??= { at: base });
  if (!branch.called) enqueue(ledger, holderFor("train", baseRef), { kind: "wake" }, stamp);
  branch.called = true;
}

export function joinLine(ledger: Ledger, event: EventOf<"queued">): Refusal | undefined {
  const pull = ledger.pulls[event.holder];
  if (pull?.state !== "open" || pull.head !== event.head) return { kind: "moved" };
  if (pull.seat?.state !== "applied") {
    pull.seat = {
      state: "waiting",
      place: pull.seat?.place ?? ledger.sequence,
      by: event.by,
      plans: plansOf(pull),
      holds: 0,
    };
  }
  // Whoever asks again may be asking because the last call was lost.
  const branch = ledger.branches[pull.baseRef];
  if (branch && pull.seat.place !== ledger.sequence) branch.called = undefined;
  callTrain(ledger, pull, event);
  return undefined;
}

const trainWith = (ledger: Ledger, holder: Holder, { baseRef, head }: Pull): Holder | undefined => {
  const train = holderFor("train", baseRef);
  const { state, riders = [] } = ledger.pulls[train] ?? {};
  return state === "open" && riders.some((member) => member.holder === holder && member.head === head)
    ? train
    : undefined;
};

export function leaveLine(ledger: Ledger, { holder }: EventOf<"dequeued">): Refusal | undefined {
  const pull = ledger.pulls[holder];
  if (!pull?.seat) return { kind: "not-queued" };
  const train = trainWith(ledger, holder, pull);
  if (train && isDirty(ledger, train)) return { kind: "under-way" };
  pull.seat = undefined;
  return undefined;
}

export function updateTickets(ledger: Ledger, event: EventOf<"seated">): undefined {
  for (const { holder, head, state, problems = [] } of event.changes) {
    const pull = ledger.pulls[holder];
    if (!pull?.seat || pull.head !== head) continue;
    if (state === "applied") pull.seat.state = state;
    else if (state === "off" || pull.seat.holds >= MOST_HOLDS) putOff(ledger, holder, pull, problems, event);
    else {
      pull.seat = { ...pull.seat, state, holds: pull.seat.holds + 1 };
      const remedy =
        "It is planned again after this train, and rejoins by itself if its plan is still the approved one.";
      enqueue(
        ledger,
        holder,
        { kind: "tell-rider", heading: "Held back", problems: [...problems, { cause: remedy, remedy: "" }] },
        event,
      );
    }
  }
}

function putOff(ledger: Ledger, holder: Holder, pull: Pull, problems: Problem[], stamp: Stamp): void {
  pull.seat = undefined;
  const again = { cause: "When that is dealt with, comment `planlock queue` again.", remedy: "" };
  enqueue(ledger, holder, { kind: "tell-rider", heading: "Out of the train", problems: [...problems, again] }, stamp);
}

/** A pull request that was held back has its new plans. */
export function rejoin(ledger: Ledger, holder: Holder, stamp: Stamp): void {
  const pull = ledger.pulls[holder];
  if (pull?.seat?.state !== "held" || pull.stacks.some(({ planning }) => planning)) return;
  if (pull.seat.plans === plansOf(pull)) {
    pull.seat.state = "waiting";
    return callTrain(ledger, pull, stamp);
  }
  putOff(
    ledger,
    holder,
    pull,
    [{ cause: "Its new plan is not the approved one.", remedy: "It needs a new approval." }],
    stamp,
  );
}

const isDirty = (ledger: Ledger, train: Holder): boolean => locksOf(ledger, train).some(([, { dirty }]) => dirty);

/** A train may not begin to apply what somebody has been told is out of the line. */
export const lacksMember = (ledger: Ledger, train: Holder): boolean =>
  !isDirty(ledger, train) &&
  (ledger.pulls[train]?.riders ?? []).some(
    ({ holder, head }) => ledger.pulls[holder]?.head !== head || !ledger.pulls[holder].seat,
  );

/** The only ground on which a train merges a pull request. */
export const mayMergeMember = (ledger: Ledger, { holder, head }: { holder: Holder; head: string }): boolean =>
  ledger.pulls[holder]?.head === head && ledger.pulls[holder].seat?.state === "applied";

/** Keeps every seat true to what has become of its pull request and its train. */
export function checkTickets(before: Ledger, ledger: Ledger, stamp: Stamp): void {
  for (const [holder, pull] of Object.entries(ledger.pulls)) {
    if (pull.state !== "open") continue;
    // The stacks of a train that stopped have been freed, so the line can move again.
    if (pull.riders && pull.outstanding && isDirty(before, holder) && !isDirty(ledger, holder))
      callTrain(ledger, pull, stamp);

    // In these two cases, no new plan will come to decide on it.
    if (pull.seat?.state === "held" && pull.problem) putOff(ledger, holder, pull, [pull.problem], stamp);
    if (pull.seat?.state === "held" && pull.stacks.length === 0) pull.seat = undefined;

    // An applied seat opens the gate, so it lasts only while the train's apply stands.
    if (pull.seat?.state !== "applied") continue;
    const train = trainWith(ledger, holder, pull);
    const stands = train && !ledger.pulls[train]?.problem && unsettledOf(ledger, train, stamp.at).length === 0;
    if (!stands) pull.seat.state = "waiting";
  }
}
