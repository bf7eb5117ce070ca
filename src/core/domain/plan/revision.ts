// How a plan differs from the one that was shown before it. Fetching that one's report would cost a run a download,
// so the ledger keeps a few characters of each of its keyed digests. They inform, and never decide.
import type { Fingerprint } from "./fingerprint.js";

const MOST_CHANGES = 30;
const LENGTH = 6;

const short = (digest: string): string => digest.slice(0, LENGTH);

/** The key's id, then each change's object and digest. Undefined for a plan that would make the ledger grow too much. */
export const outlineOf = (print: Fingerprint | undefined): string | undefined =>
  print && print.entries.length <= MOST_CHANGES
    ? [short(print.key), ...print.entries.map(({ object, digest }) => short(object) + short(digest))].join(" ")
    : undefined;

export interface Revision {
  added: string[];
  altered: string[];
  /** Only counted, since the ledger keeps no address. */
  dropped: number;
}

/** Undefined where the two cannot be compared. */
export function revisionSince(outline: string | undefined, print: Fingerprint | undefined): Revision | undefined {
  const [key, ...marks] = outline?.split(" ") ?? [];
  if (!print || key !== short(print.key)) return undefined;
  const before = new Map(marks.map((mark) => [short(mark), mark.slice(LENGTH)]));
  const revision: Revision = { added: [], altered: [], dropped: before.size };
  for (const { address, object, digest } of print.entries) {
    const was = before.get(short(object));
    if (was === undefined) revision.added.push(address);
    else revision.dropped--;
    if (was !== undefined && was !== short(digest)) revision.altered.push(address);
  }
  return revision;
}
