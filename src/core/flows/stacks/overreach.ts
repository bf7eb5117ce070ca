// Refuses a pull request that would get round the rules of its base branch.
import { changedPaths } from "../../adapters/git/trees.js";
import { push } from "../../domain/advice.js";
import { editedAndIgnored } from "../../domain/stacks/affected.js";
import type { LayoutAtCommit } from "../../domain/stacks/at-commit.js";
import type { Layout } from "../../domain/stacks/stack.js";
import { joined, quote } from "../../domain/text/quoting.js";
import { UserError } from "../../domain/user-error.js";
import type { LayoutPorts, Ports } from "../ports.js";
import type { Discovered } from "./discover.js";
import { baseTreeAt } from "./layouts.js";

export async function assertNoEditIsHidden(
  s: Ports<"workspace">,
  before: LayoutAtCommit,
  tree: LayoutAtCommit,
): Promise<void> {
  if (![...tree.layout.ignored].some((name) => before.layout.files.has(name))) return;
  const changed = await changedPaths(s.workspace.git, before.commit, tree.commit);
  const stacks = editedAndIgnored(before.layout, tree.layout, changed);
  if (stacks.length > 0)
    throw new UserError(
      `This change edits ${joined(stacks.map(quote))} and also has it ignored, so no plan would show the edit.`,
      push("leave one of the two to another pull request"),
    );
}

/** Where the configuration gives each destination its own states, a change into one may not open another's. */
export async function assertNoStateOfOtherBranch(s: LayoutPorts, found: Discovered, before: Layout): Promise<void> {
  const has = ({ stacks }: Layout, key: string) => stacks.some(({ lockKey }) => lockKey === key);
  const seenFrom = async (branch: string) =>
    (await baseTreeAt(s, s.defaultCommit, { ...found, baseRef: branch, headRef: branch })).layout;
  const others = s.rules.destination_branches.filter(({ branch }) => branch !== found.baseRef && !branch.includes("*"));
  const added = found.affected?.filter(({ key, presence }) => presence === "present" && !has(before, key)) ?? [];

  for (const { branch } of added.length > 0 ? others : []) {
    const [own, theirs] = [await seenFrom(found.baseRef), await seenFrom(branch)];
    const taken = added.find(({ key }) => has(theirs, key) && !has(own, key));
    if (taken)
      throw new UserError(
        `${quote(taken.name)} would open a state that is deployed from ${quote(branch)}, and not from ${quote(found.baseRef)}.`,
        push("give it a state of its own"),
      );
  }
}
