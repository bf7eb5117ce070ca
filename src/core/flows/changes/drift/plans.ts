import { digestOf } from "../../../domain/digest.js";
import { isOvertaken, marksOf, type Finding, type Subject } from "../../../domain/ledger/drift.js";
import { driftHolder } from "../../../domain/ledger/holder.js";
import type { StoredFile } from "../../../domain/ledger/references.js";
import { appliesOf } from "../../../domain/ledger/stack-status.js";
import type { Ledger } from "../../../domain/ledger/state.js";
import { codeStatusOf } from "../../../domain/ledger/stats.js";
import { classOf, REFRESH_ONLY } from "../../../domain/plan/drift.js";
import { digestToRecord } from "../../../domain/plan/fingerprint.js";
import type { CodeStatus } from "../../../domain/plan/recurring/recurs.js";
import type { StackResult } from "../../../domain/plan/results.js";
import type { Health } from "../../../domain/rules/drift-news.js";
import type { LayoutAtCommit, StackAtCommit } from "../../../domain/stacks/at-commit.js";
import { quote } from "../../../domain/text/prose.js";
import { UserError } from "../../../domain/user-error.js";
import { fileNameOf } from "../../engine/file-name.js";
import { withHooks } from "../../engine/hooks.js";
import { batchesOf, sideBySide, upstreamFirst } from "../../engine/side-by-side.js";
import type { Services } from "../../ports.js";
import { planStack, prepareStack } from "../../stack-plan/plan-stack.js";
import { scopeOf, treeAt } from "../../stacks/discover.js";

export type Target = StackAtCommit & Subject & { code: CodeStatus };

/** A branch's tip, and the ledger from just before it was fetched. */
export interface Deployed {
  branch: string;
  tree: LayoutAtCommit;
  ledger: Ledger;
  began: number;
  targets: Target[];
}

export interface Planned {
  target: Target;
  result: StackResult;
  planMs?: number;
}

export type Checked = Health & Planned;

export async function resolveDeployed(s: Services, branch: string): Promise<Deployed> {
  const began = s.now();
  // In this order, an apply that was merged in between moves a counter and does not pass for drift.
  const ledger = await s.books.read();
  const head = await s.workspace.fetchTip(branch);
  if (!head) throw new UserError(`There is no branch ${quote(branch)}.`, "Check a branch that is deployed.");
  const tree = await treeAt(s, head, { holder: "", head, headRef: branch, baseRef: branch, scope: scopeOf(s) });

  const keys = new Map(tree.layout.stacks.map(({ name, lockKey }) => [name, lockKey]));
  const targets = tree.layout.stacks.map((stack): Target => {
    const { name, lockKey: key, inputs, dependsOn } = stack;
    const read = [key, ...dependsOn.flatMap((upstream) => keys.get(upstream) ?? [])];
    const counters = Object.fromEntries(read.map((key) => [key, appliesOf(ledger, key)]));
    const code = codeStatusOf(ledger, { key, inputs });
    return { stack, tree, deleted: false, holder: driftHolder(branch, name), key, inputs, counters, code };
  });
  return { branch, tree, ledger, began, targets };
}

/** One speculative plan for each stack, whatever becomes of the others. It takes no lock. */
export async function planForDrift(
  s: Services,
  { tree, ledger }: Deployed,
  targets: Target[],
  refreshOnly: boolean,
): Promise<Planned[]> {
  if (targets.length === 0) return [];
  const common = { head: tree.commit, base: tree.commit, flags: refreshOnly ? [REFRESH_ONLY] : [] };
  const { done, hooks } = await withHooks(s, tree, "plan", async (hooks) => {
    const done: Planned[] = [];
    for (const batch of batchesOf(targets)) {
      if (s.cancel.aborted) break;
      const prepare = async (target: Target) => {
        const order = { ...target, ...common, unsaved: ledger.states[target.key]?.unsaved };
        return { ...(await prepareStack(s, order, hooks)), target };
      };
      const ready = await sideBySide(s, batch, prepare);
      await upstreamFirst(s, ready, async (prepared) => {
        const start = performance.now();
        const { result } = await planStack(s, prepared);
        const planned = { target: prepared.target, result, planMs: performance.now() - start };
        done.push(planned);
        s.log.info(`[${done.length}/${targets.length}] ${prepared.stack.name}: ${kindOf(planned, refreshOnly)}`);
      });
      await sideBySide(s, ready, ({ session }) => session.tidy());
    }
    return { done, failed: done.some(({ result }) => result.failure) };
  });
  // Its plans were stopped, which says nothing of their stacks.
  if (s.cancel.aborted) throw new UserError("The job was cancelled, so its check was dropped.", "Run it again.");
  for (const { result } of done) result.failure ??= hooks.failure;
  return done;
}

