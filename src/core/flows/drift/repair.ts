import { partyOf, type Holder } from "../../domain/ledger/holder.js";
import type { Services } from "../services.js";

/** Closes the drift holders whose job has died, which frees all but a dirty stack. */
export async function endDeadDrift(s: Services, holders: Holder[]): Promise<void> {
  for (const holder of holders.filter((holder) => partyOf(holder).kind === "drift")) {
    const { state, worker } = (await s.books.current()).pulls[holder] ?? {};
    if (state !== "open" || (worker && !(await s.runs.hasEnded(worker.job, worker.since)))) continue;
    await s.books.commit({ kind: "drift-ended", holder, worker: worker?.job });
  }
}
