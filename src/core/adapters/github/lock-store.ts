import type { Holding, LockRecord } from "../../domain/ledger/lock-records.js";

/** Where people see a lock. It decides nothing: neither store has compare-and-set, so the ledger does. */
export interface LockStore {
  list(): Promise<LockRecord[]>;
  /** Shows a holding, in place of the holder's outdated record if it has one. */
  show(holding: Holding, commit: string, outdated?: LockRecord): Promise<void>;
  /** Brings back a record that somebody closed, and tells them why. */
  restore(record: LockRecord, reason: string): Promise<void>;
  retire(record: LockRecord): Promise<void>;
}
