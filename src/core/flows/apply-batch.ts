import { randomUUID } from "node:crypto";
import type { Keyring } from "../adapters/vault/keyring.js";
import type { Placed } from "../domain/ledger/sightings.js";
import { markOf } from "../domain/ledger/view.js";
import type { ApplyResult } from "../domain/render/apply-report.js";
import { refused, refusedFor, type Refused } from "../domain/rules/outcome.js";
import type { ApplyDecision, Cleared } from "../domain/rules/requirements.js";
import { applyStack } from "./apply-stack.js";
import { withHooks } from "./hooks.js";
import type { Look } from "./look.js";
import { fileNameOf } from "./make-plans.js";
import { openPlan, type Opened } from "./open-plan.js";
import { reconcile } from "./reconcile.js";
import type { Services } from "./services.js";
import type { Steps } from "./steps.js";

export type Batch = [Cleared & Placed, ...(Cleared & Placed)[]];

export interface Applying {
  look: Look;
  keys: Keyring;
  /** Judges the requirements again, from fresh facts. */
  recheck: (stacks: string[]) => Promise<ApplyDecision>;
}

/** Stacks that share a directory or a state, or come from different trees, cannot be prepared side by side. */
export function batchesOf(stacks: (Cleared & Placed)[]): Batch[] {
  const batches: Batch[] = [];
  for (const next of stacks) {
    const fits = ({ stack, tree }: Placed) =>
      tree.commit === next.tree.commit && stack.dir !== next.stack.dir && stack.lockKey !== next.stack.lockKey;
    const batch = batches.find((batch) => batch.every(fits));
    if (batch) batch.push(next);
    else batches.push([next]);
  }
  return batches;
}

/** Opens the plans, claims them in one write, applies them, and records the results in another. */
export async function applyBatch(s: Services, applying: Applying, batch: Batch): Promise<ApplyResult[] | Refused> {
  const { outcome, hooks } = await withHooks(s, batch[0].tree, "apply", async (hooks) => {
    const outcome = await openAndApply(s, applying, batch, hooks);
    return { outcome, failed: "refusals" in outcome || outcome.some(({ failure }) => failure) };
  });
  if ("refusals" in outcome) return outcome;
  // The result is recorded by now, and a hook cannot undo the apply.
  if (hooks.failure) s.log.warn(hooks.failure.cause);
  outcome[0]?.notes.push(...hooks.notes);
  return outcome;
}

async function openAndApply(
  s: Services,
  { look, keys, recheck }: Applying,
  batch: Batch,
  hooks: Steps,
): Promise<ApplyResult[] | Refused> {
  const opened = new Map<string, Opened & { sha256: string }>();
  for (const {
    entry: { name, plan },
    stack,
  } of batch) {
    if (!plan?.bundle) return refused({ kind: "moved" });
    const result = await s.log.group(`Prepare ${name}`, () =>
      openPlan(s, keys, { stack, plan, pull: look.pull.number }, hooks),
    );
    if ("session" in result) {
      opened.set(name, { ...result, sha256: plan.bundle.sha256 });
      continue;
    }
    const { cause = "", remedy = "", output } = result.steps.failure ?? {};
    return refusedFor({ cause: output ? `${name}: ${cause}\n${output.trim()}` : cause, remedy });
  }

  const backups = [...opened].filter(([, { backup }]) => backup.trim());
  await s.artifacts.store(
    "state-backup",
    new Map(
      backups.map(([name, { backup }]) => [`${fileNameOf(name)}.sealed`, keys.seal("state", Buffer.from(backup))]),
    ),
  );

  const decision = await recheck([...opened.keys()]);
  if (decision.kind === "refuse") return refused(...decision.refusals);
  if (s.cancel.aborted)
    return refusedFor({
      cause: "The job was cancelled before the apply began.",
      remedy: "Comment `planlock apply` again.",
    });

  const claim = randomUUID();
  const plans = [...opened].map(([stack, { sha256, summary }]) => ({
    stack,
    bundle: sha256,
    approvers: decision.stacks.find(({ entry }) => entry.name === stack)?.approvers ?? [],
    touched: summary.changes.map(({ address }) => markOf(address)),
  }));
  const claimed = await s.books.commit({
    kind: "claimed",
    holder: look.holder,
    head: look.pull.head,
    claim,
    plans,
    keysInUse: look.keysInUse,
  });
  if (claimed.kind === "refused") return refused(claimed.refusal);

  const results: ApplyResult[] = [];
  try {
    // The plans are used up either way, so a failure to say so must not stop the apply.
    await reconcile(s, look.holder).catch((error: unknown) =>
      s.log.warn(`The start of the apply could not be shown: ${String(error)}`),
    );
    for (const [name, plan] of opened)
      results.push(await s.log.group(`Apply ${name}`, () => applyStack(s, keys, plan)));
  } finally {
    await s.books.commit({
      kind: "finished",
      claim,
      results: results.map(({ stack, outcome, unsaved }) => ({ stack, outcome, unsaved })),
    });
  }
  return results;
}
