// Breaking glass: a hotfix's way to its locks, and the sign-off that every such apply needs afterwards.
import { pullAt, pullsIn } from "./change.js";
import type { EventOf, Stamp } from "./events.js";
import type { Holder } from "./holder.js";
import { isDirty, want } from "./locks.js";
import { unsettledOf, wantsOf } from "./needs.js";
import { enqueue } from "./outbox.js";
import { holdsFor, pauseOn } from "./pauses.js";
import type { LedgerRefusal } from "./refusal.js";
import { splitTag, tagged } from "./scopes.js";
import { StackRecord } from "./stack-record.js";
import { isDirtyFor } from "./stack-status.js";
import { Ledger } from "./state.js";
import { trainWith } from "./trains.js";

export type HotfixEvent =
  | { kind: "hotfix-begun"; holder: Holder; head: string; stacks: string[]; reason: string }
  /** The pull request is to be applied whole again. */
  | { kind: "hotfix-ended"; holder: Holder }
  | { kind: "signed-off"; holder: Holder; topic: string };

const SIGN_OFFS_KEPT = 50;

/** The marker of a sign-off's issue. It says enough for a lost ledger to be rebuilt from it. */
const signOffTopic = (holder: Holder, { job, by }: Stamp): string =>
  ["sign-off", job.run, by, holder].map(encodeURIComponent).join("/");

/** Undefined for the marker of any other issue. */
export function signOffIn(marker: string): NonNullable<Ledger["signOffs"]>[number] | undefined {
  const { name: topic, tag } = splitTag(marker);
  const [kind, , by, holder] = topic.split("/").map(decodeURIComponent);
  if (kind !== "sign-off" || !by || !holder) return undefined;
  return { holder: tagged(holder, tag), topic, by, stacks: [] };
}

/** The unsettled stacks that the named ones wait for, directly or not, and that are not named. */
export function upstreamLeftOut(unsettled: StackRecord[], named: string[]): string[] {
  const needed = new Set(named);
  for (const { name, dependsOn } of unsettled.toReversed())
    if (needed.has(name)) for (const each of dependsOn) needed.add(each);
  return unsettled.flatMap(({ name }) => (needed.has(name) && !named.includes(name) ? name : []));
}

/** Asks for the named stacks' locks alone, ahead of every waiter. It takes none from a holder. */
export function beginHotfix(ledger: Ledger, event: EventOf<"hotfix-begun">): LedgerRefusal | undefined {
  const { holder, head, stacks, at } = event;
  const pull = pullAt(ledger, holder);
  if (pull?.state !== "open" || pull.head !== head) return { kind: "moved" };
  if (pull.draft) return { kind: "draft" };
  const train = trainWith(ledger, holder, pull);
  if (train && isDirty(ledger, train)) return { kind: "under-way" };

  Object.assign(pull, { hotfix: { stacks }, mode: undefined, trainEntry: undefined, cycle: undefined });
  const due = unsettledOf(ledger, holder, at).filter(({ name }) => stacks.includes(name));
  for (const record of due) {
    const pause = holdsFor(pauseOn(ledger, record, at), true);
    if (pause) return pause;
  }
  const cycle = want(ledger, holder, wantsOf(due), event, true);
  if (cycle) return { kind: "cycle", holders: cycle };
  // The stacks are applied already, so no claim will come to skip the others.
  if (due.length === 0) noteBrokenGlass(ledger, holder, stacks, event.reason, event);
  return undefined;
}

export function endHotfix(ledger: Ledger, { holder }: { holder: Holder }): undefined {
  const pull = pullAt(ledger, holder);
  if (pull) pull.hotfix = undefined;
}

/** A hotfix that is rolled back is a pull request like any other again. */
export function endUndoneHotfixes(before: Ledger, ledger: Ledger): void {
  for (const [holder, pull] of pullsIn(ledger))
    if (pull.state === "open" && isDirty(before, holder) && !isDirty(ledger, holder)) pull.hotfix = undefined;
}

/** Skips what a hotfix leaves out, and opens the issue on which somebody else signs the apply off. */
export function noteBrokenGlass(ledger: Ledger, holder: Holder, applied: string[], reason: string, stamp: Stamp): void {
  const hotfix = pullAt(ledger, holder)?.hotfix;
  // What the pull request has begun to apply still has to be finished.
  const isLeftOut = (record: StackRecord) =>
    !hotfix?.stacks.includes(record.name) && !isDirtyFor(ledger, holder, record);
  if (hotfix)
    hotfix.skipped ??= unsettledOf(ledger, holder, stamp.at)
      .filter(isLeftOut)
      .map(({ name }) => name);

  // A run has one issue, however many layers it applies.
  const [topic, by] = [signOffTopic(holder, stamp), stamp.by];
  const isSame = (each: { holder: Holder; topic: string }) => each.holder === holder && each.topic === topic;
  const stacks = [...new Set([...(ledger.signOffs?.find(isSame)?.stacks ?? []), ...applied])];
  const others = (ledger.signOffs ?? []).filter((each) => !isSame(each));
  ledger.signOffs = [...others, { holder, topic, by, stacks }].slice(-SIGN_OFFS_KEPT);
  const commit = ledger.changes[holder]?.head ?? "";
  enqueue(ledger, holder, { kind: "ask-sign-off", topic, stacks, skipped: hotfix?.skipped, by, reason, commit }, stamp);
}

export function signOff(ledger: Ledger, { holder, topic }: EventOf<"signed-off">): undefined {
  const left = ledger.signOffs?.filter((each) => each.holder !== holder || each.topic !== topic);
  ledger.signOffs = left?.length ? left : undefined;
}
