import type { Stamp } from "./events.js";
import { changeIdOf, ownerOf, type Holder } from "./holder.js";
import { askedBy, isDirty, want } from "./locks.js";
import { adjustLocks } from "./needs.js";
import type { Ledger } from "./state.js";
import { removeRequeued } from "./trains.js";

/**
 * Records that a state is back at its last good commit. If that makes the stack clean, its lock goes to the next in
 * line.
 */
export function noteRolledBack(ledger: Ledger, owner: Holder, key: string, stamp: Stamp): void {
  const dirty = ledger.locks[key]?.dirty;
  if (dirty) dirty.rolledBack = stamp.at;
  for (const record of ledger.changes[owner]?.stacks.filter((each) => each.key === key) ?? []) {
    if (record.plan?.used) record.plan.used = "rolled-back";
    // A plan that would apply the change again needs a new approval, even if it is the same plan.
    if (record.shown) record.shown = { ...record.shown, since: stamp.at, tried: false, approvers: undefined };
  }
  removeRequeued(ledger, owner, stamp);
  adjustLocks(ledger, owner, "keep", stamp);
  if (changeIdOf(owner)?.kind === "branch" || ledger.locks[key]?.dirty) return;
  want(
    ledger,
    owner,
    Object.fromEntries(Object.entries(askedBy(ledger, owner)).filter(([other]) => other !== key)),
    stamp,
  );
}

/** A rollback that nobody approved has nothing left to undo once its holder's stacks are clean or gone. */
export function dropIdleRollbacks(ledger: Ledger): void {
  for (const holder of Object.keys(ledger.changes)) {
    const owner = ownerOf(holder);
    if (owner !== holder && !isDirty(ledger, owner)) Reflect.deleteProperty(ledger.changes, holder);
  }
}
