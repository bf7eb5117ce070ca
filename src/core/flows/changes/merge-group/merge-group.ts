import type { PlanRecord, Pull, StackRecord } from "../../../domain/ledger/change.js";
import type { PlanResult } from "../../../domain/ledger/events.js";
import { holderOf, type Holder } from "../../../domain/ledger/holder.js";
import { mergesInto } from "../../../domain/ledger/merges.js";
import { codeStatusOf } from "../../../domain/ledger/stats.js";
import { onlyRoutine } from "../../../domain/plan/recurring/recurs.js";
import { describeDifference } from "../../../domain/render/differences.js";
import { gateName } from "../../../domain/rules/gate.js";
import type { Outcome } from "../../../domain/rules/outcome.js";
import type { Request, Split } from "../../../domain/rules/request.js";
import { matchReviewed } from "../../../domain/rules/reviewed.js";
import { some } from "../../../domain/text/markdown.js";
import { prose, quote } from "../../../domain/text/prose.js";
import { UserError } from "../../../domain/user-error.js";
import { reviewedPlans } from "../../pipeline/merge-review.js";
import { lookOf, type ResolvedChange } from "../../pipeline/resolved.js";
import { runPlans } from "../../pipeline/run-plans.js";
import type { Services } from "../../ports.js";
import { compareTrees, scopeOf, treeAt } from "../../stacks/discover.js";
import { resultAt } from "../../sync/publish.js";
import { recordClosedInto } from "../../sync/repair.js";

type GroupRequest = Extract<Request, { kind: "merge-group" }>;

export interface Group {
  change: ResolvedChange;
  entries: StackRecord[];
  /** Its pull requests, after those that are merged and not yet applied. */
  reviewed: [Holder, Pull][];
  pinned: NonNullable<Split["group"]>;
}

/** Sets the gate on a commit of GitHub's merge queue. Nothing is applied or recorded: the group can still be dropped. */
export async function verifyGroup(s: Services, request: GroupRequest): Promise<Outcome> {
  const group = await resolveGroup(s, request);
  return judgeGroup(s, group, await runPlans(s, group.change, group.entries, () => s.books.current()));
}

export async function resolveGroup(s: Services, { branch, head, split }: GroupRequest): Promise<Group> {
  const numbers = split?.group?.pulls ?? (await s.workspace.inGroup(branch, head));
  const base = split?.group?.base ?? (await s.workspace.tipOf(branch));
  if (!numbers || base === undefined || !(await s.workspace.fetchCommits(head, base))) {
    throw new UserError("This commit is no longer in the merge queue.", "Add the pull request to the queue again.");
  }
  // The pull request ahead may have merged before its own run has said so.
  if (!split?.group && s.rules.mode === "after-merge") await recordClosedInto(s, branch);
  const ledger = await s.books.current();
  const members = numbers
    .map(holderOf)
    .flatMap((holder): [Holder, Pull][] => (ledger.pulls[holder] ? [[holder, ledger.pulls[holder]]] : []));
  const unapplied = [...mergesInto(ledger, branch, "reached"), ...mergesInto(ledger, branch, "queued")];
  const reviewed = [...new Map([...unapplied, ...members])];

  const subject = { holder: `group:${head}`, head, base, baseRef: branch, headRef: branch, scope: scopeOf(s) };
  const surveyed = await compareTrees(s, subject, {
    before: await treeAt(s, base, subject),
    tree: await treeAt(s, head, subject),
  });
  const change = await lookOf(s, surveyed, { mode: "after-merge" });
  const decided = (key: string) => reviewed.flatMap(([, { stacks }]) => stacks.filter((entry) => entry.key === key));
  const entries = (surveyed.survey.stacks ?? [])
    .filter(({ key }) => !decided(key).some(({ fate }) => fate === "abandon"))
    .map((affected): StackRecord => ({
      ...affected,
      flags: s.rules.mode === "after-merge" ? decided(affected.key).flatMap(({ flags = [] }) => flags) : [],
    }));

  return { change, entries, reviewed, pinned: { base, pulls: numbers } };
}

export async function judgeGroup(
  s: Services,
  { change, entries, reviewed }: Group,
  results: PlanResult[],
): Promise<Outcome> {
  const { head, baseRef: branch } = change.survey;
  const plans = new Map(results.map(({ stack, plan }) => [stack, plan]));
  const faults: string[] = [];
  for (const entry of entries)
    faults.push(
      ...(await faultsOf(s, entry, plans.get(entry.name), reviewed)).map((fault) => `${quote(entry.name)}: ${fault}`),
    );

  const passed =
    s.rules.mode === "after-merge"
      ? "The group's plan is the union of the reviewed plans."
      : "The group's plan is empty.";
  const gate = { name: gateName(branch, s.defaultBranch), commit: head, url: s.runUrl(s.job.run) };
  await s.checks.setGate({
    ...gate,
    state: faults.length > 0 ? "failure" : "success",
    description: (faults[0] ?? passed).replaceAll("`", ""),
  });
  if (faults.length === 0)
    return { result: s.rules.mode === "after-merge" ? "planned" : "no-changes", summary: passed };
  const remedy = "Comment `planlock plan` on the pull request once those ahead of it have merged.";
  return {
    result: "refused",
    summary: [...faults.slice(0, 20), remedy].join(" "),
    page: some(
      [...faults, remedy].map((line) => `- ${prose(line)}`),
      500_000,
      "line",
      "\n",
    ),
  };
}

async function faultsOf(
  s: Services,
  entry: StackRecord,
  plan: PlanRecord | undefined,
  pulls: [Holder, Pull][],
): Promise<string[]> {
  const { report, failure } = (plan && (await resultAt(s, plan.report))) ?? {};
  if (!plan || failure || !report) return [failure?.cause ?? "It was not planned."];
  if (plan.denied) return ["A policy denies its plan."];
  if (s.rules.mode !== "after-merge") {
    const code = codeStatusOf(await s.books.current(), entry);
    const isSettled = plan.outcome === "empty" || onlyRoutine(report.summary, code);
    return isSettled ? [] : ["It has changes that have not been applied."];
  }
  if (!report.fingerprint) return ["Its plan cannot be compared without the encryption key."];

  const { touched = [] } = (await s.books.current()).locks[entry.key]?.dirty ?? {};
  const plans = await reviewedPlans(s, pulls, entry);
  const match = matchReviewed(report.fingerprint, plans, touched, false);
  // What repairs a merge that is outstanding was planned on top of it, and so accounts for it.
  const alone = matchReviewed(
    report.fingerprint,
    plans.filter(({ pull }) => !pull.delivery),
    [],
    false,
  );
  return match.kind === "same" || alone.kind === "same" ? [] : match.differences.map(describeDifference);
}
