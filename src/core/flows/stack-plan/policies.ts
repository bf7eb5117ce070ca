import { matchesQuery, parseTagQuery } from "../../domain/config/tag-query.js";
import type { PolicyVerdict } from "../../domain/plan/policy.js";
import type { StackSession } from "../engine/stack-session.js";
import type { Ports } from "../ports.js";

/** Undefined where no policy is for this stack. */
export async function judgePolicies(
  s: Ports<"rules" | "runner">,
  { stack, shell }: StackSession,
  planJson: string,
): Promise<PolicyVerdict | undefined> {
  const isFor = (query: string) =>
    [stack.tags, stack.ruleTags].some((tags) => matchesQuery(parseTagQuery(query), { dir: stack.dir, tags }));
  const paths = new Set(s.rules.policies.flatMap(({ path, tag_query }) => (isFor(tag_query) ? path : [])));
  // A policy that protects what a sandbox holds must not orphan it.
  if (paths.size === 0 || stack.sandbox === "down") return undefined;

  const { denials, warnings } = await s.runner.conftest.judge(
    [...paths],
    s.rules.policies.map(({ path }) => path),
    planJson,
  );
  const scrub = (message: string) => shell.scrubber.scrub(message);
  return { denials: denials.map(scrub), warnings: warnings.map(scrub) };
}
