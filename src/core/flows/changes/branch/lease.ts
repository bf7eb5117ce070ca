import { hasLease } from "../../../domain/ledger/branches.js";
import { refused, type Outcome } from "../../../domain/rules/outcome.js";
import type { SyncPorts } from "../../ports.js";
import { reconcile } from "../../sync/reconcile.js";

/** Runs `work` as the one job that applies a branch's merges. `from` is where to begin if no job ever has. */
export async function withLease(
  s: SyncPorts,
  branch: string,
  from: string,
  work: () => Promise<Outcome>,
): Promise<Outcome> {
  const known = (await s.ledger.current()).branches[branch]?.lease;
  const dead = known && (await s.runs.hasEnded(known.job, known.since)) ? known.job : undefined;
  const { ledger } = await s.ledger.commit({ kind: "lease-taken", branch, from, dead });
  const lease = ledger.branches[branch]?.lease;
  if (!hasLease(ledger, branch, s.job)) {
    await reconcile(s);
    return refused({ kind: "busy", run: lease?.job.run ?? 0 });
  }
  try {
    return await work();
  } finally {
    await s.ledger.commit({ kind: "lease-ended", branch });
    await reconcile(s);
  }
}
