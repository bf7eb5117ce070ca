import type { Holding, LockRecord } from "../../domain/ledger/lock-records.js";

/**
 * Shows locks as deployments or as issues.
 * Neither has compare-and-set, so only the ledger decides who holds a lock.
 */
export interface LockStore {
  list(): Promise<LockRecord[]>;
  /** Shows a holding, in place of the holder's outdated record if it has one. */
  show(holding: Holding, commit: string, outdated?: LockRecord): Promise<void>;
  /** Reopens a lock's record that somebody closed, and shows the reason on it. */
  restore(record: LockRecord, reason: string): Promise<void>;
  retire(record: LockRecord): Promise<void>;
}
