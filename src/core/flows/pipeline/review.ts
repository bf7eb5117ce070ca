import { readFirstAt } from "../../adapters/git/trees.js";
import type { Pull, StackRecord } from "../../domain/ledger/change.js";
import { pullOf, type Holder } from "../../domain/ledger/holder.js";
import type { Review } from "../../domain/rules/apply-decision.js";
import { countApprovals, countNamed, objections } from "../../domain/rules/approvals.js";
import { CODEOWNERS_PATHS, parseCodeowners, type OwnersOf } from "../../domain/rules/codeowners.js";
import type { Refusal } from "../../domain/rules/refusal.js";
import { needsOwners, requirementsOf, unmet, type Evidence } from "../../domain/rules/requirements.js";
import { peopleFor } from "../access/permissions.js";
import type { Services } from "../ports.js";
import type { ResolvedChange } from "./resolved.js";

/** Holds an entry's plan, and the approvals that it has, against the rules. */
export type Reviewer = (entry: StackRecord) => Review;

interface Approvals {
  /** The commit whose other checks count. */
  commit: string;
  logins: string[];
  of: (entry: StackRecord) => Pick<Evidence, "approvers" | "discounted">;
  objections: Refusal[];
  awaited: () => Promise<string[]>;
}

export async function readCodeowners({ workspace, defaultCommit }: Services): Promise<OwnersOf | undefined> {
  const file = await readFirstAt(workspace.git, defaultCommit, CODEOWNERS_PATHS);
  return file && parseCodeowners(new TextDecoder().decode(file.bytes));
}

/** For each stack, the owners of the changed files that it reads. */
export async function ownersFor(
  s: Services,
  { changedIn }: ResolvedChange,
): Promise<(stack: string) => Map<string, string[]> | undefined> {
  const ownersOf = needsOwners(s.rules) ? await readCodeowners(s) : undefined;
  return (stack) => ownersOf && new Map(changedIn(stack).map((path) => [path, ownersOf(path)]));
}

/** By the reviews on a pull request. `look` may be that of what applies it after its merge. */
export async function pullReviewer(s: Services, change: ResolvedChange, holder: Holder, pull: Pull): Promise<Reviewer> {
  const number = pullOf(holder) ?? 0;
  const reviews = await s.pulls.reviews(number);
  return reviewerFor(s, change, pull.stacks, {
    commit: pull.head,
    logins: reviews.latest.map(({ login }) => login),
    of: ({ plan, shown }) => countApprovals(reviews, pull, plan?.outcome === "empty" ? 0 : shown?.since),
    objections: objections(reviews),
    awaited: async () => (await s.pulls.get(number)).awaited,
  });
}

/** By the comments that have named a plan's id. */
export function namedReviewer(
  s: Services,
  change: ResolvedChange,
  { head, stacks, authors = [] }: Pick<Pull, "head" | "stacks" | "authors">,
): Promise<Reviewer> {
  return reviewerFor(s, change, stacks, {
    commit: head,
    logins: stacks.flatMap(({ shown }) => shown?.approvers ?? []),
    of: ({ shown }) => countNamed(shown?.approvers ?? [], authors),
    objections: [],
    awaited: () => Promise.resolve([]),
  });
}

async function reviewerFor(
  s: Services,
  change: ResolvedChange,
  entries: StackRecord[],
  approvals: Approvals,
): Promise<Reviewer> {
  const owned = await ownersFor(s, change);
  const byKey = new Map([...change.stacks.values()].map(({ stack }) => [stack.lockKey, stack]));
  const demandsFor = ({ name, key, plan }: StackRecord) => {
    const stack = change.stacks.get(name)?.stack ?? byKey.get(key);
    return stack && requirementsOf(s.rules, stack, plan?.counts, owned(stack.name));
  };
  const all = entries.flatMap((entry) => demandsFor(entry) ?? []);
  const named = all.flatMap(({ quorums }) => quorums.flatMap(({ from }) => from));
  const { commit } = approvals;
  const evidence = {
    people: await peopleFor(s, named, approvals.logins),
    checks: all.some(({ checks }) => checks.length > 0)
      ? await s.checks.others(commit, await s.runs.irrelevantTo(commit))
      : [],
    awaited: all.some(({ completedReviews }) => completedReviews) ? await approvals.awaited() : [],
  };

  return (entry) => {
    const [demands, given] = [demandsFor(entry), approvals.of(entry)];
    if (!demands) return { approvers: [], refusals: [{ kind: "moved" }] };
    const against = approvals.objections.filter(
      ({ kind }) => kind === "changes-requested" || demands.quorums.length > 0 || s.rules.mode === "train",
    );
    return {
      approvers: given.approvers,
      refusals: [...against, ...unmet(entry.name, demands, { ...evidence, ...given })],
    };
  };
}
