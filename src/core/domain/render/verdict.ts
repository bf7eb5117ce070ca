import { planIdOf } from "../ledger/stack-record.js";
import { waitsForOthers } from "../ledger/stack-status.js";
import type { ChangeView, PullView, StackView } from "../ledger/view.js";
import { Counts } from "../plan/counts.js";
import type { Problem } from "../problem.js";
import type { Verdict } from "../rules/gate.js";
import { commandFor, joined, names, quote, sentence } from "../text/prose.js";
import { nameOf } from "./holder-name.js";
import { describeCounts, riskOf } from "./plan.js";
import { explainCycle, explainFreeze, explainStatus, explainWait } from "./stack-status.js";

/** A change's state, and who acts next. */
export function explainVerdict(verdict: Verdict, view: ChangeView): Problem {
  switch (verdict.kind) {
    case "closed":
      return view.kind === "pull-request" ? explainClosed(view) : { cause: "Nothing is left to apply." };
    case "problem":
      return verdict.problem;
    case "cycle":
      return explainCycle(verdict.holders);
    case "waiting":
      return explainWait(verdict.wait);
    case "stacks":
      return verdict.status.kind === "ready" ? explainReady(view) : explainStatus(verdict.status, verdict.stacks);
    case "on-merge":
    case "train":
      return view.kind === "pull-request" ? explainAppliedLater(view) : explainStatus({ kind: "on-merge" }, []);
    case "settled":
      return explainSettled(view);
  }
}

function totalOf(stacks: StackView[]): string {
  const sum = (action: keyof Counts) =>
    stacks.reduce((total, { record }) => total + (record.plan?.counts?.[action] ?? 0), 0);
  const counts = Counts.parse(Object.fromEntries(Counts.keyof().options.map((action) => [action, sum(action)])));
  return riskOf(counts) > 0 ? describeCounts(counts) : "no object changes";
}

function explainReady(view: ChangeView): Problem {
  const due = view.stacks.filter(({ status }) => status.kind === "ready" || waitsForOthers(status));
  const cause = `Plan: ${totalOf(due)}.`;
  if (view.freeze) {
    return { cause: `Frozen. ${cause}`, remedy: sentence(explainFreeze(view.freeze)) };
  }
  if (view.kind !== "pull-request") return { cause, remedy: howToApproveById(view) };
  const rivals = [...new Set(due.flatMap(({ rival }) => rival?.holder ?? []))];
  const queues = rivals.length > 0 ? ` That queues behind ${joined(rivals.map(nameOf))}, which has the lock.` : "";
  return { cause, remedy: `${whoApproves(view, due, "any writer comments `planlock apply`")}${queues}` };
}

function explainOnMerge(view: PullView): Problem {
  const due = view.stacks.filter(({ status }) => status.kind === "on-merge");
  const changes = due.some(({ record }) => record.plan?.outcome === "changes");
  const then =
    view.mode === "train" ? "any writer comments `planlock queue`" : "the merge applies it, if a new plan is the same";
  return {
    cause: changes ? `Plan: ${totalOf(due)}.` : "No changes when last planned.",
    remedy: whoApproves(view, due, then),
  };
}

/** Explains the state of a pull request that its merge or a train applies. */
function explainAppliedLater(view: PullView): Problem {
  switch (view.trainEntry?.state) {
    case undefined:
      return explainOnMerge(view);
    case "waiting":
      return {
        cause: `Number ${view.position ?? 1} in line for the train.`,
        remedy: "Nothing to do: the train applies it, then merges it. A push takes it out of line.",
      };
    case "held":
      return {
        cause: "Held back from the train.",
        remedy: "It is planned again after the train, and rejoins if its plan is still the approved one.",
      };
    case "applied":
      return {
        cause: "Applied by the train.",
        remedy: "The train merges it. If an issue says that it could not, merge by hand.",
      };
  }
}

function whoApproves({ author, diff }: PullView, due: StackView[], then: string): string {
  const excluded = joined([...new Set([author, diff.by])].map(quote));
  const plans = due.flatMap(({ record: { plan } }) => (plan?.outcome === "changes" ? plan : []));
  if (plans.every(({ needs }) => !needs)) return `A writer other than ${excluded} approves this plan, then ${then}.`;
  const needs = [...new Set(plans.flatMap(({ needs = ["an approval"] }) => needs))];
  // An approval that meets any other quorum also meets "an approval".
  if (needs.length > 1 && needs.includes("an approval")) needs.splice(needs.indexOf("an approval"), 1);
  if (needs.length === 0) return `It needs no approval: ${then}.`;
  return `It needs ${joined(needs.slice(0, 6))}, not counting ${excluded}. Then ${then}.`;
}

function howToApproveById({ stacks, authors = [] }: Exclude<ChangeView, PullView>): string {
  const ids = stacks.flatMap(({ record: { plan }, status }) => (plan && status.kind === "ready" ? planIdOf(plan) : []));
  const who = authors.length > 0 ? `A writer other than ${names(authors)}` : "A writer";
  return `${who} reads the plan and comments ${commandFor("apply", ids)}, which approves and applies exactly that.`;
}

function explainSettled({ stacks, held, history }: ChangeView): Problem {
  const remedy = held.length > 0 ? "Merge, which releases the lock." : "Merge when ready.";
  const applied = stacks.filter(({ status }) => status.kind === "applied");
  if (applied.length > 0) return { cause: `Applied: ${names(applied.map(({ record }) => record.name))}.`, remedy };
  if (stacks.length === 0) return { cause: "No stack is affected.", remedy };
  return { cause: history.length > 0 ? "No changes are left to apply." : "No changes.", remedy };
}

const MERGE_STAGES = {
  waiting: { cause: "Merged. Its apply is queued." },
  taken: {
    cause: "Merged, and not yet applied.",
    remedy: "If its apply cannot finish, an issue with the `planlock` label says what it needs.",
  },
};

function explainClosed({ state, held, leftovers: left, merge, stacks }: PullView): Problem {
  if (merge && merge.stage !== "done") return MERGE_STAGES[merge.stage];
  const undone = stacks.flatMap(({ record, status }) => (status.kind === "rolled-back" ? record.name : []));
  if (merge && undone.length > 0) return { cause: `Merged, and rolled back: ${names(undone)}.` };
  const applied = stacks.flatMap(({ record, status }) => (status.kind === "applied" ? record.name : []));
  if (merge && applied.length > 0) return { cause: `Merged, and applied: ${names(applied)}.` };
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
  return { cause: `${ended}. It holds no lock.` };
}
