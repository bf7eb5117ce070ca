import { statusesOf } from "../../domain/ledger/stack-status.js";
import type { ApplyResult } from "../../domain/render/apply-report.js";
import { mergeRefusals, type Refusal } from "../../domain/rules/refusal.js";
import type { Services } from "../ports.js";
import { applyLayers, type Applying } from "./apply-layers.js";
import { ownStacks } from "./resolved.js";

export interface Progress {
  results: ApplyResult[];
  /** Why the rest was not applied. */
  reasons: Refusal[];
}

/** Applies every stack that may be applied. With `allOrStop`, nothing more begins once one has failed. */
export async function applyCleared(s: Services, applying: Applying, allOrStop = false): Promise<Progress> {
  const results: ApplyResult[] = [];
  const stopped: Refusal[] = [];
  const tried = new Set<string>();
  const goesOn = ({ refusals }: { refusals: Refusal[] }) =>
    !s.cancel.aborted &&
    !(allOrStop && (stopped.length + refusals.length > 0 || results.some(({ failure }) => failure)));

  let due = await sortOut(s, applying, tried);
  while (due.cleared.length > 0 && goesOn(due)) {
    const applied = await applyLayers(s, applying, due.cleared);
    results.push(...applied.results);
    stopped.push(...(applied.stopped?.refusals.filter(({ kind }) => kind !== "nothing-to-apply") ?? []));
    for (const name of applied.results.length > 0 ? applied.results.map(({ stack }) => stack) : due.cleared)
      tried.add(name);
    due = await sortOut(s, applying, tried);
  }
  return { results, reasons: mergeRefusals([...stopped, ...due.refusals]) };
}

async function sortOut(
  s: Services,
  { change, reviewer, breakGlass }: Applying,
  tried: Set<string>,
): Promise<{ cleared: string[]; refusals: Refusal[] }> {
  const ledger = await s.books.current();
  const pull = ledger.pulls[change.holder];
  const own = ownStacks(s, change).filter((name) => !tried.has(name));
  const kinds = ["ready", "stale", ...(breakGlass ? ["denied"] : [])];
  const due = statusesOf(ledger, change.holder, s.now()).filter(
    ({ entry, status }) => own.includes(entry.name) && entry.plan?.outcome === "changes" && kinds.includes(status.kind),
  );
  if (!pull || due.length === 0) return { cleared: [], refusals: [] };
  const reviewOf = await reviewer(pull);
  const reviews = due.map(({ entry }) => ({ name: entry.name, ...reviewOf(entry) }));
  return {
    cleared: reviews.flatMap(({ name, refusals }) => (refusals.length === 0 ? name : [])),
    refusals: reviews.flatMap(({ refusals }) => refusals),
  };
}
