import type { PlanRecord, StackRecord } from "../../domain/ledger/change.js";
import type { PlanResult } from "../../domain/ledger/events.js";
import { ownerOf, pullOf, type Holder } from "../../domain/ledger/holder.js";
import { waiterOf } from "../../domain/ledger/locks.js";
import type { StoredFile } from "../../domain/ledger/references.js";
import { countersOf } from "../../domain/ledger/stack-status.js";
import type { Ledger } from "../../domain/ledger/state.js";
import { digestToRecord } from "../../domain/plan/fingerprint.js";
import type { StackResult } from "../../domain/plan/results.js";
import { describeCounts } from "../../domain/render/plan.js";
import { describeQuorum } from "../../domain/render/refusals.js";
import { requirementsOf } from "../../domain/rules/requirements.js";
import { groupBy } from "../../domain/stacks/group-by.js";
import { fileNameOf } from "../engine/file-name.js";
import { withHooks } from "../engine/hooks.js";
import { batchesOf, sideBySide, upstreamFirst } from "../engine/side-by-side.js";
import { variablesOf } from "../engine/stack-session.js";
import type { Services } from "../ports.js";
import { checkStack, planStack, prepareStack, type PlannedStack, type PlanTask } from "../stack-plan/plan-stack.js";
import { inTurnAtArchives } from "../stack-plan/shared-archives.js";
import { annotate } from "./annotate.js";
import { undoneDrift } from "./drift-warning.js";
import type { ResolvedChange } from "./resolved.js";
import { ownersFor } from "./review.js";

type Order = PlanTask & { entry: StackRecord };
type Done = Order & PlannedStack & { took: number };

/** Called once, between the first stacks' checks and their plans. It gives the ledger on which the plans rest. */
export type AfterChecks = (passed: boolean) => Promise<Ledger>;

/** Checks, plans, seals and uploads. It only reads the ledger. */
export async function runPlans(
  s: Services,
  change: ResolvedChange,
  entries: StackRecord[],
  afterChecks: AfterChecks,
): Promise<PlanResult[]> {
  let begun: Promise<Ledger> | undefined;
  const begin = (passed: boolean) => (begun ??= afterChecks(passed));
  const orders = ordersFor(change, await s.books.current(), entries);

  const done: Done[] = [];
  for (const group of groupBy(orders, ({ tree }) => [tree.commit]).values()) {
    done.push(...(await planTree(s, change, group, begin)));
  }
  await annotate(s, change, done);
  return record(s, change, await begin(true), done);
}

function ordersFor(
  { holder, survey, stacks, changedIn }: ResolvedChange,
  ledger: Ledger,
  entries: StackRecord[],
): Order[] {
  return entries.flatMap((entry) => {
    const placed = stacks.get(entry.name);
    const { flags = [], key, name } = entry;
    const toCheck = pullOf(holder) === undefined ? undefined : changedIn(name);
    const { head, base } = survey;
    return placed ? { ...placed, entry, holder, head, base, flags, toCheck, ...pastOf(ledger, holder, key) } : [];
  });
}

function pastOf(
  { states, locks }: Ledger,
  holder: Holder,
  key: string,
): Pick<PlanTask, "unsaved" | "unproven" | "undoes"> {
  const { unsaved, unproven } = states[key] ?? {};
  return ownerOf(holder) === holder ? { unsaved, unproven } : { unsaved, undoes: locks[key]?.dirty?.applied ?? [] };
}

