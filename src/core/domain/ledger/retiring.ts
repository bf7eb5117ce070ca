import { pullsIn } from "./change.js";
import { dropDirty, liveClaimIn } from "./commands.js";
import { entriesOf } from "./declared.js";
import type { EventOf } from "./events.js";
import { dirtyLocksOf, release } from "./locks.js";
import { unsettledOf } from "./needs.js";
import { enqueue } from "./outbox.js";
import type { LedgerRefusal } from "./refusal.js";
import { splitTag } from "./scopes.js";
import { otherScopes, workOf } from "./seats.js";
import { elsewhereIn } from "./siblings.js";
import { isMergeUnapplied } from "./stack-status.js";
import type { Ledger } from "./state.js";

/** Forgets a scope that no workflow runs any more. Issues list what it leaves dirty or unapplied. */
export function retire(ledger: Ledger, event: EventOf<"retired">): LedgerRefusal | undefined {
  const { tag, at } = event;
  if (!ledger.seat || !otherScopes(ledger).some((scope) => scope.tag === tag)) return undefined;
  const isIts = (name: string) => splitTag(name).tag === tag;
  const locks = Object.entries(ledger.locks).filter(([, { holder }]) => isIts(holder));
  const refusal = liveClaimIn(locks);
  if (refusal) return refusal;

  const elsewhere = elsewhereIn(ledger);
  for (const [holder, pull] of pullsIn(elsewhere)) {
    const left = isIts(holder) && isMergeUnapplied(pull) ? unsettledOf(elsewhere, holder, at) : [];
    const stacks = left.map(({ name }) => name);
    if (stacks.length > 0) enqueue(ledger, splitTag(holder).name, { kind: "report-outstanding", stacks }, event);
  }
  for (const holder of new Set(locks.map(([, lock]) => lock.holder)))
    dropDirty(ledger, splitTag(holder).name, dirtyLocksOf(ledger, holder), event);
  for (const [key] of locks) release(ledger, key);

  ledger.queue = ledger.queue.filter(({ holder }) => !isIts(holder));
  ledger.outbox = ledger.outbox.filter(({ holder }) => !isIts(holder));
  ledger.seat.elsewhere = workOf(ledger.seat.elsewhere, (name) => !isIts(name));
  ledger.retired = [...(ledger.retired ?? []), ...entriesOf(ledger.scopes?.find((scope) => scope.tag === tag))];
  ledger.scopes = ledger.scopes?.filter((scope) => scope.tag !== tag);
  return undefined;
}
