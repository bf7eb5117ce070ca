import { sameJob } from "../../../domain/ledger/merges.js";
import { refused, type Outcome } from "../../../domain/rules/outcome.js";
import type { Services } from "../../ports.js";
import { reconcile } from "../../sync/reconcile.js";

/** Runs `work` as the one job that applies a branch's merges. `from` is where to begin if none ever has. */
export async function withLease(
  s: Services,
  branch: string,
  from: string,
  work: () => Promise<Outcome>,
): Promise<Outcome> {
  const known = (await s.books.current()).branches[branch]?.worker;
  const dead = known && (await s.runs.hasEnded(known.job, known.since)) ? known.job : undefined;
  const { ledger } = await s.books.commit({ kind: "turn-taken", branch, from, dead });
  const worker = ledger.branches[branch]?.worker;
  if (!sameJob(worker?.job, s.job)) {
    await reconcile(s);
    return refused({ kind: "busy", run: worker?.job.run ?? 0 });
  }
  try {
    return await work();
  } finally {
    await s.books.commit({ kind: "turn-ended", branch });
    await reconcile(s);
  }
}
