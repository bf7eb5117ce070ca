import { createHmac } from "node:crypto";
import { stringify } from "safe-stable-stringify";
import * as z from "zod";
import { Scrubber } from "../scrubber.js";
import { changedOutputs, changedResources, movedFrom, objectName, scrubAddress } from "./changes.js";
import type { Change } from "./format.js";
import type { Plan } from "./parse.js";
import { secretsIn } from "./secrets.js";
import { changedPaths, childOf, markedPaths, maskAt, valueAt } from "./values.js";

export const Fingerprint = z.object({
  /** The id of the key. Fingerprints under different keys cannot be compared. */
  key: z.string(),
  digest: z.string(),
  /** A digest per changed object, so that a mismatch can be named. Each covers its address: names only label. */
  entries: z.record(z.string(), z.string()),
});
export type Fingerprint = z.infer<typeof Fingerprint>;

export interface FingerprintKey {
  id: string;
  secret: Uint8Array;
}

/** Digests what a reviewer is shown. It is keyed, since a plain hash of a password lets anyone test guesses. */
export function fingerprint(plan: Plan, key: FingerprintKey, known = new Scrubber()): Fingerprint {
  const scrubber = known.with(secretsIn(plan));
  const sign = (facts: object) =>
    createHmac("sha256", key.secret).update("planlock fingerprint 1\n").update(stringify(facts)).digest("hex");

  const entries = new Map<string, string>();
  for (const { name, ...facts } of changedObjects(plan)) {
    const digest = sign({ name, ...facts });
    const label = scrubAddress(name, scrubber);
    // Masked keys look alike, and one action can be invoked many times.
    entries.set(label === name && !entries.has(label) ? label : `${label} #${digest.slice(0, 12)}`, digest);
  }
  return { key: key.id, digest: sign([...entries.values()].sort()), entries: Object.fromEntries(entries) };
}

/** Whether `next` makes no change that `reviewed` did not, as when a failed apply is planned again. */
export function onlyReviewedLeft(next: Fingerprint, reviewed: Fingerprint): boolean {
  const seen = new Set(Object.values(reviewed.entries));
  return next.key === reviewed.key && Object.values(next.entries).every((entry) => seen.has(entry));
}

function changedObjects(plan: Plan): { name: string; diff: object }[] {
  return [
    ...changedResources(plan).map((resource) => ({
      name: objectName(resource),
      diff: { ...diffOf(resource.change), provider: resource.provider_name, movedFrom: movedFrom(resource) },
    })),
    ...changedOutputs(plan).map(({ address, change }) => ({ name: address, diff: diffOf(change) })),
    ...plan.action_invocations.map((invocation) => ({ name: invocation.address, diff: invocation })),
  ];
}

/** Unchanged attributes are left out, so that somebody else's change to them keeps an approval. */
function diffOf(change: Change): object {
  const { before, after, after_unknown, before_sensitive, after_sensitive } = change;
  return {
    actions: change.actions,
    importing: change.importing,
    replacePaths: change.replace_paths.map((path) => stringify(path)).sort(),
    id: childOf(before, "id"),
    unmarked: markedPaths(before_sensitive)
      .filter((path) => maskAt(after_sensitive, path) !== true)
      .map((path) => stringify(path))
      .sort(),
    changed: changedPaths(before, after, after_unknown).map((path) => {
      const unknown = maskAt(after_unknown, path);
      // What is about to be computed anew, such as an etag, moves by itself between two plans.
      if (unknown === true) return { path };
      return { path, before: valueAt(before, path), after: valueAt(after, path), unknown };
    }),
  };
}
