// A comment starts every workflow of a repository. Each takes the part of a command that is for its own stacks.
import type { Refusal } from "../ledger/refusal.js";
import { chooses, matches, type Selectable, type Selector } from "./selection.js";

/** The stacks that a selector may mean, in this scope and in all others. */
export interface Candidates {
  own: Selectable[];
  others: Selectable[];
}

/**
 * The selector without the words that mean only other scopes' stacks, or undefined if none is left. The first of `tiers`
 * in which a word means anything decides. A word that means nothing anywhere stays, and is refused as a typo.
 */
export function ownPartOf(selector: Selector, tiers: Candidates[]): Selector | undefined {
  const isForOthers = (part: Selector) => {
    const tier = tiers.find(({ own, others }) => matches(part, own) || matches(part, others));
    return tier !== undefined && !matches(part, tier.own);
  };
  if (!chooses(selector)) return selector;
  const isName = (word: string) =>
    tiers.some(({ own, others }) => matches({ words: [word] }, [...own, ...others].map(withoutTags)));
  // A tag query's words mean something only together.
  if (selector.words.length < 2 || !selector.words.every(isName)) return isForOthers(selector) ? undefined : selector;

  const isException = (word: string) => word.startsWith("!");
  const words = selector.words.filter((word) => !isForOthers({ ...selector, words: [word.replace(/^!/, "")] }));
  const wantsNone = words.every(isException) && !selector.words.every(isException);
  return wantsNone ? undefined : { ...selector, words };
}

const withoutTags = (stack: Selectable): Selectable => ({ ...stack, tags: [] });

const NOTHING_HERE: Refusal["kind"][] = [
  ...(["nothing-to-apply", "nothing-held", "nothing-to-roll-back", "no-sandbox"] as const),
  ...(["needs-no-train", "not-queued", "not-frozen", "ledger-exists", "nothing-to-accept", "no-such-restore"] as const),
];

/** Whether a command found nothing to do, which is no fault where it is another scope's to carry out. */
export const foundNothing = (refusals: Refusal[]): boolean => refusals.every(({ kind }) => NOTHING_HERE.includes(kind));
