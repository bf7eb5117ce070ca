// Judges whose write accounts for the difference between a state and the ledger's record of it.
import {
  changesBetween,
  digestOfContents,
  hasContents,
  isOutput,
  keyOfDigest,
  objectsIn,
  resourceOf,
  type Inventories,
  type Inventory,
} from "../plan/inventory.js";
import { UNREAD, type Backup, type Contents, type StateWrite } from "./contents.js";
import { markOf } from "./view.js";

export type Finding = Pick<StateWrite, "kind" | "changes" | "partly" | "leaves">;

/**
 * Undefined where nothing has changed. Serials jump, and an apply may leave one as it is, so the digests decide. `all`
 * are the records of every state.
 */
export function judgeWrite(
  { inventory: known, pending, backups = [] }: Contents,
  seen: Inventories,
  all: Contents[] = [],
): Finding | undefined {
  if (known.key === UNREAD.key) return undefined;
  const now = seen.find(({ key }) => key === known.key) ?? seen[0];
  const partly = now.key !== known.key || undefined;
  const changes = changesBetween(known, now);
  const had = objectsIn(known);
  // A state that was never written has a new lineage each time that it is read.
  const isReplaced = had.length > 0 && now.lineage !== known.lineage;
  const isSame = partly && had.length > 0 ? now.serial === known.serial : changes.length === 0;
  if (isSame && !isReplaced) return undefined;

  // A state that moves to another backend is copied into one that has never had an object.
  const copies = had.length + backups.length > 0 ? [] : all.map(({ digest, inventory }) => ({ ...inventory, digest }));
  const hasObjects = objectsIn(now).length > 0;
  const versions = hasObjects ? [...backups, ...copies].filter((version) => mayBePushed(version, now)) : [];
  if (versions.some(({ digest }) => hasContents(seen, digest))) return { kind: "restored", changes };
  const isUnreadable = ({ digest, lineage, serial }: Version) =>
    lineage === now.lineage && now.serial >= serial && !seen.some(({ key }) => key === keyOfDigest(digest));
  if (!pending && !isReplaced && versions.some(isUnreadable)) return { kind: "restored", changes, partly: true };

  const among = (marks: string[] = []) => {
    const listed = new Set(marks);
    return ({ address }: { address: string }) => listed.has(markOf(resourceOf(address)));
  };
  // An apply that destroys every object keeps the lineage.
  if (!hasObjects && (isReplaced || !had.every(among(pending?.drops))))
    return { kind: "outside", changes, partly, leaves: "emptied" };
  if (isReplaced) return { kind: "outside", changes, partly, leaves: "replaced" };
  if (!pending) return { kind: "outside", changes, partly };

  // An apply also saves what its refresh has found, which may edit or drop any object. It adds only those of its plan.
  const wasPlanned = among(pending.adds);
  const strangers = changes.filter((change) => change.action === "create" && !isOutput(change) && !wasPlanned(change));
  return strangers.length > 0 ? { kind: "outside", changes: strangers, partly } : { kind: "unsure", changes, partly };
}

type Version = Pick<Backup, "digest" | "lineage" | "serial">;

/**
 * `state push` raises the file's serial by one at most, and into an empty backend it begins a new lineage. An apply
 * that comes to the same contents has a higher serial.
 */
const mayBePushed = ({ lineage, serial }: Version, now: Inventory): boolean =>
  now.serial <= (now.lineage === lineage ? serial + 1 : 1);

/** Whether a reading tells the ledger nothing new. */
export const isAsRecorded = (contents: Contents | undefined, [now]: Inventories): boolean =>
  contents !== undefined &&
  !contents.pending &&
  digestOfContents(now) === contents.digest &&
  (now.lines === "" || isSameVersion(now, contents.inventory));

const isSameVersion = (a: Inventory, b: Inventory): boolean => a.lineage === b.lineage && a.serial === b.serial;
