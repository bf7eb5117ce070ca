// Judges whose write accounts for the difference between a state and the ledger's record of it.
import {
  changesBetween,
  digestOfContents,
  hasContents,
  isOutput,
  objectsIn,
  resourceOf,
  type Inventories,
  type Inventory,
} from "../plan/inventory.js";
import type { Backup, Contents, StateWrite } from "./contents.js";
import { markOf } from "./view.js";

export type Finding = Pick<StateWrite, "kind" | "changes" | "partly" | "leaves">;

/** Undefined where nothing has changed. Serials jump, and an apply may leave one as it is, so the digests decide. */
export function judgeWrite(
  { inventory: known, pending, backups = [] }: Contents,
  seen: Inventories,
): Finding | undefined {
  const now = seen.find(({ key }) => key === known.key) ?? seen[0];
  const partly = now.key !== known.key || undefined;
  const changes = changesBetween(known, now);
  const had = objectsIn(known);
  // A state that was never written has a new lineage each time that it is read.
  const isReplaced = had.length > 0 && now.lineage !== known.lineage;
  const isSame = partly && had.length > 0 ? now.serial === known.serial : changes.length === 0;
  if (isSame && !isReplaced) return undefined;
  if (backups.some((backup) => isPutBack(backup, seen))) return { kind: "restored", changes, partly };

  const planned = new Set(pending);
  const wasPlanned = ({ address }: { address: string }) => planned.has(markOf(resourceOf(address)));
  if (objectsIn(now).length === 0 && !had.every(wasPlanned))
    return { kind: "outside", changes, partly, leaves: "emptied" };
  if (isReplaced && objectsIn(now).length > 0) return { kind: "outside", changes, partly, leaves: "replaced" };
  if (!pending) return { kind: "outside", changes, partly };

  // An apply also saves what its refresh has found, which may edit or drop any object. It adds only those of its plan.
  const strangers = changes.filter((change) => change.action === "create" && !isOutput(change) && !wasPlanned(change));
  return strangers.length > 0 ? { kind: "outside", changes: strangers, partly } : { kind: "unsure", changes, partly };
}

/**
 * `state push` raises the file's serial by one at most, and into an empty backend it begins a new lineage. An apply
 * that comes to the same contents has a higher serial.
 */
function isPutBack({ digest, lineage, serial }: Backup, seen: Inventories): boolean {
  const [now] = seen;
  return hasContents(seen, digest) && (now.lineage === lineage ? now.serial <= serial + 1 : now.serial <= 1);
}

/** Whether a reading tells the ledger nothing new. */
export const isAsRecorded = (contents: Contents | undefined, [now]: Inventories): boolean =>
  contents !== undefined &&
  !contents.pending &&
  digestOfContents(now) === digestOfContents(contents.inventory) &&
  (now.lines === "" || isSameVersion(now, contents.inventory));

const isSameVersion = (a: Inventory, b: Inventory): boolean => a.lineage === b.lineage && a.serial === b.serial;
