// Reads a stack's state as an inventory, for the ledger to compare with its record.
import { readFile } from "node:fs/promises";
import { isZip, stateBeforeRefresh, versionOfPlanned } from "../../adapters/plan-source/snapshot.js";
import type { Keyring } from "../../adapters/vault/keyring.js";
import type { Contents } from "../../domain/ledger/contents.js";
import { isAsRecorded } from "../../domain/ledger/state-writes.js";
import { inventoriesOf, type Inventories } from "../../domain/plan/inventory.js";
import { parseState } from "../../domain/plan/state-secrets.js";
import { unlessFailed } from "./learn-secrets.js";
import type { StackSession } from "./stack-session.js";

export function inventoriesIn({ shell }: StackSession, keys: Keyring, json: string): Inventories | undefined {
  // Only an instance's key can hold a value, and reading a large state twice is slow.
  const secrets = /"index_key":\s*"|\[\\"/.test(json) ? (parseState(json)?.secrets ?? []) : [];
  return inventoriesOf(json, keys.fingerprintKeys(), shell.scrubber.with(secrets));
}

/** Undefined where the backend does not answer. */
async function pullInventories(session: StackSession, keys: Keyring): Promise<Inventories | undefined> {
  const json = await (await session.engine()).pullState().catch(unlessFailed);
  return json === undefined ? undefined : inventoriesIn(session, keys, json);
}

/**
 * A plan file has a copy of its state, which spares a pull where it shows nothing new. It cannot show a change, since
 * the engine has upgraded and moved its objects.
 */
export async function inventoriesAtPlan(
  session: StackSession,
  keys: Keyring,
  recorded: Contents | undefined,
): Promise<Inventories | undefined> {
  const file = await readFile(session.planFile);
  const copy = isZip(file) ? inventoriesIn(session, keys, stateBeforeRefresh(file)) : undefined;
  if (copy) {
    const version = versionOfPlanned(file);
    for (const inventory of copy) Object.assign(inventory, version);
    if (recorded ? isAsRecorded(recorded, copy) : copy[0].lines === "") return copy;
  }
  return pullInventories(session, keys);
}
