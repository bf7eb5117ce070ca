// The line of pull requests that wait for a branch's train.
import { digestOf } from "../digest.js";
import {
  ofKind,
  pullAt,
  pullsIn,
  type Change,
  type Member,
  type PullRequestChange,
  type TrainEntry,
} from "./change.js";
import type { EventOf, Stamp } from "./events.js";
import { followBranch } from "./following.js";
import { holderFor, type Holder } from "./holder.js";
import { blockersOf, dirtyLocksOf, isDirty, isLeftBehind, waiterOf } from "./locks.js";
import { unsettledOf } from "./needs.js";
import { enqueue } from "./outbox.js";
import type { LedgerRefusal, Refusal } from "./refusal.js";
import { areReviewsSpent } from "./spent-approvals.js";
import type { Ledger } from "./state.js";

/**
 * Without a limit, a pull request whose plan always matches alone but never in the train would be held back for ever.
 */
const MOST_HOLDS = 3;

const plansOf = ({ stacks }: PullRequestChange): string =>
  digestOf(stacks.flatMap(({ name, plan }) => (plan?.outcome === "empty" ? [] : [[name, plan?.fingerprint]])));

/** The pull requests into a branch whose train entries are in this state, in the order in which they joined. */
export const lineFor = (
  ledger: Ledger,
  branch: string,
  state: "waiting" | "held" = "waiting",
): [Holder, PullRequestChange][] =>
  pullsIn(ledger)
    .filter(([, pull]) => pull.state === "open" && pull.baseRef === branch && pull.trainEntry?.state === state)
    .sort(([, a], [, b]) => (a.trainEntry?.place ?? 0) - (b.trainEntry?.place ?? 0));

/** What keeps a line from moving until a person acts. `stacks` are those of the pull request that `holder` left dirty. */
export interface Stoppage {
  holder: Holder;
  stacks: string[];
}

/** A train that has stopped holds up its line. So does the unfinished apply of another holder, if the train waits for it. */
export function stoppageOf(ledger: Ledger, { baseRef, stacks }: PullRequestChange): Stoppage | undefined {
  const train = holderFor("train", baseRef);
  const waiter = waiterOf(ledger, train);
  const stoppages = [train, ...(waiter ? blockersOf(ledger, waiter).holders : [])]
    .filter((holder) => isDirty(ledger, holder) && isLeftBehind(ledger, holder))
    .map((holder) => ({
      holder,
      stacks: dirtyLocksOf(ledger, holder).flatMap(([key, { stack }]) =>
        stacks.some((record) => record.key === key) ? stack : [],
      ),
    }));
  return stoppages.find(({ stacks }) => stacks.length > 0) ?? stoppages[0];
}

/** Asks for one run of the train, however many pull requests join before that run starts. */
function callTrain(ledger: Ledger, { baseRef, base }: Change, stamp: Stamp): void {
  const branch = followBranch(ledger, baseRef, base);
  if (!branch.called) enqueue(ledger, holderFor("train", baseRef), { kind: "wake" }, stamp);
  branch.called = true;
}

export function joinLine(ledger: Ledger, event: EventOf<"train-joined">): LedgerRefusal | undefined {
  const pull = pullAt(ledger, event.holder);
  if (pull?.state !== "open" || pull.head !== event.head) return { kind: "moved" };
  // The job of a slow `queue` may have begun under another mode.
  if (pull.mode !== "train") return { kind: "moved" };
  if (pull.trainEntry?.state !== "applied") {
    const place = pull.trainEntry?.place ?? ledger.sequence;
    pull.trainEntry = { state: "waiting", place, by: event.by, plans: plansOf(pull), holds: 0 };
  }
  // Somebody who queues a pull request again may do so because the last wake-up was lost.
  const branch = ledger.branches[pull.baseRef];
  if (branch && pull.trainEntry.place !== ledger.sequence) branch.called = undefined;
  callTrain(ledger, pull, event);
  return undefined;
}

/** The open train that has this head of a pull request as a member. */
export function trainWith(ledger: Ledger, holder: Holder, { baseRef, head }: PullRequestChange): Holder | undefined {
  const train = holderFor("train", baseRef);
  const { state, members = [] } = ofKind(ledger.changes[train], "train") ?? {};
  return state === "open" && members.some((member) => member.holder === holder && member.head === head)
    ? train
    : undefined;
}

export function leaveLine(ledger: Ledger, { holder }: EventOf<"train-left">): LedgerRefusal | undefined {
  const pull = pullAt(ledger, holder);
  if (!pull?.trainEntry) return { kind: "not-queued" };
  const train = trainWith(ledger, holder, pull);
  if (train && isDirty(ledger, train)) return { kind: "under-way" };
  pull.trainEntry = undefined;
  return undefined;
}

