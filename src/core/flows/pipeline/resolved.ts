import type { PullRequest } from "../../adapters/github/pulls.js";
import type { Pull } from "../../domain/ledger/change.js";
import { planIdOf } from "../../domain/ledger/claims.js";
import type { Decision } from "../../domain/ledger/decide.js";
import type { Locking, Observed, PullFacts, Replan } from "../../domain/ledger/events.js";
import { holderOf, type Holder } from "../../domain/ledger/holder.js";
import { locksOf } from "../../domain/ledger/locks.js";
import { gateName } from "../../domain/rules/gate.js";
import { stacksInScope } from "../../domain/rules/job-scope.js";
import { refused, type Refused } from "../../domain/rules/outcome.js";
import type { Request } from "../../domain/rules/request.js";
import { select, type Selector } from "../../domain/rules/selection.js";
import { quote } from "../../domain/text/prose.js";
import { UserError } from "../../domain/user-error.js";
import type { Services } from "../ports.js";
import { factsOf, scopeOf, survey, type Discovered } from "../stacks/discover.js";
import { repairBlockers } from "../sync/repair.js";

export type PullWork = Extract<Request, { kind: "change" | "command" }> & { pull: number };

/** A holder's change as this run found it. */
export interface ResolvedChange extends Discovered {
  holder: Holder;
  facts: PullFacts;
  diff: Observed["diff"];
  automatic: boolean;
  merges?: Holder[];
}

export interface ResolvedPullRequest extends ResolvedChange {
  pull: PullRequest;
  request: PullWork;
}

/** The event only says where to look, since it may be old. */
export async function resolvePullRequest(s: Services, request: PullWork): Promise<ResolvedPullRequest | Refused> {
  const pull = await s.pulls.get(request.pull);
  const { head, headRef, baseRef } = pull;
  if (pull.fork) return refused({ kind: "fork" });
  if (pull.state !== "open") return refused({ kind: request.kind === "change" ? "superseded" : "closed" });
  if (request.pinned && request.pinned.head !== head)
    return refused({ kind: request.kind === "change" ? "superseded" : "moved" });

  const base = request.pinned?.base ?? (await s.workspace.tipOf(baseRef));
  if (!base || !(await s.workspace.fetchCommits(head, base))) {
    throw new UserError(
      `The head of #${pull.number} or its base ${quote(baseRef)} could not be fetched.`,
      "Comment `planlock plan` to try again.",
    );
  }
  const holder = holderOf(pull.number);
  const surveyed = await survey(s, { holder, head, headRef, base, baseRef, scope: scopeOf(s) });
  const [facts, diff] = [factsOf(s, pull, scopeOf(s)), await diffOf(s, request, pull, base)];
  // A train would wait for ever for the locks that this pull request has adopted, so it applies by itself.
  if (facts.mode === "train" && locksOf(await s.books.current(), holder).length > 0) facts.mode = undefined;
  return { ...surveyed, pull, holder, request, facts, diff, automatic: request.kind === "change" };
}

async function diffOf(s: Services, request: PullWork, pull: PullRequest, base: string): Promise<Observed["diff"]> {
  const known = (await s.books.current()).pulls[holderOf(pull.number)];
  const digest = await s.workspace.ownDiff(base, pull.head);
  if (known && (known.diff.digest === digest || (await mergesAlike(s, known, pull, base)))) {
    return { digest, by: known.diff.by, sameAs: known.diff.digest };
  }
  const broughtIt = request.kind === "change" && request.pushed === pull.head;
  const [by = request.actor] = broughtIt ? [] : await s.repository.pushersOf(pull.headRef, [pull.head]);
  return { digest, by };
}

/** A rebase over a nearby edit changes the digest of a diff that still comes to the same tree. */
async function mergesAlike({ workspace }: Services, known: Pull, pull: PullRequest, base: string): Promise<boolean> {
  if (known.baseRef !== pull.baseRef || !(await workspace.fetchCommits(known.head))) return false;
  const [before, now] = [await workspace.merge(base, known.head), await workspace.merge(base, pull.head)];
  return before.kind === "merged" && now.kind === "merged" && before.tree === now.tree;
}

/** Tells the ledger what the run found, after clearing away closed holders and dead claims on its stacks. */
export async function observe(
  s: Services,
  change: ResolvedChange,
  locking: Locking,
  replan?: Replan,
): Promise<Decision> {
  const { survey, facts, diff, automatic, merges } = change;
  const { head, baseRef } = survey;
  await repairBlockers(s, change.holder, change.survey.stacks?.map(({ key }) => key) ?? []);

  const earlier = (await s.books.current()).pulls[change.holder]?.baseRef ?? baseRef;
  if (earlier !== baseRef) {
    // Otherwise it would be green the moment the pull request is pointed back.
    const gate = { name: gateName(earlier, s.defaultBranch), commit: head, url: s.runUrl(s.job.run) };
    await s.checks.setGate({ ...gate, state: "pending", description: "The pull request now targets another branch." });
  }
  return s.books.commit({ kind: "observed", ...survey, ...facts, diff, automatic, merges, locking, replan });
}

/** The names of the affected stacks that a command chose. */
export async function choose(s: Services, change: ResolvedChange, selector: Selector): Promise<string[]> {
  if (change.survey.problem) return [];
  const entries = (await s.books.current()).pulls[change.holder]?.stacks ?? [];
  const plans = new Map(entries.map(({ name, plan }) => [name, plan && planIdOf(plan)]));
  return select(
    selector,
    [...change.stacks.values()].map(({ stack }) => ({ ...stack, planId: plans.get(stack.name) })),
  );
}

/** The names of the stacks that this job may work on. */
export const ownStacks = ({ share }: Services, { stacks, tree }: ResolvedChange): string[] =>
  stacksInScope(
    share,
    [...stacks.values()].map(({ stack }) => stack),
    tree?.layout.stacks ?? [],
  );

/** For a holder that is no pull request, and so has no author, diff or draft of its own. */
export async function lookOf(
  s: Services,
  surveyed: Discovered,
  facts: Partial<PullFacts> = {},
): Promise<ResolvedChange> {
  const { holder, baseRef, stacks = [] } = surveyed.survey;
  // Nobody is there to ask for a plan.
  for (const stack of stacks) stack.autoplan = true;
  const { sequence: version } = await s.books.current();
  const plain = { version, author: "", draft: false, headRef: baseRef, scope: scopeOf(s) };
  return { ...surveyed, holder, facts: { ...plain, ...facts }, diff: { digest: "", by: "" }, automatic: false };
}
