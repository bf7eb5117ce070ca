// What `actions/lock-acquire` gives the matrix jobs to do. It runs none of the pull request's code.
import { changeIdOf, holderFor, type Holder } from "../../domain/ledger/holder.js";
import { locksOf } from "../../domain/ledger/locks.js";
import { jobOf } from "../../domain/ledger/split-jobs.js";
import { isSettled, statusesOf } from "../../domain/ledger/stack-status.js";
import { explainVerdict } from "../../domain/render/verdict.js";
import type { Command } from "../../domain/rules/commands.js";
import { problemOf, verdictOf } from "../../domain/rules/gate.js";
import { jobEnvironmentOf } from "../../domain/rules/job-scope.js";
import { matrixOf, rowFor, type Row } from "../../domain/rules/matrix.js";
import { refused, refusedFor, type Done, type Outcome } from "../../domain/rules/outcome.js";
import type { Request, Split } from "../../domain/rules/request.js";
import { select } from "../../domain/rules/selection.js";
import { plural } from "../../domain/text/markdown.js";
import { sentence } from "../../domain/text/prose.js";
import { deliver } from "../changes/branch/apply-merges.js";
import { nextRange, resolveBranch, type Push } from "../changes/branch/resolve.js";
import { judgeGroup, resolveGroup } from "../changes/merge-group/merge-group.js";
import { whatToApply } from "../changes/pull-request/apply.js";
import { lockingFor, whatToPlan } from "../changes/pull-request/plan.js";
import { requirements, takeLocks } from "../pipeline/apply-layers.js";
import { namedIn } from "../pipeline/approve.js";
import { awaiting } from "../pipeline/plan.js";
import { observe, type PullWork, type ResolvedChange } from "../pipeline/resolved.js";
import type { Services } from "../ports.js";
import { layoutAt, scopeOf } from "../stacks/discover.js";
import { reconcile } from "../sync/reconcile.js";

function handedOut(jobs: NonNullable<Done["jobs"]>): Done {
  const [plan, apply] = [jobs.plan?.length ?? 0, jobs.apply?.length ?? 0];
  return {
    result: "dispatched",
    summary: `${plan > 0 ? plural(plan, "plan job") : plural(apply, "apply job")} to follow.`,
    jobs,
  };
}

async function rowsFor(s: Services, change: ResolvedChange, names: string[], { maxJobs }: Split): Promise<Row[]> {
  const { states } = await s.books.current();
  const stacks = names.flatMap((name) => change.stacks.get(name)?.stack ?? []);
  return matrixOf(stacks, ({ lockKey }) => states[lockKey]?.planTime, maxJobs);
}

export async function handOutPlans(
  s: Services,
  request: PullWork,
  command: Command | undefined,
  split: Split,
): Promise<Outcome> {
  const order = await whatToPlan(s, request, command);
  if (!("change" in order)) return order;
  const { change, replan } = order;
  const locking = lockingFor(s, change);
  const observed = await observe(s, change, locking, { ...replan, elsewhere: true });
  if (observed.kind === "refused") return refused(observed.refusal);

  const view = await reconcile(s, change.holder);
  const due = awaiting(observed.ledger, change.holder, replan.ticket).map(({ name }) => name);
  const { head, base } = change.survey;
  if (due.length > 0)
    return {
      ...handedOut({ plan: await rowsFor(s, change, due, split), split: { ticket: replan.ticket, locking } }),
      pinned: { head, base },
    };

  const problem = view && problemOf(view);
  if (!view || problem)
    return problem ? { ...refusedFor(problem), shown: change.automatic } : refused({ kind: "closed" });
  const verdict = verdictOf(view);
  const result = verdict.kind === "settled" ? "no-changes" : verdict.kind === "waiting" ? "waiting" : "planned";
  return { result, summary: sentence(explainVerdict(verdict, view)) };
}

