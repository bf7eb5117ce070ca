import { digestOf } from "../../domain/digest.js";
import { pullOf } from "../../domain/ledger/holder.js";
import { holdingsOf, recordSteps, unlocksAsked, type LockRecord } from "../../domain/ledger/lock-records.js";
import type { Refusal } from "../../domain/ledger/refusal.js";
import { changeOf, seatedName } from "../../domain/ledger/seats.js";
import type { Ledger } from "../../domain/ledger/state.js";
import { explainAt } from "../../domain/render/refusals.js";
import { isAtLeast } from "../../domain/rules/access.js";
import { sentence } from "../../domain/text/prose.js";
import { deniedTo } from "../access/permissions.js";
import type { Ports } from "../ports.js";

/** What each run last made its store's records show. */
const shown = new WeakMap<object, string>();

export const areRecordsCurrent = (s: Ports<"lockStore" | "token">, ledger: Ledger): boolean =>
  !s.token.writesRecords || shown.get(s.lockStore) === digestOf(holdingsOf(ledger));

/** Lists the lock records, and carries out the unlocks that closed ones ask for. */
export async function readLockRecords(
  s: Ports<"ledger" | "lockStore" | "repository" | "rules" | "teams">,
): Promise<LockRecord[]> {
  const records = await s.lockStore.list();

  for (const record of unlocksAsked(await s.ledger.current(), records)) {
    const { holder, serial, closedBy } = record;
    // The triage role can close an issue, and may not unlock.
    let refusal: Refusal | undefined = { kind: "no-access", actor: closedBy, needs: "write" };
    if (isAtLeast(await s.repository.roleOf(closedBy), "write")) [refusal] = await deniedTo(s, closedBy, "unlock");
    if (!refusal) {
      const decision = await s.ledger.commit({ kind: "unlocked", holder, record: serial }, closedBy);
      refusal = decision.kind === "refused" ? decision.refusal : undefined;
    }
    if (!refusal || refusal.kind === "superseded") continue;
    const why = explainAt({ kind: "lock-record", pull: pullOf(holder) }, refusal);
    await s.lockStore.restore(record, `Still locked. ${sentence(why)}`);
  }
  return records;
}

/** Makes the records, as they were listed, match the ledger. */
export async function keepLockRecords(
  s: Ports<"defaultCommit" | "lockStore">,
  ledger: Ledger,
  records: LockRecord[],
): Promise<void> {
  const headOf = (holder: string) => changeOf(ledger, seatedName(ledger, holder))?.head ?? s.defaultCommit;
  for (const step of recordSteps(ledger, records)) {
    if (step.kind === "retire") await s.lockStore.retire(step.record);
    else await s.lockStore.show(step.holding, headOf(step.holding.holder), step.outdated);
  }
  shown.set(s.lockStore, digestOf(holdingsOf(ledger)));
}
