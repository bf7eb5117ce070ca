// A run that has read a pull request's reviews says in the comment where each plan stands. The count is not stored:
// reviews change without a run, so one that has not read them says only what the plans need.
import type { Holder } from "../../domain/ledger/holder.js";
import type { Tallies } from "../../domain/rules/tally.js";
import type { Ports } from "../ports.js";

interface AtHead {
  holder: Holder;
  head: string;
}

interface Kept extends Tallies {
  /** The comment is to be written for their sake, even if nothing else in it has changed. */
  isOwed?: boolean;
}

/** They last as long as the run's notes. */
const kept = new WeakMap<object, Map<string, Kept>>();

export function keepTallies(s: Ports<"notes">, { holder, head }: AtHead, tallies: Kept): void {
  kept.set(s.notes, (kept.get(s.notes) ?? new Map<string, Kept>()).set(`${holder} ${head}`, tallies));
}

export const talliesFor = (s: Ports<"notes">, { holder, head }: AtHead): Kept | undefined =>
  kept.get(s.notes)?.get(`${holder} ${head}`);

export function oweTallies(s: Ports<"notes">, change: AtHead, isOwed: boolean): void {
  const tallies = talliesFor(s, change);
  if (tallies) keepTallies(s, change, { ...tallies, isOwed });
}
