import type { PullRequest } from "../../../adapters/github/pulls.js";
import type { Config } from "../../../domain/config/schema.js";
import { inApplyOrder } from "../../../domain/ledger/affected-stacks.js";
import type { SandboxSpec } from "../../../domain/ledger/change.js";
import { sandboxHolder } from "../../../domain/ledger/holder.js";
import { locksOf } from "../../../domain/ledger/locks.js";
import { ABSENT } from "../../../domain/ledger/state.js";
import { keysByRoute, underStateKey } from "../../../domain/ledger/state-keys.js";
import { earlierName } from "../../../domain/stacks/affected.js";
import type { LayoutAtCommit, StackAtCommit } from "../../../domain/stacks/at-commit.js";
import { sandboxOf } from "../../../domain/stacks/sandbox.js";
import { resolveUnattended, type ResolvedChange } from "../../pipeline/resolved.js";
import type { LayoutPorts } from "../../ports.js";
import type { Discovered } from "../../stacks/discover.js";
import { mergedTreeOf, scopeOf } from "../../stacks/layouts.js";
import { lastReadableConfig } from "../../stacks/read-config.js";

export interface SandboxSource extends SandboxSpec {
  /** The pull request's tree, where there is anything to copy. */
  tree?: LayoutAtCommit;
  base?: string;
}

/** Copies come from the pull request's tree, and each is destroyed from the tree that built it. */
export async function resolveSandbox(
  s: LayoutPorts,
  pull: PullRequest,
  { stacks, expires, tree, base = s.defaultCommit }: SandboxSource,
): Promise<ResolvedChange<"sandbox">> {
  const { number, head, headRef, baseRef, version } = pull;
  const holder = sandboxHolder(number);
  // A teardown has not resolved the pull request, whose head may be newer than the code that the teardown destroys
  // from.
  if (!tree) await s.workspace.fetchCommits(head);
  const keyOf = keysByRoute(await s.ledger.current());
  const placed = new Map<string, StackAtCommit>();
  const place = (
    from: LayoutAtCommit | undefined,
    deleted: boolean,
    rules: Config,
    isIt: (name: string, key: string) => boolean,
  ) => {
    for (const original of from?.layout.stacks ?? []) {
      const stack = underStateKey(sandboxOf(original, number, rules, deleted ? "down" : "up"), keyOf);
      // A copy whose backend the pull request has changed has two states for a while.
      const name = earlierName(stack.name, (other) => placed.has(other));
      if (from && isIt(original.name, stack.lockKey))
        placed.set(name, { stack: { ...stack, name }, tree: from, deleted });
    }
  };
  place(tree, false, s.rules, (name) => stacks.includes(name));

  const isPlaced = (key: string) => [...placed.values()].some(({ stack }) => stack.lockKey === key);
  const lost = [];
  for (const [key, { dirty, stack }] of locksOf(await s.ledger.current(), holder)) {
    if (!dirty || isPlaced(key)) continue;
    const builtFrom = await mergedTreeOf(s, dirty, { headRef, baseRef: dirty.baseRef, scope: scopeOf(s) });
    // The copy is destroyed with the var files and variables that it was built with, which that tree is sure to have.
    const then =
      dirty.good !== undefined && (await s.workspace.fetchCommits(dirty.good)) ? dirty.good : s.defaultCommit;
    place(
      builtFrom,
      true,
      await lastReadableConfig(s.workspace.git, then),
      (_, other) => other === key && !isPlaced(key),
    );
    if (!isPlaced(key)) lost.push(stack);
  }
  const living = [...placed.values()].filter(({ deleted }) => !deleted);
  const copies = living.map(({ stack }) => stack);
  const found: Discovered = {
    ...{ holder, head, headRef, base, baseRef, scope: scopeOf(s), stacks: placed, changedIn: () => [] },
    affected: inApplyOrder(placed, [], copies, () => [ABSENT]).map((stack) => ({ ...stack, from: s.defaultCommit })),
    problem: lost.length > 0 ? { kind: "code-lost", stacks: lost } : undefined,
    living,
  };
  // Pushes to the pull request order a sandbox's runs, so it takes the pull request's version.
  return { ...(await resolveUnattended(s, found, { kind: "sandbox", spec: { stacks, expires } })), version };
}
