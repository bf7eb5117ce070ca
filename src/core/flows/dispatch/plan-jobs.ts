// The plan jobs of a matrix, and the job that reports for them. A plan job may have nothing but `contents: read`, so
// its results reach the ledger through an artifact.
import * as z from "zod";
import { comment, either, inOrder } from "../../domain/advice.js";
import { documentIn } from "../../domain/json-document.js";
import { awaiting } from "../../domain/ledger/assigning.js";
import { pullAt } from "../../domain/ledger/change.js";
import { Sighting } from "../../domain/ledger/contents.js";
import type { Locking, PlanResult } from "../../domain/ledger/events.js";
import { PlanV1 } from "../../domain/ledger/format-v1-schema.js";
import { migratePlan } from "../../domain/ledger/format-v1.js";
import { holderOf } from "../../domain/ledger/holder.js";
import { waiterOf } from "../../domain/ledger/locks.js";
import { Findings, joinFindings, NO_FINDINGS } from "../../domain/ledger/openings.js";
import { PlanRecord, type StackRecord } from "../../domain/ledger/stack-record.js";
import { countersOf } from "../../domain/ledger/stack-status.js";
import type { StackResult } from "../../domain/plan/results.js";
import { stacksInScope } from "../../domain/rules/job-scope.js";
import { NOT_OURS, refused, refusedFor, type Outcome } from "../../domain/rules/outcome.js";
import { splitOf, type Actionable, type GroupRequest, type PullWork } from "../../domain/rules/request.js";
import { noteOutcome, outcomeOfPlan } from "../../domain/rules/stack-outcomes.js";
import type { StackAtCommit } from "../../domain/stacks/at-commit.js";
import { plural } from "../../domain/text/markdown.js";
import { names } from "../../domain/text/quoting.js";
import { UserError } from "../../domain/user-error.js";
import { reportGroup, resolveGroup } from "../changes/merge-group/merge-group.js";
import { publishPlans } from "../changes/pull-request/plan.js";
import { toOpenElsewhere } from "../pipeline/compare-deleted.js";
import { asMadeInQueue } from "../pipeline/findings.js";
import { recordPlans } from "../pipeline/plan.js";
import { ownStacks, type ResolvedChange } from "../pipeline/resolved.js";
import { runPlans } from "../pipeline/run-plans.js";
import type { DiscoveryPorts, EnginePorts, PlanPorts, Ports, RepairPorts, SyncPorts } from "../ports.js";
import { openStacks } from "../stack-plan/open-stacks.js";
import { discoverStacks } from "../stacks/discover.js";
import { followBase } from "../sync/follow-base.js";

type PlanWork = PullWork | GroupRequest;

const FILE = "results.json";
/** The results are for their own run's report job, which can be run again for this many days. */
const RESULT_DAYS = 30;
const resultsIn = (format: number, plan: z.ZodType<PlanRecord>) =>
  z.object({
    format: z.literal(format),
    ticket: z.string(),
    results: z.array(
      z.object({
        stack: z.string(),
        plan,
        restored: z.boolean(),
        took: z.number().optional(),
        outline: z.string().optional(),
        sighting: Sighting.optional(),
      }),
    ),
    passedChecks: z.boolean().default(true),
    findings: Findings.default(NO_FINDINGS),
  });
/** A release can come between a plan job and its report job. */
const Results = z.union([resultsIn(2, PlanRecord), resultsIn(1, PlanV1.transform(migratePlan))]);

export async function planJobStep(s: PlanPorts, step: "plan-only" | "report", request: Actionable): Promise<Outcome> {
  const split = splitOf(request);
  if (!split) {
    throw new UserError(
      "`publish: false` and `actions/report` work only in split jobs.",
      "Give `lock-acquire` the `request` of `actions/discover`, and this step the `request` of `lock-acquire`.",
    );
  }
  if (step === "plan-only" && split.reports !== undefined) await s.artifacts.takeOver(split.reports);
  const carryOut = (work: PlanWork, ticket: string) =>
    step === "report" ? reportBatches(s, work, ticket, split.locking) : planBatch(s, work, ticket);
  if (request.kind === "merge-group") return split.group ? carryOut(request, request.head) : NOT_OURS;
  const isOnPull = request.kind === "change" || request.kind === "command";
  return isOnPull && request.pull !== undefined && split.ticket !== undefined
    ? carryOut({ ...request, pull: request.pull }, split.ticket)
    : NOT_OURS;
}

async function planBatch(
  s: RepairPorts & EnginePorts & Ports<"issues" | "jobScope" | "notes" | "repository" | "results" | "token">,
  request: PlanWork,
  ticket: string,
): Promise<Outcome> {
  const found =
    request.kind === "merge-group" ? await resolveGroup(s, request) : await resolveFromLedger(s, request, ticket);
  const own = found ? ownStacks(s, found.change) : [];
  const records = found?.records.filter(({ name }) => own.includes(name)) ?? [];
  const toOpen = found ? ownToOpen(s, found.change, found.records) : [];
  if (!found || records.length + toOpen.length === 0) {
    // A job that is run again on its own must not look as if it had fixed its batch.
    const problem = {
      cause: "This job's plans are no longer awaited.",
      remedy: either(comment("plan"), "run all the jobs again"),
    };
    return s.job.attempt > 1 ? { ...refusedFor(problem), shown: true } : refused({ kind: "superseded" });
  }

  const { results, passedChecks, findings } = await runPlans(s, found.change, records);
  findings.openings.push(...(await openStacks(s, toOpen)).flatMap(({ opening }) => opening ?? []));
  const file: z.infer<typeof Results> = { format: 2, ticket, results, passedChecks, findings };
  await s.artifacts.store("results", new Map([[FILE, Buffer.from(JSON.stringify(file))]]), RESULT_DAYS);
  if (s.cancel.aborted) return { result: "interrupted", summary: "The job was cancelled." };

  const failed = results.filter(({ plan }) => plan.outcome === "errored" || plan.denied).map(({ stack }) => stack);
  // This job passes either way: only the report job can tell whether a failed preview matters.
  const summary = `Planned ${plural(results.length, "stack")}${failed.length > 0 ? `, of which ${names(failed)} failed` : ""}.`;
  return { result: "dispatched", summary };
}

