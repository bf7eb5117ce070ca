// A commit of GitHub's merge queue gets its gate here. Nothing is applied or locked: the group can still be dropped.
import { comment } from "../../../domain/advice.js";
import { mergesInto } from "../../../domain/ledger/branches.js";
import { pullAt, type PullRequestChange } from "../../../domain/ledger/change.js";
import { holderOf, type Holder } from "../../../domain/ledger/holder.js";
import type { StackRecord } from "../../../domain/ledger/stack-record.js";
import { appliesOf } from "../../../domain/ledger/stack-status.js";
import { standingOf } from "../../../domain/ledger/state-keys.js";
import { codeStatusOf } from "../../../domain/ledger/stats.js";
import { combined } from "../../../domain/plan/options.js";
import { describeMismatch } from "../../../domain/render/mismatch.js";
import { GROUP_OUTDATED } from "../../../domain/rules/gate.js";
import { groupMismatches, lacksForecast } from "../../../domain/rules/joint-plan.js";
import type { Outcome } from "../../../domain/rules/outcome.js";
import type { GroupRequest, Split } from "../../../domain/rules/request.js";
import { renderAdvice } from "../../../domain/text/advice.js";
import { some } from "../../../domain/text/markdown.js";
import { prose } from "../../../domain/text/prose.js";
import { UserError } from "../../../domain/user-error.js";
import { withOpenings } from "../../pipeline/findings.js";
import { resolveUnattended, type ResolvedChange } from "../../pipeline/resolved.js";
import { runPlans, type Plans } from "../../pipeline/run-plans.js";
import { sourcePlans } from "../../pipeline/source-evidence.js";
import type { EnginePorts, LayoutPorts, Ports } from "../../ports.js";
import { compareTrees } from "../../stacks/discover.js";
import { baseTreeAt, refsOf, treeAt } from "../../stacks/layouts.js";
import { assertStacksRemain } from "../../stacks/lost-stacks.js";
import { recordClosedInto } from "../../sync/repair.js";
import { resultAt } from "../../sync/reports.js";
import { setGroupGate } from "./gate.js";

export interface Group {
  change: ResolvedChange<"merge-group">;
  records: StackRecord[];
  /** The pull requests that are merged and not yet applied, and then the group's own. */
  pulls: [Holder, PullRequestChange][];
  /** The facts that later jobs need to resolve the same group. */
  pinned: NonNullable<Split["group"]>;
}

export async function verifyGroup(
  s: EnginePorts &
    LayoutPorts &
    Ports<
      | "checks"
      | "defaultBranch"
      | "issues"
      | "jobScope"
      | "links"
      | "notes"
      | "now"
      | "pulls"
      | "results"
      | "runs"
      | "token"
    >,
  request: GroupRequest,
): Promise<Outcome> {
  const group = await resolveGroup(s, request);
  return reportGroup(s, group, await runPlans(s, group.change, group.records));
}

