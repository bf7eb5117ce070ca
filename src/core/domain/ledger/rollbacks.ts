import type { Stamp } from "./events.js";
import { ownerOf, changeIdOf, type Holder } from "./holder.js";
import { askedBy, locksOf, want } from "./locks.js";
import { adjustLocks } from "./needs.js";
import type { Ledger } from "./state.js";

/** A state is back at its last good commit. If that makes it clean, its lock goes to the next in line. */
export function noteRolledBack(ledger: Ledger, owner: Holder, key: string, stamp: Stamp): void {
  const dirty = ledger.locks[key]?.dirty;
  if (dirty) dirty.rolledBack = stamp.at;
  for (const { plan } of ledger.pulls[owner]?.stacks.filter((entry) => entry.key === key) ?? []) {
    if (plan?.used) plan.used = "rolled-back";
  }
  adjustLocks(ledger, owner, "keep", stamp);
  if (changeIdOf(owner).kind === "branch" || ledger.locks[key]?.dirty) return;
  want(
    ledger,
    owner,
    Object.fromEntries(Object.entries(askedBy(ledger, owner)).filter(([other]) => other !== key)),
    stamp,
  );
}

/** A rollback that nobody approved has nothing left to undo once its holder's stacks are clean or gone. */
export function dropIdleRollbacks(ledger: Ledger): void {
  for (const holder of Object.keys(ledger.pulls)) {
    const owner = ownerOf(holder);
    if (owner !== holder && !locksOf(ledger, owner).some(([, { dirty }]) => dirty))
      Reflect.deleteProperty(ledger.pulls, holder);
  }
}
