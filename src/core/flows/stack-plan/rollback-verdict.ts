import { MANIFEST, PLAN_JSON, planJsonIn } from "../../adapters/vault/bundle.js";
import { retrievePlan } from "../../adapters/vault/pieces.js";
import type { StoredFile } from "../../domain/ledger/references.js";
import { parsePlan, type Plan } from "../../domain/plan/json/parse.js";
import { recurringIn } from "../../domain/plan/recurring/recurring.js";
import { judgeRollback, type RollbackVerdict } from "../../domain/plan/rollback.js";
import { secretsIn } from "../../domain/plan/secrets.js";
import { UserError } from "../../domain/user-error.js";
import type { StackSession } from "../engine/stack-session.js";
import type { Ports } from "../ports.js";

/** A plan whose apply a rollback is to undo. */
export interface Undone {
  stored: StoredFile;
  /** What it created is new enough to be destroyed without a review. */
  isFresh: boolean;
}

export async function verdictOn(
  s: Ports<"artifacts" | "keys">,
  session: StackSession,
  rollback: Plan,
  bundles: Undone[],
): Promise<RollbackVerdict> {
  const found = await Promise.all(bundles.map(({ stored }) => planIn(s, stored)));
  // If any applied plan is gone, no change can be attributed to the applies.
  const applied = found.every((plan) => plan !== undefined) ? found : [];
  session.shell.keepSecret(applied.flatMap(secretsIn));
  const engine = await session.engine();
  const stateList = await engine.listState();
  const { changes: recurring } = recurringIn(rollback, await session.planSource());
  const old = applied.filter((_, index) => !bundles[index]?.isFresh);
  return judgeRollback({ rollback, applied, old, stateList, recurring }, session.shell.scrubber);
}

async function planIn({ artifacts, keys }: Ports<"artifacts" | "keys">, stored: StoredFile): Promise<Plan | undefined> {
  // A failed download is thrown here, and does not count as a plan that is gone.
  const { kind } = await artifacts.retrieve(stored);
  if (!keys || kind !== "found") return undefined;
  try {
    const opened = await retrievePlan(artifacts, keys, stored, (entry) => entry === PLAN_JSON || entry === MANIFEST);
    const json = opened.kind === "found" ? planJsonIn(opened.entries) : undefined;
    return json && parsePlan(json);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return undefined;
  }
}