export async function resolveGroup(
  s: LayoutPorts & Ports<"defaultBranch" | "env" | "log" | "notes" | "now" | "pulls" | "runs">,
  { branch, head, split }: GroupRequest,
): Promise<Group> {
  const numbers = split?.group?.pulls ?? (await s.workspace.inGroup(branch, head));
  const base = split?.group?.base ?? (await s.workspace.tipOf(branch));
  if (!numbers || base === undefined || !(await s.workspace.fetchCommits(head, base))) {
    throw new UserError("This commit is no longer in the merge queue.", "Add the pull request to the queue again.");
  }
  const appliesOnMerge = s.rules.mode === "after-merge";
  // The pull request ahead may have merged before its own run has recorded the merge.
  if (!split?.group && appliesOnMerge) await recordClosedInto(s, branch);
  const ledger = await s.ledger.current();
  const members = numbers.map(holderOf).flatMap((holder): Group["pulls"] => {
    const pull = pullAt(ledger, holder);
    return pull ? [[holder, pull]] : [];
  });
  const pulls = [
    ...new Map([...mergesInto(ledger, branch, "taken"), ...mergesInto(ledger, branch, "waiting"), ...members]),
  ];

  const subject = { ...refsOf(s, branch), holder: `group:${head}`, head, base };
  const [before, tree] = [await baseTreeAt(s, base, subject), await treeAt(s, head, subject)];
  const found = await compareTrees(s, subject, { before, tree });
  for (const [holder, pull] of found.unread?.length ? members : []) {
    if (await s.workspace.fetchCommits(pull.head))
      await assertStacksRemain(s, { ...subject, head: pull.head }, tree.layout, found.unread ?? [], holder);
  }
  const change = await resolveUnattended(s, found, { kind: "merge-group" });

  const decided = (key: string) => pulls.flatMap(([, { stacks }]) => stacks.filter((record) => record.key === key));
  // A hotfix may leave a stack unapplied, unless another of these pull requests changes it too.
  const isSkipped = (key: string) =>
    decided(key).length > 0 &&
    pulls.every(([, { stacks, hotfix }]) =>
      stacks.every((record) => record.key !== key || hotfix?.skipped?.includes(record.name)),
    );
  const records = (change.affected ?? [])
    .filter(({ key }) => !decided(key).some(({ fate }) => fate === "abandon"))
    .filter(({ key }) => !isSkipped(key))
    .map((stack): StackRecord => ({
      ...stack,
      fate: stack.presence === "deleted" ? "destroy" : undefined,
      options: appliesOnMerge ? combined(decided(stack.key).map(({ options }) => options)) : undefined,
    }));
  return { change, records, pulls, pinned: { base, pulls: numbers } };
}

export async function reportGroup(
  s: Ports<
    "artifacts" | "checks" | "defaultBranch" | "defaultCommit" | "ledger" | "links" | "rules" | "scrubber" | "workspace"
  >,
  { change, records, pulls, pinned }: Group,
  { results, findings }: Pick<Plans, "results" | "findings">,
): Promise<Outcome> {
  const { mode } = s.rules;
  const ledger = await s.ledger.current();
  const faults: string[] = [];
  const applies: Record<string, number> = {};
  let union = "The group's plan is the union of the reviewed plans.";
  const standing = standingOf(withOpenings(ledger, change.holder, findings.openings), findings.living);
  const hasMoved = ({ unsure, route = "" }: StackRecord) => unsure && standing(route) === "shared";
  for (const record of records.filter((each) => !hasMoved(each))) {
    const plan = results.find(({ stack }) => stack === record.name)?.plan;
    applies[record.key] = plan?.counters[record.key] ?? appliesOf(ledger, record.key);
    const result = plan && (await resultAt(s, plan.report));
    const reviewed = mode === "after-merge" ? await sourcePlans(s, pulls, record) : [];
    if (result && lacksForecast(result, reviewed))
      union = "The group's plan is the reviewed one, as far as it can be made before the merge.";
    const mismatches = groupMismatches({
      ...{ mode, plan, result, reviewed, code: codeStatusOf(ledger, record) },
      touched: ledger.locks[record.key]?.dirty?.touched ?? [],
    });
    faults.push(...mismatches.map((mismatch) => describeMismatch(record.name, mismatch)));
  }

  const passed = mode === "after-merge" ? union : "The group's plan is empty.";
  const gate = { state: faults.length > 0 ? "failure" : "success", description: faults[0] ?? passed } as const;
  const evidence = { pulls: pinned.pulls, applies, onMerge: mode === "after-merge" };
  if ((await setGroupGate(s, change, gate, evidence)) === "outdated")
    return { result: "refused", summary: GROUP_OUTDATED };
  if (faults.length === 0) return { result: mode === "after-merge" ? "planned" : "no-changes", summary: passed };

  const remedy = renderAdvice(comment("plan", { on: "the pull request", note: "once those ahead of it have merged" }));
  const lines = [...faults, remedy].map((line) => `- ${prose(line)}`);
  return {
    result: "refused",
    summary: [...faults.slice(0, 20), remedy].join(" "),
    page: some(lines, 500_000, "line", "\n"),
  };
}
