// The approvals of the plan on a drift issue, and the change that applies that plan.
import { ofKind, type DriftChange } from "./change.js";
import type { EventOf } from "./events.js";
import type { Holder } from "./holder.js";
import { locksOf, want } from "./locks.js";
import { cancelWake } from "./outbox.js";
import { holdsFor, pauseOn } from "./pauses.js";
import { sameJob, type Job } from "./references.js";
import type { LedgerRefusal } from "./refusal.js";
import type { AffectedStack } from "./stack-record.js";
import type { Ledger } from "./state.js";

export type DriftApplyEvent =
  | { kind: "drift-approved"; holder: Holder; stack: string; fingerprint: string }
  | ({ kind: "drift-begun"; holder: Holder; fingerprint: string; stack: AffectedStack; breaksGlass?: boolean } & Pick<
      DriftChange,
      "head" | "baseRef" | "scope" | "authors"
    >)
  /** `lessee` is the job that held the change's lease and has finished, if the change has a lease. */
  | { kind: "drift-ended"; holder: Holder; lessee?: Job };

/** Approvals add up over several comments, for as long as checks find the same plan. */
export function approveDrift(
  ledger: Ledger,
  { holder, fingerprint, by }: EventOf<"drift-approved">,
): LedgerRefusal | undefined {
  const found = ledger.drift?.[holder]?.found;
  if (found?.fingerprint !== fingerprint) return { kind: "needs-plan-id" };
  found.approvers = [...new Set([...found.approvers, by])];
  return undefined;
}

export function beginDrift(ledger: Ledger, event: EventOf<"drift-begun">): LedgerRefusal | undefined {
  const { holder, stack, head, baseRef, scope, authors, job, at } = event;
  const [known, found] = [ledger.changes[holder], ledger.drift?.[holder]?.found];
  if (found?.fingerprint !== event.fingerprint) return { kind: "needs-plan-id" };
  const pause = holdsFor(pauseOn(ledger, stack, at), event.breaksGlass === true);
  if (pause) return pause;
  if (known?.state === "open") return { kind: "taken", stack: stack.name, holder };

  const owner = ledger.locks[stack.key]?.holder ?? ledger.queue.find(({ wants }) => stack.key in wants)?.holder;
  if (owner !== undefined && owner !== holder) return { kind: "taken", stack: stack.name, holder: owner };
  // A pull request's applied but unmerged changes to an upstream stack would flow into this stack.
  const upstream = stack.upstream
    .flatMap((key) => ledger.locks[key] ?? [])
    .find((lock) => lock.dirty && lock.holder !== holder);
  if (upstream) return { kind: "taken", stack: upstream.stack, holder: upstream.holder };

  ledger.changes[holder] = {
    ...{ kind: "drift", state: "open", version: 0, head, headRef: baseRef, base: head, baseRef },
    ...{ scope, authors, lease: { job, since: at }, activeAt: at },

    stacks: [{ ...stack, options: found.refreshOnly ? { refreshOnly: true } : undefined }],
    history: known?.history ?? [],
  };
  want(ledger, holder, { [stack.key]: stack.name }, event);
  return undefined;
}

/** A stack that a failed apply has left dirty stays locked, for another try or for a pull request to adopt. */
export function endDrift(ledger: Ledger, event: EventOf<"drift-ended">): undefined {
  const { holder, lessee, at } = event;
  const change = ofKind(ledger.changes[holder], "drift");
  if (change?.state !== "open" || !sameJob(change.lease?.job, lessee)) return;
  // The claim is ended first, so that the interruption is on record.
  if (locksOf(ledger, holder).some(([, { claim }]) => claim)) return;
  Object.assign(change, { state: "closed", closedAt: at, lease: undefined });
  for (const record of change.stacks) record.planning = undefined;
  cancelWake(ledger, holder);
  want(ledger, holder, {}, event);
}
