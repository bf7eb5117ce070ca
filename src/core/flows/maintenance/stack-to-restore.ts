import type { Command } from "../../domain/rules/commands.js";
import { matches, select } from "../../domain/rules/selection.js";
import { livingIn, type StackAtCommit } from "../../domain/stacks/at-commit.js";
import { quote } from "../../domain/text/quoting.js";
import { Mistyped } from "../../domain/user-error.js";
import { resolveDeployed } from "../changes/drift/plans.js";
import type { LayoutPorts, Ports } from "../ports.js";
import { deployedBranch } from "../stacks/deployed.js";
import { lastTreeWith, refsOf } from "../stacks/layouts.js";
import { dirtyStackNamed } from "./dirty-stack.js";

/** Any writer may ask, so the code that runs is the deployed branch's, or code that has been applied. */
export async function stackToRestore(
  s: LayoutPorts & Ports<"defaultBranch" | "now" | "pulls">,
  { selector }: Command,
): Promise<StackAtCommit> {
  const { tree, branch, ledger } = await resolveDeployed(s, deployedBranch(s, await s.ledger.current()));
  const name = selector.words.join();
  const living = livingIn(tree);
  const dirty = await dirtyStackNamed(s, name);
  if (dirty && !dirty.stack.sandbox) return living.find(({ stack }) => stack.lockKey === dirty.stack.lockKey) ?? dirty;
  // A change may have renamed the stack, or a merge may have deleted it.
  const [record] = Object.values(ledger.changes).flatMap(({ stacks }) => stacks.filter((each) => each.name === name));
  if (record && !matches(selector, tree.layout.stacks)) {
    const isIt = ({ stack }: StackAtCommit) => stack.lockKey === record.key;
    const earlier = living.some(isIt) ? tree : await lastTreeWith(s, record.key, tree.commit, refsOf(s, branch));
    const found = earlier && livingIn(earlier).find(isIt);
    if (found) return found;
  }
  const chosen = select(selector, tree.layout.stacks);
  const [only, ...more] = living.filter(({ stack }) => chosen.includes(stack.name));
  if (only && more.length === 0) return only;
  throw new Mistyped(`${quote(name)} names several stacks.`, "Name one.");
}