async function planTree(s: Services, change: ResolvedChange, orders: Order[], begin: AfterChecks): Promise<Done[]> {
  if (!orders[0]) return [];
  const { done, hooks } = await withHooks(s, orders[0].tree, "plan", async (hooks) => {
    const done: Done[] = [];
    for (const batch of batchesOf(orders)) {
      if (s.cancel.aborted) break;
      const prepare = async (order: Order) => {
        const start = s.now();
        return { ...order, ...(await prepareStack(s, order, hooks)), took: s.now() - start };
      };
      const prepared = await sideBySide(s, batch, prepare);
      await sideBySide(s, prepared, (stack) => checkStack(s, stack));
      const ledger = await begin(prepared.every(({ session }) => !session.steps.failure));

      await upstreamFirst(s, prepared, async (order) => {
        const start = s.now();
        const keys = whySpeculative(s, change, ledger) ? undefined : s.keys;
        const planned = await inTurnAtArchives(s.workspace.root, order.stack, () => planStack(s, order, keys));
        planned.result.warnings.push(...(await undoneDrift(s, change, order.stack.name, planned.result)));
        done.push({ ...order, ...planned, took: order.took + s.now() - start });
        s.log.info(`[${done.length}/${orders.length}] ${order.stack.name}: ${progressOf(planned.result)}`);
      });
      await sideBySide(s, prepared, ({ session }) => session.tidy());
    }
    return { done, failed: done.some(({ result }) => result.failure) };
  });
  s.carrier.plansEnded();
  done[0]?.result.notes.push(...hooks.notes);
  for (const { result } of done) result.failure ??= hooks.failure;
  return done;
}

function progressOf(result: StackResult): string {
  const outcome = outcomeOf(result);
  if (outcome === "changes" && result.report) return describeCounts(result.report.summary.counts);
  return outcome === "empty" ? "no changes" : "failed";
}

function whySpeculative(s: Services, { facts, holder }: ResolvedChange, ledger: Ledger): PlanRecord["speculative"] {
  if (!s.keys) return "no-key";
  if (facts.mode) return "on-merge";
  if (facts.draft) return "draft";
  return waiterOf(ledger, holder) && "waiting";
}

function outcomeOf({ failure, report }: StackResult): PlanRecord["outcome"] {
  if (failure || !report) return "errored";
  return report.summary.hasChanges ? "changes" : "empty";
}

async function record(s: Services, change: ResolvedChange, ledger: Ledger, done: Done[]): Promise<PlanResult[]> {
  const [stored, owned] = await Promise.all([store(s, done), ownersFor(s, change)]);
  const { head, base } = change.survey;
  const common = {
    head,
    base,
    vouches: head,
    variables: s.keys?.digest(variablesOf(s)),
    expires: s.now() + s.rules.plan.max_age,
  };

  return done.map(({ entry, stack, result, identity, restored, summary, volatile, took }) => {
    const { report, policy } = result;
    const outcome = outcomeOf(result);
    const needs = requirementsOf(s.rules, stack, report?.summary.counts, owned(entry.name)).quorums.map(describeQuorum);
    const shown = entry.shown?.fingerprint ?? ledger.drift?.[change.holder]?.found?.fingerprint;
    const plan: PlanRecord = {
      ...{ ...common, ...stored(entry.name), outcome, identity, inputs: entry.inputs },
      counters: countersOf(ledger, entry),
      counts: report?.summary.counts,
      summary,
      fingerprint: digestToRecord(report?.fingerprint, shown),
      speculative: outcome === "changes" ? whySpeculative(s, change, ledger) : undefined,
      denied: policy?.denials.length ? true : undefined,
      safe: result.rollback?.safe,
      volatile: volatile ? true : undefined,
      needs: needs.join() === describeQuorum({ count: 1, from: [] }) ? undefined : [...new Set(needs)].slice(0, 6),
    };
    return { stack: entry.name, plan, restored, took };
  });
}

/** Reports go in an artifact of their own, which any run can afford to fetch for the comment. */
async function store(
  s: Services,
  done: Done[],
): Promise<(name: string) => { report: StoredFile; bundle?: StoredFile }> {
  const reports = new Map<string, Buffer>();
  const bundles = new Map<string, Buffer>();
  for (const { entry, result, sealed } of done) {
    reports.set(`${fileNameOf(entry.name)}.json`, Buffer.from(JSON.stringify(result)));
    if (sealed && !result.failure) bundles.set(`${fileNameOf(entry.name)}.sealed`, sealed);
  }
  const report = await s.artifacts.store("reports", reports);
  const bundle = await s.artifacts.store("plans", bundles);
  return (name) => {
    const file = fileNameOf(name);
    return {
      report: report(`${file}.json`),
      bundle: bundles.has(`${file}.sealed`) ? bundle(`${file}.sealed`) : undefined,
    };
  };
}
