import type { Refusal } from "../rules/refusal.js";
import type { Pull } from "./change.js";
import type { EventOf, Stamp } from "./events.js";
import { pullOf } from "./holder.js";
import { locksOf } from "./locks.js";
import { adjustLocks, unsettledOf } from "./needs.js";
import { updateRecords } from "./observing.js";
import { cancelWake, enqueue, wakeSandbox } from "./outbox.js";
import type { Ledger } from "./state.js";

/** Releases all but the dirty stacks. Seen again, it can find that the base has caught up with those too. */
export function close(ledger: Ledger, event: EventOf<"closed">): Refusal | undefined {
  const { holder, version, author, draft, head, headRef, base, baseRef, scope, mode, merge } = event;
  const known = ledger.pulls[holder];
  const gone = ledger.gone.find((other) => other.holder === holder);
  if (known && version < known.version && !event.merged) return { kind: "superseded" };
  if (known ? known.state === "open" : !gone) wakeSandbox(ledger, holder, event);
  // A pull request that the ledger never saw matters only if it merged something unapplied.
  if (!known && (!event.merged || event.stacks.length === 0 || (gone && gone.version >= version))) return undefined;

  const rode = known?.head === head && known.seat?.state === "applied";
  const stage = rode ? "done" : mode === "after-merge" ? "queued" : undefined;

  const stacks = updateRecords(ledger, holder, known?.stacks ?? [], event.stacks);
  ledger.pulls[holder] = {
    state: event.merged ? "merged" : "closed",
    ...{ version, author, draft, head, headRef, base, baseRef, scope, mode },
    delivery: known?.delivery ?? (merge && stage && { ...merge, stage }),
    // Nobody has been shown a head that planlock never saw.
    diff: (known?.head === head ? known.diff : undefined) ?? { digest: "", by: author },
    stacks: stacks.map((entry) => ({ ...entry, planning: undefined })),
    history: known?.history ?? [],
    activeAt: known?.activeAt ?? event.at,
    closedAt: event.closedAt,
    left: known?.state === "open" ? undefined : known?.left,
  };
  cancelWake(ledger, holder);
  adjustLocks(ledger, holder, "keep", event);
  return undefined;
}

/** Opens an issue for what a closed pull request left behind, and closes it once that is in other hands. */
export function reportLeftovers(ledger: Ledger, holder: string, pull: Pull, stamp: Stamp): void {
  if ((pull.state === "open" && !pull.left) || pullOf(holder) === undefined) return;
  const locks = locksOf(ledger, holder);

  if (pull.left?.dirty && (pull.state === "open" || locks.length === 0)) {
    enqueue(ledger, holder, { kind: "resolve-dirty" }, stamp);
    pull.left = pull.state === "open" ? undefined : { ...pull.left, dirty: false };
  }
  // An apply that outlives its pull request decides what is left.
  if (pull.state === "open" || pull.left || locks.some(([, { claim }]) => claim)) return;

  const merged = pull.state === "merged";
  const dirty = locks.map(([, { stack }]) => stack);
  const unsettled = merged && !pull.delivery ? unsettledOf(ledger, holder, stamp.at).map(({ name }) => name) : [];
  const outstanding = unsettled.filter((name) => !dirty.includes(name));
  if (dirty.length > 0) enqueue(ledger, holder, { kind: "report-dirty", stacks: dirty, merged }, stamp);
  if (outstanding.length > 0) enqueue(ledger, holder, { kind: "report-outstanding", stacks: outstanding }, stamp);
  pull.left = { dirty: dirty.length > 0, outstanding };
}
