import { digestOf } from "../digest.js";
import type { Refusal } from "../rules/refusal.js";
import { claim } from "./claims.js";
import { close, reportLeftovers } from "./closing.js";
import { abandon, adopt, freeze, lock, unfreeze, unlock, unlockState } from "./commands.js";
import { recordChecks } from "./drift.js";
import { approveDrift, beginDrift, endDrift } from "./drift-apply.js";
import type { Event, Stamp } from "./events.js";
import { finish, interrupt } from "./finishing.js";
import { handOver, heldBy } from "./locks.js";
import { deliver, discard, endLease, takeLease } from "./merges.js";
import { followBase, lockChecked, observe, replan } from "./observing.js";
import { approve, recordPlans, recordPublished } from "./recording.js";
import { rebuild, sweep } from "./repairs.js";
import { dropIdleRollbacks } from "./rollbacks.js";
import { endLayer, order } from "./split-jobs.js";
import type { Ledger } from "./state.js";
import { keepStats } from "./stats.js";
import { checkTickets, joinLine, leaveLine, updateTickets } from "./trains.js";

const RECENT_KEPT = 500;

export type Decision =
  | { kind: "accepted"; ledger: Ledger }
  | { kind: "unchanged"; ledger: Ledger }
  | { kind: "refused"; ledger: Ledger; refusal: Refusal };

/** The only way in which the ledger changes. Transitions edit a copy, which a refusal throws away. */
export function decide(before: Ledger, event: Event & Stamp): Decision {
  const ledger = structuredClone(before);
  const refusal = transition(ledger, event);
  if (refusal) return { kind: "refused", ledger: before, refusal };

  dropIdleRollbacks(ledger);
  checkTickets(before, ledger, event);
  handOver(ledger, event);
  keepStats(before, ledger, event);
  for (const [holder, pull] of Object.entries(ledger.pulls)) reportLeftovers(ledger, holder, pull, event);

  // These leave no trace in the state, but must reach the log before anyone acts on them.
  const permits = ["state-unlocked", "rebuilt", "examined"].includes(event.kind);
  if (!permits && digestOf(ledger) === digestOf(before)) return { kind: "unchanged", ledger: before };

  ledger.sequence += 1;
  ledger.recent = [...ledger.recent, event.id].slice(-RECENT_KEPT);
  ledger.records = numberRecords(before, ledger);
  return { kind: "accepted", ledger };
}

function transition(ledger: Ledger, event: Event & Stamp): Refusal | undefined {
  // prettier-ignore
  switch (event.kind) {
    case "observed":       return observe(ledger, event);
    case "base-moved":     return followBase(ledger, event);
    case "replanning":     return replan(ledger, event);
    case "planned":        return recordPlans(ledger, event);
    case "checked":        return lockChecked(ledger, event);
    case "approved":       return approve(ledger, event);
    case "turn-taken":     return takeLease(ledger, event);
    case "turn-ended":     return endLease(ledger, event);
    case "delivered":      return deliver(ledger, event);
    case "discarded":      return discard(ledger, event);
    case "queued":         return joinLine(ledger, event);
    case "dequeued":       return leaveLine(ledger, event);
    case "seated":         return updateTickets(ledger, event);
    case "drift-checked":  return recordChecks(ledger, event);
    case "drift-approved": return approveDrift(ledger, event);
    case "drift-begun":    return beginDrift(ledger, event);
    case "drift-ended":    return endDrift(ledger, event);
    case "ordered":        return order(ledger, event);
    case "wave-ended":     return endLayer(ledger, event);
    case "settled":        return recordPublished(ledger, event);
    case "claimed":        return claim(ledger, event);
    case "finished":       return finish(ledger, event);
    case "interrupted":    return interrupt(ledger, event);
    case "closed":         return close(ledger, event);
    case "locked":         return lock(ledger, event);
    case "unlocked":       return unlock(ledger, event);
    case "adopted":        return adopt(ledger, event);
    case "abandoned":      return abandon(ledger, event);
    case "frozen":         return freeze(ledger, event);
    case "unfrozen":       return unfreeze(ledger, event);
    case "state-unlocked": return unlockState(ledger, event);
    case "examined":       return undefined;
    case "swept":          return sweep(ledger, event);
    case "rebuilt":        return rebuild(ledger, event);
  }
}

/** A holder whose stacks changed needs a new lock record. */
function numberRecords(before: Ledger, after: Ledger): Ledger["records"] {
  const holders = new Set(Object.values(after.locks).map(({ holder }) => holder));
  const serialOf = (holder: string) => {
    const same = digestOf(heldBy(before, holder)) === digestOf(heldBy(after, holder));
    return (same ? before.records[holder] : undefined) ?? after.sequence;
  };
  return Object.fromEntries([...holders].map((holder) => [holder, serialOf(holder)]));
}
