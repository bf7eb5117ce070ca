// The verdicts on commits of GitHub's merge queue. A group may wait long for other checks, so a pass can be taken back.
import { pullAt, pullsIn } from "./change.js";
import type { EventOf, Stamp } from "./events.js";
import { holderOf, numberOf, type Holder } from "./holder.js";
import { locksOf } from "./locks.js";
import { unsettledOf } from "./needs.js";
import { enqueue } from "./outbox.js";
import { hasMovedSince } from "./stack-status.js";
import type { Ledger } from "./state.js";

const VERDICTS_KEPT = 200;

const ownTag = ({ seat }: Ledger) => seat?.tag ?? "";

export const hasGroupPassed = (ledger: Ledger, commit: string): boolean =>
  ledger.groups?.some(({ head, tag, passed }) => head === commit && tag === ownTag(ledger) && passed) === true;

/** Whether what a verdict rests on has gone while the group was planned. */
function isOutdated(ledger: Ledger, { pulls = [], applies = {}, onMerge, at }: EventOf<"group-judged">): boolean {
  if (!onMerge) return Object.keys(applies).some((key) => hasMovedSince(ledger, key, applies));
  return pulls.map(holderOf).some((holder) => {
    const pull = pullAt(ledger, holder);
    return pull?.state === "open" && pull.mode !== "after-merge" && unsettledOf(ledger, holder, at).length > 0;
  });
}

export function recordGroupVerdict(ledger: Ledger, event: EventOf<"group-judged">): undefined {
  const { head, pulls } = event;
  const tag = ownTag(ledger);
  const passed = event.passed && !isOutdated(ledger, event);
  const others = (ledger.groups ?? []).filter((verdict) => verdict.head !== head || verdict.tag !== tag);
  ledger.groups = [...others, { head, tag, passed, pulls }].slice(-VERDICTS_KEPT);
}

/** Whether an open pull request has been blocked, is no longer applied by its merge, or has a stack that is being changed. */
function isDisturbed(before: Ledger, ledger: Ledger, holder: Holder): boolean {
  const [was, now] = [pullAt(before, holder), pullAt(ledger, holder)];
  if (now?.state !== "open") return false;
  if (now.problem && !was?.problem) return true;
  if (was?.mode === "after-merge" && now.mode !== was.mode && now.stacks.length > 0) return true;
  // After a merge, the applies of those ahead are expected.
  const keys =
    now.mode === "after-merge" ? locksOf(ledger, holder).map(([key]) => key) : now.stacks.map(({ key }) => key);
  return keys.some((key) => {
    const claim = ledger.locks[key]?.claim;
    return claim && claim.id !== before.locks[key]?.claim?.id;
  });
}

export function withdrawGroups(before: Ledger, ledger: Ledger, stamp: Stamp): void {
  for (const [holder, { baseRef }] of pullsIn(ledger)) {
    for (const verdict of ledger.groups ?? []) {
      const isItsPass = verdict.passed && verdict.tag === ownTag(ledger) && verdict.pulls?.includes(numberOf(holder));
      if (!isItsPass || !isDisturbed(before, ledger, holder)) continue;
      verdict.passed = false;
      enqueue(ledger, holder, { kind: "fail-group", commit: verdict.head, baseRef }, stamp);
    }
  }
}