/** What its changes alone come to. */
export const changesOf = ({ target, result: { failure, report, drift } }: Planned, refreshOnly: boolean) =>
  failure || !report ? "failed" : classOf(report.summary, drift, refreshOnly, target.code);

/** A `check` block that fails says that what is live is not as the code wants it, though no apply would mend that. */
export function kindOf(planned: Planned, refreshOnly: boolean): Finding["kind"] {
  const kind = changesOf(planned, refreshOnly);
  return kind === "clean" && planned.result.report?.summary.failedChecks ? "drifted" : kind;
}

export interface CheckOptions {
  refreshOnly: boolean;
  scheduled: boolean;
  gone?: string[];
}

/** Tells the ledger of all results in one write, and says how each stack stands after it. */
export async function recordDrift(
  s: Services,
  deployed: Deployed,
  planned: Planned[],
  options: CheckOptions,
): Promise<Checked[]> {
  const { refreshOnly, scheduled, gone = [] } = options;
  const { began, tree } = deployed;
  const reportOf = await storeReports(s, planned, refreshOnly);
  const checks = planned.map((each) => {
    const { holder, key, inputs, counters, stack } = each.target;
    const { drift, report } = each.result;
    const kind = kindOf(each, refreshOnly);
    const matches = changesOf(each, refreshOnly) === "clean";
    const shown = deployed.ledger.drift?.[holder]?.found?.fingerprint;
    const finding: Finding =
      kind === "clean" || kind === "failed"
        ? { kind }
        : {
            kind,
            matches,
            marks: marksOf(drift, report?.summary.failedChecks),
            report: reportOf(stack.name),
            fingerprint: matches ? undefined : digestToRecord(report?.fingerprint, shown),
          };
    return { holder, key, inputs, counters, finding };
  });
  const [head, scope] = [tree.commit, digestOf(scopeOf(s))];
  const event = { kind: "drift-checked", began, head, scope, refreshOnly, scheduled, checks, gone } as const;
  const { ledger } = await s.books.commit(event);

  return planned.map((each): Checked => {
    const { holder, key, stack } = each.target;
    const common = { ...each, holder, stack: stack.name, figures: ledger.figures?.[key] };
    const status = isOvertaken(ledger, each.target, began) ? "overtaken" : kindOf(each, refreshOnly);
    if (status === "overtaken" || status === "clean") return { ...common, status };

    const [before, known] = [deployed.ledger.drift?.[holder], ledger.drift?.[holder]];
    if (status === "failed") return { ...common, status, since: known?.failingSince, isNew: !before?.failingSince };
    const [was, { since, marks = [] } = {}] = [before?.found, known?.found];
    const isNew =
      !was || was.since !== since || was.class !== status || marks.some((mark) => !was.marks.includes(mark));
    const { counts, failedChecks } = each.result.report?.summary ?? {};
    const onlyChecks = changesOf(each, refreshOnly) === "clean";
    return { ...common, status, since, isNew, counts: onlyChecks ? undefined : counts, failing: failedChecks?.length };
  });
}

async function storeReports(
  s: Services,
  planned: Planned[],
  refreshOnly: boolean,
): Promise<(stack: string) => StoredFile> {
  const fileOf = (stack: string) => `${fileNameOf(stack)}.json`;
  const files = planned
    .filter((each) => !["clean", "failed"].includes(kindOf(each, refreshOnly)))
    .map(({ target, result }) => [fileOf(target.stack.name), Buffer.from(JSON.stringify(result))] as const);
  const stored = await s.artifacts.store("drift", new Map(files));
  return (stack) => stored(fileOf(stack));
}
