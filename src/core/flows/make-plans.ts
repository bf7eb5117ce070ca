import { sha256 } from "../domain/digest.js";
import type { Decision } from "../domain/ledger/decide.js";
import type { Locking, Planned } from "../domain/ledger/events.js";
import { waiterOf } from "../domain/ledger/locks.js";
import { countersOf } from "../domain/ledger/standing.js";
import type { Entry, Ledger, PlanRecord, StoredFile } from "../domain/ledger/state.js";
import { onlyReviewedLeft } from "../domain/plan/fingerprint.js";
import { summaryDigest } from "../domain/plan/report.js";
import type { StackResult } from "../domain/plan/results.js";
import { groupBy } from "../domain/stacks/group-by.js";
import { withHooks } from "./hooks.js";
import type { Look } from "./look.js";
import { planStack, type PlannedStack } from "./plan-stack.js";
import { resultAt } from "./publish.js";
import type { Services } from "./services.js";
import { variablesOf } from "./stack-session.js";

/** A name that any stack can have in an artifact. */
export const fileNameOf = (stack: string): string =>
  `${stack.replace(/[^\w@-]+/g, "_").slice(-80)}-${sha256(stack).slice(0, 8)}`;

export const awaiting = (ledger: Ledger, { holder }: Look, ticket: string): Entry[] =>
  ledger.pulls[holder]?.stacks.filter(({ planning }) => planning?.ticket === ticket) ?? [];

/** Plans the stacks that the ledger handed to this run, stores the results, and records them. */
export async function makePlans(
  s: Services,
  look: Look,
  ledger: Ledger,
  ticket: string,
  locking: Locking,
): Promise<Decision> {
  const { holder, pull, survey } = look;
  const speculative = whySpeculative(s, look, ledger);
  const expires = s.now() + s.rules.plan.max_age;
  const orders = awaiting(ledger, look, ticket).flatMap((entry) => {
    const placed = look.stacks.get(entry.name);
    return placed ? { entry, ...placed } : [];
  });

  const planned = new Map<Entry, PlannedStack>();
  for (const group of groupBy(orders, ({ tree }) => [tree.commit]).values()) {
    if (!group[0]) continue;
    const { made, hooks } = await withHooks(s, group[0].tree, "plan", async (hooks) => {
      const made: [Entry, PlannedStack][] = [];
      for (const { entry, ...placed } of group) {
        if (s.cancel.aborted) break;
        const origin = {
          pull: pull.number,
          head: survey.head,
          base: survey.base,
          unsaved: ledger.states[entry.key]?.unsaved,
        };
        const order = { ...placed, ...origin, sealWith: speculative ? undefined : s.keys };
        made.push([entry, await s.log.group(`Plan ${entry.name}`, () => planStack(s, order, hooks))]);
      }
      return { made, failed: made.some(([, { result }]) => result.failure) };
    });
    made[0]?.[1].result.notes.push(...hooks.notes);
    for (const [entry, stack] of made)
      planned.set(entry, { ...stack, result: { ...stack.result, failure: stack.result.failure ?? hooks.failure } });
  }

  const stored = await store(s, planned);
  const variables = s.keys?.digest(variablesOf(s));
  const plans: Planned["plans"] = [];
  for (const [entry, { result, identity, restored }] of planned) {
    const outcome = outcomeOf(result);
    const plan: PlanRecord = {
      ...{ outcome, head: survey.head, base: survey.base, inputs: entry.inputs, variables, expires, identity },
      ...stored(entry),
      counters: countersOf(ledger, entry),
      counts: result.report?.summary.counts,
      summary: result.report && summaryDigest(result.report.summary),
      fingerprint: result.report?.fingerprint?.digest,
      speculative: outcome === "changes" ? speculative : undefined,
    };
    plans.push({ stack: entry.name, plan, restored, remainder: await isRemainder(s, entry, result) });
  }
  return s.books.commit({ kind: "planned", holder, ticket, locking, plans });
}

function whySpeculative(s: Services, { pull, holder }: Look, ledger: Ledger): PlanRecord["speculative"] {
  if (!s.keys) return "no-key";
  if (pull.draft) return "draft";
  return waiterOf(ledger, holder) && "waiting";
}

function outcomeOf({ failure, report }: StackResult): PlanRecord["outcome"] {
  if (failure || !report) return "errored";
  return report.summary.hasChanges ? "changes" : "empty";
}

/** Reports go in an artifact of their own, which any run can afford to fetch for the comment. */
async function store(
  s: Services,
  planned: Map<Entry, PlannedStack>,
): Promise<(entry: Entry) => { report: StoredFile; bundle?: StoredFile }> {
  const reports = new Map<string, Buffer>();
  const bundles = new Map<string, Buffer>();
  for (const [{ name }, { result, sealed }] of planned) {
    reports.set(`${fileNameOf(name)}.json`, Buffer.from(JSON.stringify(result)));
    if (sealed && !result.failure) bundles.set(`${fileNameOf(name)}.sealed`, sealed);
  }
  const report = await s.artifacts.store("reports", reports);
  const bundle = await s.artifacts.store("plans", bundles);
  return ({ name }) => {
    const file = fileNameOf(name);
    return {
      report: report(`${file}.json`),
      bundle: bundles.has(`${file}.sealed`) ? bundle(`${file}.sealed`) : undefined,
    };
  };
}

/** The retry of a failed apply keeps its approvals if it has only reviewed changes left. */
async function isRemainder(s: Services, { shown }: Entry, { report }: StackResult): Promise<boolean> {
  const reviewed = shown?.tried ? (await resultAt(s, shown.report))?.report?.fingerprint : undefined;
  return reviewed !== undefined && report?.fingerprint !== undefined && onlyReviewedLeft(report.fingerprint, reviewed);
}
