// A `working-directory` hides the rest of the repository, so a stack that moves out of it looks deleted.
import { push } from "../../domain/advice.js";
import { livingIn, type LayoutAtCommit, type StackAtCommit } from "../../domain/stacks/at-commit.js";
import { quote } from "../../domain/text/quoting.js";
import { otherScopes } from "../../domain/ledger/seats.js";
import { UserError } from "../../domain/user-error.js";
import type { LayoutPorts } from "../ports.js";
import { treeAt, type Refs } from "./layouts.js";

/** The stacks that a change adds outside the working directory. Throws if one is known to open a deleted one's state. */
export async function addedOutside(
  s: LayoutPorts,
  refs: Refs,
  { before, tree }: { before: LayoutAtCommit; tree: LayoutAtCommit },
  placed: StackAtCommit[],
): Promise<StackAtCommit[]> {
  const deleted = placed.flatMap(({ stack, deleted }) => (deleted ? stack : []));
  if (refs.scope.workingDirectory === undefined || deleted.length === 0 || tree.layout.stacks.length > 0) return [];

  const everywhere = { ...refs, scope: { ...refs.scope, workingDirectory: undefined } };
  const [was, is] = [await treeAt(s, before.commit, everywhere), await treeAt(s, tree.commit, everywhere)];
  // A stack that moves to another workflow is settled between the two.
  const covered = otherScopes(await s.ledger.current()).flatMap(
    ({ deployed, workingDirectory }) => (deployed && workingDirectory) || [],
  );
  const added = livingIn(is).filter(({ stack }) => !was.layout.files.has(stack.name) && !covered.includes(stack.dir));
  for (const { stack } of added) {
    const old = deleted.find(({ lockKey, unopened }) => lockKey === stack.lockKey && !unopened && !stack.unopened);
    if (!old) continue;
    throw new UserError(
      `${quote(old.name)} has moved to ${quote(stack.dir)}, which this workflow's \`working-directory\` does not cover.`,
      push(`set that input to ${quote(stack.dir)}`),
    );
  }
  return added;
}
