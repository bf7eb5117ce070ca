// Which of the configured windows hold for a stack.
import { Window } from "../calendar.js";
import type { Config } from "../config/schema.js";
import { matchesQuery, parseTagQuery, type Tagged } from "../config/tag-query.js";
import { digestOf } from "../digest.js";
import type { Judged, Stack } from "../stacks/stack.js";

/** The ways in which the rules see a stack. A change cannot tag its way out of a rule, so each of them counts. */
export const taggingsOf = (stack: Judged): Tagged[] => [stack, ...stack.ruledAs, ...[stack.expectedAs ?? []].flat()];

const windowsIn = ({ windows }: Config, stack: Judged): Window[][] =>
  taggingsOf(stack).map((tagged) =>
    windows
      .filter(({ tag_query }) => matchesQuery(parseTagQuery(tag_query), tagged))
      .map(({ allow, deny = "", duration, timezone }) => ({
        ...{ effect: allow === undefined ? "deny" : "allow", cron: allow ?? deny, duration, timezone },
      })),
  );

/** The sets of windows that must all be open: by today's rules, and by those from before the change. */
export function windowsFor(rules: Config, stack: Stack): Window[][] | undefined {
  const earlier = (stack.earlierRules ?? []).flatMap((then) =>
    then.kind === "known" ? windowsIn(then.rules, then.stack) : [],
  );
  const sets = [...windowsIn(rules, stack), ...earlier].filter((windows) => windows.length > 0);
  return sets.length > 0 && !stack.sandbox ? [...new Map(sets.map((set) => [digestOf(set), set])).values()] : undefined;
}
