// The ledger knows no tags, so each affected stack is recorded with what the rules' tag queries say of it.
import type { Config } from "../config/schema.js";
import { matchesQuery, parseTagQuery } from "../config/tag-query.js";
import type { AffectedStack } from "../ledger/stack-record.js";
import type { StackAtCommit } from "../stacks/at-commit.js";
import type { Judged } from "../stacks/stack.js";
import { taggingsOf, windowsFor } from "./windows.js";

export function noteRules(rules: Config, affected: AffectedStack[], stacks: Map<string, StackAtCommit>): void {
  for (const each of affected) {
    const { stack } = stacks.get(each.name) ?? {};
    each.windows = stack && windowsFor(rules, stack);
    each.queries = stack && queriesMatching(rules, [stack]);
  }
}

/** Those tag queries of `notifications` that match any of the stacks. Undefined where no receiver has one. */
export function queriesMatching({ notifications }: Config, stacks: Judged[]): string[] | undefined {
  const queries = [...new Set(notifications.map(({ tag_query }) => tag_query))].filter(Boolean);
  const isMatched = (query: string) =>
    stacks.flatMap(taggingsOf).some((tagged) => matchesQuery(parseTagQuery(query), tagged));
  return queries.length > 0 ? queries.filter(isMatched) : undefined;
}