/** One layer. A job's credentials are not touched unless the requirements are met. */
export async function handOutApplies(s: Services, request: PullWork, command: Command, split: Split): Promise<Outcome> {
  const order = await whatToApply(s, request, command);
  if (!("change" in order)) return order;
  const { change, chosen } = order;
  const {
    holder,
    survey: { head, base },
  } = change;

  const decision = await requirements(s, order, chosen, new Set());
  const refusal = decision.kind === "refuse" ? undefined : await takeLocks(s, change);
  const goesAhead = decision.kind !== "refuse" && !refusal;
  const due = statusesOf(await s.books.current(), holder, s.now())
    .filter(({ entry, status }) => chosen.includes(entry.name) && !isSettled(status) && !("on" in status))
    .map(({ entry }) => entry.name);
  // Breaking glass is for one layer, which somebody has looked at.
  const stacks = goesAhead && !command.breakGlass ? chosen : [];
  if (goesAhead || (await s.books.current()).pulls[holder]?.order)
    await s.books.commit({ kind: "ordered", holder, head, stacks, wave: goesAhead ? due : [] }, request.actor);
  await reconcile(s, holder);
  if (decision.kind === "refuse") return refused(...decision.refusals);
  if (refusal) return refused(refusal);

  return { ...handedOut({ apply: await rowsFor(s, change, due, split) }), pinned: { head, base } };
}

export async function handOutGroup(
  s: Services,
  request: Extract<Request, { kind: "merge-group" }>,
  split: Split,
): Promise<Outcome> {
  const group = await resolveGroup(s, request);
  if (group.entries.length === 0) return judgeGroup(s, group, []);
  const plan = await rowsFor(
    s,
    group.change,
    group.entries.map(({ name }) => name),
    split,
  );
  return handedOut({ plan, split: { group: group.pinned } });
}

/** A train plans and applies all its stacks in one job, and so does a sandbox: each has an environment of its own. */
export const handOutWhole = (environment: "train" | "sandbox"): Done =>
  handedOut({ apply: [rowFor({ words: [] }, environment)] });

/** The next GitHub environment that has merges to apply. Undefined if none has. */
export async function handOutMerges(s: Services, branch: string, push?: Push): Promise<Outcome | undefined> {
  const tip = await s.workspace.tipOf(branch);
  if (tip === undefined) return undefined;
  const range = await nextRange(s, branch, push);
  const change = await resolveBranch(s, range);
  const known = (await s.books.current()).pulls[change.holder];
  const visited = known?.head === range.to && range.merges.length === 0 ? (known.visited ?? []) : [];

  const next = change.survey.stacks?.find((stack) => !visited.includes(jobOf(stack)));
  if (next)
    return handedOut({
      apply: [rowFor({ environment: jobOf(next) }, jobOf(next), change.stacks.get(next.name)?.stack.runner)],
    });
  if (range.from === range.to && range.merges.length === 0) return undefined;
  // With no stack to run, moving the branch on needs no job of its own.
  return deliver({ ...s, share: { environment: "" } }, branch, push);
}

/** A command that runs an engine for one holder's stacks, in the environment of the first that it concerns. */
export async function handOutCommand(s: Services, holder: Holder | undefined, command: Command): Promise<Outcome> {
  const ledger = await s.books.current();
  const changeId = holder === undefined ? undefined : changeIdOf(holder);
  if (changeId?.kind === "train" || changeId?.kind === "sandbox") return handOutWhole(changeId.kind);

  const entries =
    holder === undefined
      ? []
      : [holderFor("rollback", holder), holder].flatMap((each) => ledger.pulls[each]?.stacks ?? []);
  const own =
    command.name === "rollback" && holder
      ? locksOf(ledger, holder).flatMap(([, { dirty, stack }]) => (dirty ? stack : []))
      : entries.map(({ name }) => name);
  const branch = (holder && ledger.pulls[holder]?.baseRef) ?? s.defaultBranch;
  const viewpoint = {
    holder: holder ?? "",
    head: s.defaultCommit,
    headRef: branch,
    baseRef: branch,
    scope: scopeOf(s),
  };
  const { stacks } = await layoutAt(s, (await s.workspace.tipOf(branch)) ?? s.defaultCommit, viewpoint);

  const words = command.name === "unlock-state" ? command.selector.words.slice(0, 1) : command.selector.words;
  const byId = namedIn(command, entries).map(({ name }) => name);
  const chosen = () =>
    command.name === "apply" || words.length === 0 || words.every((word) => own.includes(word))
      ? words
      : select({ ...command.selector, words }, stacks);
  const [name] =
    changeId && "stack" in changeId
      ? [changeId.stack]
      : [
          ...byId,
          ...chosen().filter((word) => own.includes(word) || stacks.some((stack) => stack.name === word)),
          ...own,
        ];
  const stack = stacks.find((stack) => stack.name === name);
  const environment = stack ? jobEnvironmentOf(stack) : jobOf(entries.find((entry) => entry.name === name) ?? {});
  return handedOut({ apply: [rowFor({ environment }, environment, stack?.runner)] });
}
