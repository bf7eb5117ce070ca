// A drift issue as a holder. It is open only while a job works for it, and it never queues.
import { REFRESH_ONLY } from "../plan/drift.js";
import type { Refusal } from "../rules/refusal.js";
import type { AffectedStack, Pull } from "./change.js";
import type { EventOf } from "./events.js";
import type { Holder } from "./holder.js";
import { locksOf, want } from "./locks.js";
import { sameJob } from "./merges.js";
import { cancelWake } from "./outbox.js";
import type { Job } from "./references.js";
import type { Ledger } from "./state.js";

export type DriftApplyEvent =
  | { kind: "drift-approved"; holder: Holder; stack: string; fingerprint: string }
  | ({ kind: "drift-begun"; holder: Holder; fingerprint: string; stack: AffectedStack } & Pick<
      Pull,
      "head" | "baseRef" | "scope" | "authors"
    >)
  /** `worker` is the job whose work is over, if the holder has one. */
  | { kind: "drift-ended"; holder: Holder; worker?: Job };

/** Approvals add up over several comments, for as long as checks find the same plan. */
export function approveDrift(
  ledger: Ledger,
  { holder, fingerprint, by }: EventOf<"drift-approved">,
): Refusal | undefined {
  const found = ledger.drift?.[holder]?.found;
  if (found?.fingerprint !== fingerprint) return { kind: "needs-plan-id" };
  found.approvers = [...new Set([...found.approvers, by])];
  return undefined;
}

export function beginDrift(ledger: Ledger, event: EventOf<"drift-begun">): Refusal | undefined {
  const { holder, stack, head, baseRef, scope, authors, job, at } = event;
  const [known, found] = [ledger.pulls[holder], ledger.drift?.[holder]?.found];
  if (found?.fingerprint !== event.fingerprint) return { kind: "needs-plan-id" };
  if (ledger.freeze) return { kind: "frozen", freeze: ledger.freeze };
  if (known?.state === "open") return { kind: "taken", stack: stack.name, holder };

  const owner = ledger.locks[stack.key]?.holder ?? ledger.queue.find(({ wants }) => stack.key in wants)?.holder;
  if (owner !== undefined && owner !== holder) return { kind: "taken", stack: stack.name, holder: owner };
  // What a pull request has applied upstream and not merged would flow into this stack.
  const upstream = stack.upstream
    .flatMap((key) => ledger.locks[key] ?? [])
    .find((lock) => lock.dirty && lock.holder !== holder);
  if (upstream) return { kind: "taken", stack: upstream.stack, holder: upstream.holder };

  ledger.pulls[holder] = {
    ...{ state: "open", version: 0, author: "", draft: false, head, headRef: baseRef, base: head, baseRef },
    ...{ scope, authors, worker: { job, since: at }, activeAt: at },
    diff: { digest: "", by: "" },
    stacks: [{ ...stack, flags: found.refreshOnly ? [REFRESH_ONLY] : undefined }],
    history: known?.history ?? [],
  };
  want(ledger, holder, { [stack.key]: stack.name }, event);
  return undefined;
}

/** A stack that a failed apply has left dirty stays locked, for another try or for a pull request to adopt. */
export function endDrift(ledger: Ledger, event: EventOf<"drift-ended">): undefined {
  const { holder, worker, at } = event;
  const pull = ledger.pulls[holder];
  if (pull?.state !== "open" || !sameJob(pull.worker?.job, worker)) return;
  // The claim is reaped first, so that the interruption is on record.
  if (locksOf(ledger, holder).some(([, { claim }]) => claim)) return;
  Object.assign(pull, { state: "closed", closedAt: at, worker: undefined });
  for (const entry of pull.stacks) entry.planning = undefined;
  cancelWake(ledger, holder);
  want(ledger, holder, {}, event);
}
