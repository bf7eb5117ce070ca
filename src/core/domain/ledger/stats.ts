import type { CodeStatus } from "../plan/recurring/recurs.js";
import type { Stats } from "./drift-state.js";
import type { Event, Stamp } from "./events.js";
import { changeIdOf } from "./holder.js";
import { isRefreshOnly, type StackRecord } from "./stack-record.js";
import { UNKNOWN_INPUTS, type Ledger } from "./state.js";

const WAITS_KEPT = 10;

export const statsOf = (ledger: Ledger, key: string): Stats => ((ledger.stats ??= {})[key] ??= {});

/** Whether a stack's code is what an apply or a clean drift check last showed its state to match. */
export function codeStatusOf({ stats }: Ledger, { key, inputs }: Pick<StackRecord, "key" | "inputs">): CodeStatus {
  const matched = stats?.[key]?.matched;
  if (!matched) return "unrecorded";
  return matched.inputs === inputs ? "applied" : "changed";
}

/** Notes the applies and the waits that one step of the ledger has ended. */
export function keepStats(before: Ledger, ledger: Ledger, event: Event & Stamp): void {
  const { at } = event;
  for (const { holder, wants, since } of before.queue) {
    // A waiter gets all its stacks at once, but only those that another holder had count as contended.
    const contended = Object.keys(wants).filter((key) => (before.locks[key]?.holder ?? holder) !== holder);
    for (const key of contended.filter((key) => ledger.locks[key]?.holder === holder)) {
      const stats = statsOf(ledger, key);
      stats.waits = [...(stats.waits ?? []), { at, ms: at - since }].slice(-WAITS_KEPT);
    }
  }

  if (event.kind !== "finished") return;
  for (const [key, { claim }] of Object.entries(before.locks)) {
    // A targeted apply claims no inputs, and a sandbox has no row in the health table.
    if (claim?.id !== event.claim || claim.inputs === UNKNOWN_INPUTS || changeIdOf(claim.holder)?.kind === "sandbox")
      continue;
    const applied = event.results.some(({ stack, outcome }) => stack === claim.stack && outcome === "applied");
    const record = before.changes[claim.holder]?.stacks.find((record) => record.key === key);
    // A parked stack comes back with the code that it last had.
    if (applied && !isRefreshOnly(record ?? {}) && !ledger.states[key]?.parked)
      Object.assign(statsOf(ledger, key), { appliedAt: at, matched: { inputs: claim.inputs } });
  }
}