export function updateLine(ledger: Ledger, event: EventOf<"train-updated">): undefined {
  const { state, reasons } = event;
  for (const { holder, head } of event.members) {
    const pull = pullAt(ledger, holder);
    if (!pull?.trainEntry || pull.head !== head) continue;
    if (state === "applied" || state === "waiting") pull.trainEntry.state = state;
    else if (state === "removed" || pull.trainEntry.holds >= MOST_HOLDS) remove(ledger, holder, pull, reasons, event);
    else {
      pull.trainEntry = { ...pull.trainEntry, state, holds: pull.trainEntry.holds + 1 };
      enqueue(ledger, holder, { kind: "tell-member", state, reasons }, event);
    }
  }
}

function remove(ledger: Ledger, holder: Holder, pull: PullRequestChange, reasons: Refusal[], stamp: Stamp): void {
  pull.trainEntry = undefined;
  // The halves of a train run again on the same approvals. Once a member is out, its rollback has used them up.
  for (const record of pull.stacks) if (record.shown && areReviewsSpent(pull, record)) record.shown.since = stamp.at;
  enqueue(ledger, holder, { kind: "tell-member", state: "removed", reasons }, stamp);
}

/**
 * The rollback of a stopped train also takes out the members that have been pushed to and queued again, since the next
 * train would apply at once what was just undone. The others leave when the train is discarded.
 */
export function removeRequeued(ledger: Ledger, train: Holder, stamp: Stamp): void {
  const { outstanding, members = [] } = ofKind(ledger.changes[train], "train") ?? {};
  for (const { holder, head } of outstanding ? members : []) {
    const pull = pullAt(ledger, holder);
    if (pull?.trainEntry && pull.head !== head) remove(ledger, holder, pull, [{ kind: "train-undone" }], stamp);
  }
}

/** Once a pull request that was held back has its new plans, it rejoins the line or leaves it. */
export function rejoin(ledger: Ledger, holder: Holder, stamp: Stamp): void {
  const pull = pullAt(ledger, holder);
  if (pull?.trainEntry?.state !== "held" || pull.stacks.some(({ planning }) => planning)) return;
  if (pull.trainEntry.plans !== plansOf(pull))
    return remove(ledger, holder, pull, [{ kind: "member-replanned" }], stamp);
  pull.trainEntry.state = "waiting";
  callTrain(ledger, pull, stamp);
}

/** A train may not begin to apply a pull request whose author has been told that it is out of the line. */
export const lacksMember = (ledger: Ledger, train: Holder): boolean =>
  !isDirty(ledger, train) &&
  (ofKind(ledger.changes[train], "train")?.members ?? []).some((member) => !entryOf(ledger, member));

/** The train entry of a member's pull request, unless the pull request has another head by now. */
function entryOf(ledger: Ledger, { holder, head }: Member): TrainEntry | undefined {
  const pull = pullAt(ledger, holder);
  return pull?.head === head ? pull.trainEntry : undefined;
}

/** The only ground on which a train merges a pull request. */
export const mayMergeMember = (ledger: Ledger, member: Member): boolean => entryOf(ledger, member)?.state === "applied";

/** Updates every train entry to match the state of its pull request and its train. */
export function checkTrainEntries(before: Ledger, ledger: Ledger, stamp: Stamp): void {
  for (const [holder, change] of Object.entries(ledger.changes)) {
    if (change.state !== "open") continue;
    if (change.kind === "pull-request") checkEntry(ledger, holder, change, stamp);
    // The stacks of a train that stopped have been freed, so the line can move again.
    if (change.kind === "train" && change.outstanding && isDirty(before, holder) && !isDirty(ledger, holder))
      callTrain(ledger, change, stamp);
  }
}

function checkEntry(ledger: Ledger, holder: Holder, pull: PullRequestChange, stamp: Stamp): void {
  // In these two cases, a pull request that was held back gets no new plan that could decide whether it rejoins.
  if (pull.trainEntry?.state === "held" && pull.problem) remove(ledger, holder, pull, [pull.problem], stamp);
  if (pull.trainEntry?.state === "held" && pull.stacks.length === 0) pull.trainEntry = undefined;

  // An applied entry opens the gate, so it lasts only while the train's apply is in effect.
  if (pull.trainEntry?.state !== "applied") return;
  const train = trainWith(ledger, holder, pull);
  const stands = train && !ledger.changes[train]?.problem && unsettledOf(ledger, train, stamp.at).length === 0;
  if (!stands) pull.trainEntry.state = "waiting";
}