function ownToOpen({ jobScope }: Ports<"jobScope">, change: ResolvedChange, awaited: StackRecord[]): StackAtCommit[] {
  const all = toOpenElsewhere(change, awaited);
  const stacks = (placed: StackAtCommit[]) => placed.map(({ stack }) => stack);
  const own = stacksInScope(jobScope, stacks(all), stacks([...change.living, ...change.stacks.values()]));
  return all.filter(({ stack }) => own.includes(stack.name));
}

/** A plan job's token cannot read the pull request, so the job takes its commits from the ledger. */
async function resolveFromLedger(
  s: DiscoveryPorts & Ports<"defaultBranch">,
  request: PullWork,
  ticket: string,
): Promise<{ change: ResolvedChange; records: StackRecord[] } | undefined> {
  const holder = holderOf(request.pull);
  const ledger = await s.ledger.current();
  const pull = pullAt(ledger, holder);
  const { head, base } = request.pinned ?? {};
  if (!pull || pull.head !== head || base === undefined) return undefined;
  if (!(await s.workspace.fetchCommits(head, base)))
    throw new UserError("The pull request's commits could not be fetched.", comment("plan"));

  const found = await discoverStacks(s, { ...pull, holder, base });
  const records = awaiting(ledger, holder, ticket);
  const { kind, version, author, draft, mode, diff } = pull;
  return { change: { ...found, version, details: { kind, author, draft, mode, diff, automatic: false } }, records };
}

/** Records and publishes what the plan jobs found. A stack that none of them reported has failed. */
async function reportBatches(
  s: SyncPorts & DiscoveryPorts & Ports<"cancel" | "pulls" | "results">,
  request: PlanWork,
  ticket: string,
  locking: Locking = "keep",
): Promise<Outcome> {
  const files = (await s.artifacts.collect("results", FILE))
    .flatMap((data) => Results.safeParse(documentIn(data.toString())).data ?? [])
    .filter((file) => file.ticket === ticket);
  const found = new Map(files.flatMap(({ results }) => results).map((each) => [each.stack, each]));
  const findings = joinFindings(files.map((file) => file.findings));
  if (request.kind === "merge-group")
    return reportGroup(s, await resolveGroup(s, request), { results: [...found.values()], findings });

  const holder = holderOf(request.pull);
  const before = await s.ledger.current();
  const baseRef = before.changes[holder]?.baseRef ?? s.defaultBranch;
  const awaited = awaiting(before, holder, ticket);
  const lost = awaited.filter(({ name }) => !found.has(name) && !findings.compared.includes(name));
  const takesLocks = locking === "take" && lost.length === 0 && files.every(({ passedChecks }) => passedChecks);
  if (takesLocks) await s.ledger.commit({ kind: "checked", holder, ticket });
  // The last holder of these locks may have been merged while the plan jobs ran.
  await followBase(s, baseRef, { only: holder });

  const isWaiting = waiterOf(await s.ledger.current(), holder) !== undefined;
  const results = [...found.values()].map(({ plan, ...result }) => ({
    ...result,
    plan: isWaiting ? asMadeInQueue(plan) : plan,
    beforeLock: awaited.some(({ name, key }) => name === result.stack && before.locks[key]?.holder !== holder),
  }));
  const recorded = await recordPlans(s, holder, ticket, takesLocks ? "take" : "keep", {
    results: [...results, ...(await asLost(s, request, lost))],
    findings,
  });
  if (recorded.kind === "refused") return refused(recorded.refusal);
  for (const { name, plan } of recorded.ledger.changes[holder]?.stacks ?? [])
    if (plan && awaited.some((record) => record.name === name)) noteOutcome(s.results, name, outcomeOfPlan(plan));
  return publishPlans(s, holder, request.kind === "change");
}

const LOST: StackResult = {
  format: 1,
  failure: {
    cause: "Its plan job left no result.",
    remedy: inOrder("See that job's log", comment("plan")),
    output: "",
  },
  notes: [],
  warnings: [],
  annotations: [],
};

async function asLost(
  s: Ports<"artifacts" | "ledger" | "now" | "rules">,
  { pinned }: PullWork,
  records: StackRecord[],
): Promise<PlanResult[]> {
  if (records.length === 0) return [];
  const stored = await s.artifacts.store("reports", new Map([["lost.json", Buffer.from(JSON.stringify(LOST))]]));
  const { head = "", base = "" } = pinned ?? {};
  const ledger = await s.ledger.current();
  const common = {
    head,
    base,
    freshAtHead: head,
    report: stored("lost.json"),
    expires: s.now() + s.rules.plan.max_age,
  };
  return records.map((record) => ({
    stack: record.name,
    restored: false,
    plan: { ...common, outcome: "errored", inputs: record.inputs, counters: countersOf(ledger, record) },
  }));
}
