import type { PullRequest } from "../../adapters/github/pulls.js";
import { inputsByKey } from "../../domain/ledger/affected-stacks.js";
import { pullAt, pullModeOf } from "../../domain/ledger/change.js";
import { holderOf, sandboxHolder } from "../../domain/ledger/holder.js";
import type { AffectedStack } from "../../domain/ledger/stack-record.js";
import { UNKNOWN_INPUTS } from "../../domain/ledger/state.js";
import { authorOf } from "../../domain/rules/reverts.js";
import type { Layout } from "../../domain/stacks/stack.js";
import { UserError } from "../../domain/user-error.js";
import type { LayoutPorts, Ports } from "../ports.js";
import { deploysFrom } from "../stacks/deployed.js";
import { layoutAt, scopeOf, type Refs } from "../stacks/layouts.js";
import { recordedAsMerged } from "../stacks/recorded-inputs.js";
import { baseBefore, stacksChanged, stacksOfLostMerge } from "./merged-stacks.js";

/** Tells the ledger that a pull request is closed, and how its stacks now compare with the base. `isPassedOver` says that no apply will follow the merge, whatever the mode. */
export async function closePull(
  s: LayoutPorts & Ports<"defaultBranch" | "now">,
  pull: PullRequest,
  { isPassedOver = false } = {},
): Promise<void> {
  const holder = holderOf(pull.number);
  const author = authorOf(pull);
  const { draft, head, headRef, baseRef, mergeCommit, mergedBy = author } = pull;
  const ledger = await s.ledger.current();
  const [known, sandbox] = [pullAt(ledger, holder), ledger.changes[sandboxHolder(pull.number)]];
  const deploys = deploysFrom(s, ledger, baseRef);
  if (!known && !sandbox && !deploys) return;

  const subject = { holder, head, headRef, baseRef, scope: known?.scope ?? scopeOf(s) };
  const tip = await s.workspace.fetchTip(baseRef);
  const fetched = mergeCommit !== undefined && (await s.workspace.fetchCommits(mergeCommit, head));
  const atMerge = fetched ? await readable(layoutAt(s, mergeCommit, subject)) : undefined;
  const atTip = tip === undefined ? undefined : await readable(layoutAt(s, tip, subject));

  // The merge may be of a head, or onto a base, that planlock never saw.
  const seen = known?.head === head && known.baseRef === baseRef && !known.problem ? known.base : undefined;
  const isNews = pull.state === "merged" && deploys && known?.state !== "merged";
  const mergedOnto = isNews && fetched ? await baseBefore(s, mergeCommit, head, seen) : undefined;
  let changed: AffectedStack[] | undefined;
  if (fetched && mergedOnto !== undefined && mergedOnto !== seen)
    changed = await readable(stacksChanged(s, mergedOnto, mergeCommit, subject));
  else if (isNews && !fetched && seen === undefined && tip !== undefined)
    changed = await readable(stacksOfLostMerge(s, tip, head, subject));
  // A merge into a branch that is not deployed leaves nothing to apply, unless it was planned for that branch.
  const isOwed = deploys || known?.baseRef === baseRef;
  const before = (known?.stacks ?? []).filter(({ key }) => isOwed || ledger.locks[key]?.holder === holder);
  const all = [...before, ...(changed ?? []).filter(({ name }) => !before.some((record) => record.name === name))];

  // Later merges are responsible for their own changes, so matching the merge commit is as good as matching the tip.
  const baseInputs = inputsByKey([atMerge, atTip].filter((layout) => layout !== undefined));
  const asMerged = known && atMerge && (await readable(recordedAsMerged(s, known, subject, atMerge)));
  const stacks: AffectedStack[] = [];
  for (const stack of all) {
    const { name, key, dependsOn, upstream, presence, autoplan } = stack;
    const same = asMerged?.includes(stack) ? [stack.inputs] : [];
    const inputs = same[0] ?? (mergeCommit && presence === "present" ? mergedInputs(atMerge, stack) : stack.inputs);
    const lock = ledger.locks[key];
    const appliedFor = lock?.holder === holder ? (lock.dirty?.baseRef ?? known?.baseRef ?? baseRef) : baseRef;
    const elsewhere = appliedFor === baseRef ? undefined : await inputsOnBranch(s, appliedFor, key, subject);
    const onBase = presence === "stranded" ? [] : [...baseInputs(key), ...same];
    stacks.push({ name, key, dependsOn, upstream, presence, autoplan, inputs, baseInputs: elsewhere ?? onBase });
  }
  // A gate that passed on the promise of an apply after the merge gets that apply, even if the mode has changed since.
  const mode = known?.mode === "after-merge" ? known.mode : pullModeOf(s.rules.mode);
  const closedAt = pull.closedAt ?? s.now();
  await s.ledger.commit({
    kind: "closed",
    ...{ ...subject, author, draft, mode: deploys && !isPassedOver ? mode : undefined, affected: stacks },
    // A run that has merged the pull request itself knows only the version from before the merge.
    version: Math.max(pull.version, closedAt),
    merge: mergeCommit === undefined ? undefined : { commit: mergeCommit, by: mergedBy },
    base: tip ?? known?.base ?? head,
    merged: pull.state === "merged",
    ...{ mergedOnto, closedAt, mergedHere: mergeCommit !== undefined && pull.mergedBy === undefined },
  });
}

/** A state's inputs digests on the branch that it was applied for. Undefined if that branch is gone, or renamed. */
async function inputsOnBranch(s: LayoutPorts, branch: string, key: string, refs: Refs): Promise<string[] | undefined> {
  const tip = await s.workspace.tipOf(branch);
  if (tip === undefined) return undefined;
  const layout = await readable(layoutAt(s, tip, { ...refs, baseRef: branch }));
  return layout ? inputsByKey([layout])(key) : [];
}

const mergedInputs = (layout: Layout | undefined, { name, key }: AffectedStack): string =>
  layout?.stacks.find((stack) => stack.name === name && stack.lockKey === key)?.inputs ?? UNKNOWN_INPUTS;

/** A broken configuration on the base must not keep clean locks from being released. A dirty stack that it hides stays dirty. */
const readable = <T>(work: Promise<T>): Promise<T | undefined> =>
  work.catch((error: unknown) => {
    if (error instanceof UserError) return undefined;
    throw error;
  });
