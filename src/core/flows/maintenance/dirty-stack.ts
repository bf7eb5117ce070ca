import { changeIdOf } from "../../domain/ledger/holder.js";
import { locksInScope } from "../../domain/ledger/seats.js";
import { livingIn, type StackAtCommit } from "../../domain/stacks/at-commit.js";
import { resolveSandbox } from "../changes/sandbox/resolve.js";
import type { LayoutPorts, Ports } from "../ports.js";
import { refsOf, treeOfDirty } from "../stacks/layouts.js";
import { pullOrHidden } from "../sync/hidden-pulls.js";

/**
 * The stack of that name whose state a killed apply has left dirty. It may be one that no branch has: deleted, new in a
 * train, or a sandbox's copy.
 */
export async function dirtyStackNamed(
  s: LayoutPorts & Ports<"defaultBranch" | "now" | "pulls">,
  name: string,
): Promise<StackAtCommit | undefined> {
  const ledger = await s.ledger.current();
  const [key, lock] = locksInScope(ledger).find(([, { stack, dirty }]) => dirty && stack === name) ?? [];
  if (key === undefined || !lock?.dirty) return undefined;
  const id = changeIdOf(lock.holder);
  if (id?.kind === "sandbox") {
    const copies = await resolveSandbox(s, await pullOrHidden(s, id.pull, ledger), { stacks: [], expires: 0 });
    return [...copies.stacks.values()].find(({ stack }) => stack.lockKey === key);
  }
  const refs = {
    ...refsOf(s, lock.dirty.baseRef),
    headRef: ledger.changes[lock.holder]?.headRef ?? lock.dirty.baseRef,
  };
  const tree = await treeOfDirty(s, [key, lock.dirty], refs);
  return tree && livingIn(tree).find(({ stack }) => stack.lockKey === key);
}
