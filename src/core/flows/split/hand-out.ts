// What `actions/lock-acquire` gives the matrix jobs to do. It runs none of the pull request's code.
import { holderFor, partyOf, type Holder } from "../../domain/ledger/holder.js";
import { locksOf } from "../../domain/ledger/locks.js";
import { isSettled, judge } from "../../domain/ledger/standing.js";
import { jobOf } from "../../domain/ledger/waves.js";
import { plural } from "../../domain/render/markdown.js";
import { sentence } from "../../domain/render/prose.js";
import { explainVerdict } from "../../domain/render/verdict.js";
import type { Command } from "../../domain/rules/commands.js";
import { problemOf, verdictOf } from "../../domain/rules/gate.js";
import { matrixOf, rowFor, type Row } from "../../domain/rules/matrix.js";
import { refused, refusedFor, type Done, type Outcome } from "../../domain/rules/outcome.js";
import type { Request, Split } from "../../domain/rules/request.js";
import { select } from "../../domain/rules/selection.js";
import { jobEnvironmentOf } from "../../domain/rules/share.js";
import { whatToApply } from "../apply/apply.js";
import { requirements, takeLocks } from "../apply/apply-layers.js";
import { reconcile } from "../ledger/reconcile.js";
import { observe, type Look, type PullWork } from "../looking/look.js";
import { layoutAt, scopeOf } from "../looking/survey.js";
import { deliver } from "../merges/deliver.js";
import { lookAtBranch, nextStride, type Push } from "../merges/look-at-branch.js";
import { judgeGroup, lookAtGroup } from "../merges/merge-group.js";
import { lockingFor, whatToPlan } from "../plan/plan.js";
import { awaiting } from "../plan/planning.js";
import { namedIn } from "../review/approve.js";
import type { Services } from "../services.js";

function handedOut(jobs: NonNullable<Done["jobs"]>): Done {
  const [plan, apply] = [jobs.plan?.length ?? 0, jobs.apply?.length ?? 0];
  return {
    result: "dispatched",
    summary: `${plan > 0 ? plural(plan, "plan job") : plural(apply, "apply job")} to follow.`,
    jobs,
  };
}

async function rowsFor(s: Services, look: Look, names: string[], { maxJobs }: Split): Promise<Row[]> {
  const { states } = await s.books.current();
  const stacks = names.flatMap((name) => look.stacks.get(name)?.stack ?? []);
  return matrixOf(stacks, ({ lockKey }) => states[lockKey]?.planTime, maxJobs);
}

export async function handOutPlans(
  s: Services,
  request: PullWork,
  command: Command | undefined,
  split: Split,
): Promise<Outcome> {
  const order = await whatToPlan(s, request, command);
  if (!("look" in order)) return order;
  const { look, replan } = order;
  const locking = lockingFor(s, look);
  const observed = await observe(s, look, locking, { ...replan, elsewhere: true });
  if (observed.kind === "refused") return refused(observed.refusal);

  const view = await reconcile(s, look.holder);
  const due = awaiting(observed.ledger, look.holder, replan.ticket).map(({ name }) => name);
  const { head, base } = look.survey;
  if (due.length > 0)
    return {
      ...handedOut({ plan: await rowsFor(s, look, due, split), split: { ticket: replan.ticket, locking } }),
      pinned: { head, base },
    };

  const problem = view && problemOf(view);
  if (!view || problem)
    return problem ? { ...refusedFor(problem), shown: look.automatic } : refused({ kind: "closed" });
  const verdict = verdictOf(view);
  const result = verdict.kind === "settled" ? "no-changes" : verdict.kind === "waiting" ? "waiting" : "planned";
  return { result, summary: sentence(explainVerdict(verdict, view)) };
}

/** One layer. A job's credentials are not touched unless the requirements are met. */
export async function handOutApplies(s: Services, request: PullWork, command: Command, split: Split): Promise<Outcome> {
  const order = await whatToApply(s, request, command);
  if (!("look" in order)) return order;
  const { look, chosen } = order;
  const {
    holder,
    survey: { head, base },
  } = look;

  const decision = await requirements(s, order, chosen, new Set());
  const refusal = decision.kind === "refuse" ? undefined : await takeLocks(s, look);
  const goesAhead = decision.kind !== "refuse" && !refusal;
  const due = judge(await s.books.current(), holder, s.now())
    .filter(({ entry, standing }) => chosen.includes(entry.name) && !isSettled(standing) && !("on" in standing))
    .map(({ entry }) => entry.name);
  // Breaking glass is for one layer, which somebody has looked at.
  const stacks = goesAhead && !command.breakGlass ? chosen : [];
  if (goesAhead || (await s.books.current()).pulls[holder]?.order)
    await s.books.commit({ kind: "ordered", holder, head, stacks, wave: goesAhead ? due : [] }, request.actor);
  await reconcile(s, holder);
  if (decision.kind === "refuse") return refused(...decision.refusals);
  if (refusal) return refused(refusal);

  return { ...handedOut({ apply: await rowsFor(s, look, due, split) }), pinned: { head, base } };
}

export async function handOutGroup(
  s: Services,
  request: Extract<Request, { kind: "merge-group" }>,
  split: Split,
): Promise<Outcome> {
  const group = await lookAtGroup(s, request);
  if (group.entries.length === 0) return judgeGroup(s, group, []);
  const plan = await rowsFor(
    s,
    group.look,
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
  const stride = await nextStride(s, branch, push);
  const look = await lookAtBranch(s, stride);
  const known = (await s.books.current()).pulls[look.holder];
  const visited = known?.head === stride.to && stride.merges.length === 0 ? (known.visited ?? []) : [];

  const next = look.survey.stacks?.find((stack) => !visited.includes(jobOf(stack)));
  if (next)
    return handedOut({
      apply: [rowFor({ environment: jobOf(next) }, jobOf(next), look.stacks.get(next.name)?.stack.runner)],
    });
  if (stride.from === stride.to && stride.merges.length === 0) return undefined;
  // With no stack to run, moving the branch on needs no job of its own.
  return deliver({ ...s, share: { environment: "" } }, branch, push);
}

/** A command that runs an engine for one holder's stacks, in the environment of the first that it concerns. */
export async function handOutCommand(s: Services, holder: Holder | undefined, command: Command): Promise<Outcome> {
  const ledger = await s.books.current();
  const party = holder === undefined ? undefined : partyOf(holder);
  if (party?.kind === "train" || party?.kind === "sandbox") return handOutWhole(party.kind);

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
    party && "stack" in party
      ? [party.stack]
      : [
          ...byId,
          ...chosen().filter((word) => own.includes(word) || stacks.some((stack) => stack.name === word)),
          ...own,
        ];
  const stack = stacks.find((stack) => stack.name === name);
  const environment = stack ? jobEnvironmentOf(stack) : jobOf(entries.find((entry) => entry.name === name) ?? {});
  return handedOut({ apply: [rowFor({ environment }, environment, stack?.runner)] });
}
