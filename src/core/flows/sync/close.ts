import { changedPaths } from "../../adapters/git/trees.js";
import type { PullRequest } from "../../adapters/github/pulls.js";
import { isDestination } from "../../domain/config/branches.js";
import { inputsByKey, listAffected } from "../../domain/ledger/affected-stacks.js";
import { pullAt, pullModeOf } from "../../domain/ledger/change.js";
import { holderOf, sandboxHolder } from "../../domain/ledger/holder.js";
import type { AffectedStack } from "../../domain/ledger/stack-record.js";
import { UNKNOWN_INPUTS } from "../../domain/ledger/state.js";
import { affectedStacks } from "../../domain/stacks/affected.js";
import type { Layout } from "../../domain/stacks/stack.js";
import { UserError } from "../../domain/user-error.js";
import type { LayoutPorts, Ports } from "../ports.js";
import { layoutAt, scopeOf, type Refs } from "../stacks/layouts.js";
import { recordedAsMerged } from "../stacks/recorded-inputs.js";

/** Tells the ledger that a pull request is closed, and how its stacks now compare with the base. */
export async function closePull(s: LayoutPorts & Ports<"defaultBranch" | "now">, pull: PullRequest): Promise<void> {
  const holder = holderOf(pull.number);
  const { version, author, draft, head, headRef, baseRef, mergeCommit, mergedBy = author } = pull;
  const ledger = await s.ledger.current();
  const [known, sandbox] = [pullAt(ledger, holder), ledger.changes[sandboxHolder(pull.number)]];
  if (!known && !sandbox && !(mergeCommit && isDestination(s.rules, baseRef, s.defaultBranch))) return;

  const subject = { holder, head, headRef, baseRef, scope: known?.scope ?? scopeOf(s) };
  const tip = await s.workspace.fetchTip(baseRef);
  const fetched = mergeCommit !== undefined && (await s.workspace.fetchCommits(mergeCommit, head));
  const atMerge = fetched ? await readable(layoutAt(s, mergeCommit, subject)) : undefined;
  const atTip = tip === undefined ? undefined : await readable(layoutAt(s, tip, subject));

  // The merged head may be one that planlock never saw.
  const changed = fetched && known?.head !== head ? await readable(changedBy(s, mergeCommit, subject)) : undefined;
  const before = known?.stacks ?? [];
  const all = [...before, ...(changed ?? []).filter(({ name }) => !before.some((record) => record.name === name))];

  // Later merges are responsible for their own changes, so matching the merge commit is as good as matching the tip.
  const baseInputs = inputsByKey([atMerge, atTip].filter((layout) => layout !== undefined));
  const asMerged = known && atMerge && (await readable(recordedAsMerged(s, known, subject, atMerge)));
  const stacks = all.map((stack): AffectedStack => {
    const { name, key, dependsOn, upstream, presence, autoplan } = stack;
    const same = asMerged?.includes(stack) ? [stack.inputs] : [];
    const inputs = same[0] ?? (mergeCommit && presence === "present" ? mergedInputs(atMerge, stack) : stack.inputs);
    return {
      name,
      key,
      dependsOn,
      upstream,
      presence,
      autoplan,
      inputs,
      baseInputs: presence === "stranded" ? [] : [...baseInputs(key), ...same],
    };
  });
  await s.ledger.commit({
    kind: "closed",
    ...{ ...subject, version, author, draft, mode: pullModeOf(s.rules.mode), affected: stacks },
    merge: mergeCommit === undefined ? undefined : { commit: mergeCommit, by: mergedBy },
    base: tip ?? known?.base ?? head,
    merged: pull.state === "merged",
    closedAt: pull.closedAt ?? s.now(),
  });
}

const mergedInputs = (layout: Layout | undefined, { name, key }: AffectedStack): string =>
  layout?.stacks.find((stack) => stack.name === name && stack.lockKey === key)?.inputs ?? UNKNOWN_INPUTS;

/** A broken configuration on the base must not keep clean locks from being released. A dirty stack that it hides stays dirty. */
const readable = <T>(work: Promise<T>): Promise<T | undefined> =>
  work.catch((error: unknown) => {
    if (error instanceof UserError) return undefined;
    throw error;
  });

async function changedBy(
  s: LayoutPorts,
  mergeCommit: string,
  subject: Refs & { head: string },
): Promise<AffectedStack[]> {
  const fork = await s.workspace.forkPoint(`${mergeCommit}^`, subject.head);
  const base = { commit: fork, layout: await layoutAt(s, fork, subject) };
  const tree = { commit: subject.head, layout: await layoutAt(s, subject.head, subject) };
  const { stacks } = affectedStacks(base.layout, tree.layout, await changedPaths(s.workspace.git, fork, subject.head));
  return listAffected(base, tree, stacks, []).affected;
}
