import { readFirstAt } from "../../adapters/git/trees.js";
import { pullOf, type Holder } from "../../domain/ledger/holder.js";
import type { Entry, Pull } from "../../domain/ledger/state.js";
import { countApprovals, countNamed, objections } from "../../domain/rules/approvals.js";
import { CODEOWNERS_PATHS, parseCodeowners, type OwnersOf } from "../../domain/rules/codeowners.js";
import { demandsOf, needsOwners, unmet, type Evidence } from "../../domain/rules/demands.js";
import type { Refusal } from "../../domain/rules/refusal.js";
import type { Review } from "../../domain/rules/requirements.js";
import type { Look } from "../looking/look.js";
import type { Services } from "../services.js";
import { peopleFor } from "./permissions.js";

/** Holds an entry's plan, and the approvals that it has, against the rules. */
export type Reviewer = (entry: Entry) => Review;

interface Approvals {
  /** The commit whose other checks count. */
  commit: string;
  logins: string[];
  of: (entry: Entry) => Pick<Evidence, "approvers" | "discounted">;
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
  { changedIn }: Look,
): Promise<(stack: string) => Map<string, string[]> | undefined> {
  const ownersOf = needsOwners(s.rules) ? await readCodeowners(s) : undefined;
  return (stack) => ownersOf && new Map(changedIn(stack).map((path) => [path, ownersOf(path)]));
}

/** By the reviews on a pull request. `look` may be that of what applies it after its merge. */
export async function pullReviewer(s: Services, look: Look, holder: Holder, pull: Pull): Promise<Reviewer> {
  const number = pullOf(holder) ?? 0;
  const reviews = await s.pulls.reviews(number);
  return reviewerFor(s, look, pull.stacks, {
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
  look: Look,
  { head, stacks, authors = [] }: Pick<Pull, "head" | "stacks" | "authors">,
): Promise<Reviewer> {
  return reviewerFor(s, look, stacks, {
    commit: head,
    logins: stacks.flatMap(({ shown }) => shown?.approvers ?? []),
    of: ({ shown }) => countNamed(shown?.approvers ?? [], authors),
    objections: [],
    awaited: () => Promise.resolve([]),
  });
}

async function reviewerFor(s: Services, look: Look, entries: Entry[], approvals: Approvals): Promise<Reviewer> {
  const owned = await ownersFor(s, look);
  const byKey = new Map([...look.stacks.values()].map(({ stack }) => [stack.lockKey, stack]));
  const demandsFor = ({ name, key, plan }: Entry) => {
    const stack = look.stacks.get(name)?.stack ?? byKey.get(key);
    return stack && demandsOf(s.rules, stack, plan?.counts, owned(stack.name));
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
