// Reads the reports that plans have left in artifacts.
import type { StoredFile } from "../../domain/ledger/references.js";
import type { ChangeView } from "../../domain/ledger/view.js";
import type { Fingerprint } from "../../domain/plan/fingerprint.js";
import { parseResult, type StackResult } from "../../domain/plan/results.js";
import { publicNamesIn } from "../../domain/plan/summary.js";
import type { Page } from "../../domain/render/comment.js";
import type { Ports } from "../ports.js";
import { noteFor } from "../stacks/notes.js";
import { talliesFor } from "./tallies.js";

/** A job shows its reports several times: in the comment, the check run and its own summary. They are kept by digest. */
const parsed = new WeakMap<object, Map<string, StackResult>>();

export async function resultAt(
  s: Ports<"artifacts" | "scrubber">,
  stored: StoredFile,
): Promise<StackResult | undefined> {
  const known = parsed.get(s.artifacts) ?? new Map<string, StackResult>();
  parsed.set(s.artifacts, known);
  if (known.has(stored.sha256)) return known.get(stored.sha256);

  const retrieved = await s.artifacts.retrieve(stored);
  const result = retrieved.kind === "found" ? parseResult(retrieved.data.toString()) : undefined;
  if (result?.report) s.scrubber.spare(publicNamesIn(result.report.summary));
  if (result) known.set(stored.sha256, result);
  return result;
}

export const fingerprintAt = async (
  s: Ports<"artifacts" | "scrubber">,
  stored: StoredFile,
): Promise<Fingerprint | undefined> => (await resultAt(s, stored))?.report?.fingerprint;

export async function pageOf(s: Ports<"artifacts" | "links" | "notes" | "scrubber">, view: ChangeView): Promise<Page> {
  const results = new Map<string, StackResult>();
  await s.artifacts.fetchAhead(view.stacks.flatMap(({ record }) => record.plan?.report ?? []));
  for (const { record } of view.stacks) {
    const result = record.plan && (await resultAt(s, record.plan.report));
    if (result) results.set(record.name, result);
  }
  return { view, results, runUrl: s.links.run, note: noteFor(s, view), tallies: talliesFor(s, view) };
}
