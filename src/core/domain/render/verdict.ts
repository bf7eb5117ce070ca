import type { Problem } from "../ledger/state.js";
import type { PullView, StackView } from "../ledger/view.js";
import { Counts } from "../plan/counts.js";
import type { Verdict } from "../rules/gate.js";
import { describeCounts, riskOf } from "./plan.js";
import { commandFor, joined, names, quote } from "./prose.js";
import { explainFreeze } from "./refusals.js";
import { explainCycle, explainStanding, explainWait } from "./standings.js";

/** What the pull request's state is, and who acts next. */
export function explainVerdict(verdict: Verdict, view: PullView): Problem {
  switch (verdict.kind) {
    case "closed":
      return explainClosed(view);
    case "problem":
      return verdict.problem;
    case "cycle":
      return explainCycle(verdict.holders);
    case "waiting":
      return explainWait(verdict.wait);
    case "stacks":
      return verdict.standing.kind === "ready" ? explainReady(view) : explainStanding(verdict.standing, verdict.stacks);
    case "settled":
      return explainSettled(view);
  }
}

function totalOf(stacks: StackView[]): string {
  const sum = (action: keyof Counts) =>
    stacks.reduce((total, { entry }) => total + (entry.plan?.counts?.[action] ?? 0), 0);
  const counts = Counts.parse(Object.fromEntries(Counts.keyof().options.map((action) => [action, sum(action)])));
  return riskOf(counts) > 0 ? describeCounts(counts) : "data sources to read";
}

function explainReady(view: PullView): Problem {
  const due = view.stacks.filter(({ standing }) => standing.kind === "ready" || standing.kind === "upstream");
  const cause = `Plan: ${totalOf(due)}.`;
  if (view.freeze) {
    const freeze = explainFreeze(view.freeze);
    return { cause: `Frozen. ${cause}`, remedy: `${freeze.cause} ${freeze.remedy}` };
  }
  const excluded = joined([...new Set([view.author, view.diff.by])].map(quote));
  const rivals = [...new Set(due.flatMap(({ rival }) => rival?.holder ?? []))];
  const queues = rivals.length > 0 ? ` That queues behind ${joined(rivals)}, which has the lock.` : "";
  return {
    cause,
    remedy: `A writer other than ${excluded} approves this plan, then any writer comments \`planlock apply\`.${queues}`,
  };
}

function explainSettled({ stacks, held, history }: PullView): Problem {
  const remedy = held.length > 0 ? "Merge, which releases the lock." : "Merge when ready.";
  const applied = stacks.filter(({ standing }) => standing.kind === "applied");
  if (applied.length > 0) return { cause: `Applied: ${names(applied.map(({ entry }) => entry.name))}.`, remedy };
  if (stacks.length === 0) return { cause: "No stack is affected.", remedy };
  return { cause: history.length > 0 ? "No changes are left to apply." : "No changes.", remedy };
}

function explainClosed({ state, held, left }: PullView): Problem {
  const ended = state === "merged" ? "Merged" : "Closed";
  if (held.length > 0) {
    return {
      cause: `${ended}, but the base branch does not match what was applied to ${names(held)}, so the lock stays.`,
      remedy: `${state === "closed" ? "Reopen this pull request, or open" : "Open"} one that repairs it and comment ${commandFor("adopt", held)} there.`,
    };
  }
  if (left?.outstanding.length) {
    return {
      cause: `Merged without applying ${names(left.outstanding)}.`,
      remedy: "Apply it from a new pull request. An issue keeps track.",
    };
  }
  return { cause: `${ended}. It holds no lock.`, remedy: "" };
}
