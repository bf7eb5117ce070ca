// A plan job may have nothing but `contents: read`, so its results reach the ledger through an artifact and a later job.
import * as z from "zod";
import { documentIn } from "../../domain/json-document.js";
import { PlanRecord, type StackRecord } from "../../domain/ledger/change.js";
import type { PlanResult } from "../../domain/ledger/events.js";
import { holderOf } from "../../domain/ledger/holder.js";
import { countersOf } from "../../domain/ledger/stack-status.js";
import type { StackResult } from "../../domain/plan/results.js";
import { refused, refusedFor, type Outcome } from "../../domain/rules/outcome.js";
import type { Request, Split } from "../../domain/rules/request.js";
import { plural } from "../../domain/text/markdown.js";
import { names } from "../../domain/text/prose.js";
import { UserError } from "../../domain/user-error.js";
import { judgeGroup, resolveGroup } from "../changes/merge-group/merge-group.js";
import { concludePlan } from "../changes/pull-request/plan.js";
import { awaiting, recordPlans } from "../pipeline/plan.js";
import { ownStacks, type PullWork, type ResolvedChange } from "../pipeline/resolved.js";
import { runPlans } from "../pipeline/run-plans.js";
import type { Services } from "../ports.js";
import { survey } from "../stacks/discover.js";

export type PlanWork = PullWork | Extract<Request, { kind: "merge-group" }>;

const FILE = "results.json";

const Results = z.object({
  format: z.literal(1),
  ticket: z.string(),
  results: z.array(
    z.object({ stack: z.string(), plan: PlanRecord, restored: z.boolean(), took: z.number().optional() }),
  ),
});

const ticketOf = (request: PlanWork, { ticket = "" }: Split): string =>
  request.kind === "merge-group" ? request.head : ticket;

export async function planBatch(s: Services, request: PlanWork, split: Split): Promise<Outcome> {
  const ticket = ticketOf(request, split);
  const found =
    request.kind === "merge-group" ? await resolveGroup(s, request) : await lookAtHandedOut(s, request, ticket);
  const own = found ? ownStacks(s, found.change) : [];
  const entries = found?.entries.filter(({ name }) => own.includes(name)) ?? [];
  if (!found || entries.length === 0) {
    // A job that is run again on its own must not look as if it had put its batch right.
    const problem = {
      cause: "This job's plans are no longer awaited.",
      remedy: "Comment `planlock plan`, or run all the jobs again.",
    };
    return s.job.attempt > 1 ? { ...refusedFor(problem), shown: true } : refused({ kind: "superseded" });
  }

  const results = await runPlans(s, found.change, entries, () => s.books.current());
  await s.artifacts.store("results", new Map([[FILE, Buffer.from(JSON.stringify({ format: 1, ticket, results }))]]));
  if (s.cancel.aborted) return { result: "interrupted", summary: "The job was cancelled." };
  const failed = results.filter(({ plan }) => plan.outcome === "errored" || plan.denied).map(({ stack }) => stack);
  // Whether a failed preview matters is for the report to say.
  const summary = `Planned ${plural(results.length, "stack")}${failed.length > 0 ? `, of which ${names(failed)} failed` : ""}.`;
  return { result: "dispatched", summary };
}

/** From the ledger alone, since this job's token cannot read the pull request. */
async function lookAtHandedOut(
  s: Services,
  request: PullWork,
  ticket: string,
): Promise<{ change: ResolvedChange; entries: StackRecord[] } | undefined> {
  const holder = holderOf(request.pull);
  const ledger = await s.books.current();
  const pull = ledger.pulls[holder];
  const { head, base } = request.pinned ?? {};
  if (!pull || pull.head !== head || base === undefined) return undefined;
  if (!(await s.workspace.fetchCommits(head, base)))
    throw new UserError("The pull request's commits could not be fetched.", "Comment `planlock plan`.");

  const surveyed = await survey(s, { ...pull, holder, base });
  // The base may have moved since, and a plan must not claim inputs that it was not made from.
  const entries = awaiting(ledger, holder, ticket).map((entry) => ({
    ...entry,
    inputs: surveyed.stacks.get(entry.name)?.stack.inputs ?? "",
  }));
  return { change: { ...surveyed, holder, facts: pull, diff: pull.diff, automatic: false }, entries };
}

/** Records and publishes what the plan jobs found. A stack that none of them reported has failed. */
export async function report(s: Services, request: PlanWork, split: Split): Promise<Outcome> {
  const ticket = ticketOf(request, split);
  const files = (await s.artifacts.collect("results", FILE)).map(
    (data) => Results.safeParse(documentIn(data.toString())).data,
  );
  const found = new Map(
    files.flatMap((file) => (file?.ticket === ticket ? file.results : [])).map((result) => [result.stack, result]),
  );
  if (request.kind === "merge-group") return judgeGroup(s, await resolveGroup(s, request), [...found.values()]);

  const holder = holderOf(request.pull);
  const entries = awaiting(await s.books.current(), holder, ticket);
  const missing = await asLost(
    s,
    request,
    entries.filter(({ name }) => !found.has(name)),
  );
  const recorded = await recordPlans(s, holder, ticket, split.locking ?? "keep", [...found.values(), ...missing]);
  if (recorded.kind === "refused") return refused(recorded.refusal);
  return concludePlan(s, holder, recorded.ledger.pulls[holder]?.baseRef ?? s.defaultBranch, request.kind === "change");
}

const LOST: StackResult = {
  format: 1,
  failure: {
    cause: "Its plan job left no result.",
    remedy: "See that job's log, and comment `planlock plan`.",
    output: "",
  },
  notes: [],
  warnings: [],
  annotations: [],
};

async function asLost(s: Services, { pinned }: PullWork, entries: StackRecord[]): Promise<PlanResult[]> {
  if (entries.length === 0) return [];
  const report = (await s.artifacts.store("reports", new Map([["lost.json", Buffer.from(JSON.stringify(LOST))]])))(
    "lost.json",
  );
  const { head = "", base = "" } = pinned ?? {};
  const ledger = await s.books.current();
  return entries.map((entry) => {
    const fresh = {
      inputs: entry.inputs,
      counters: countersOf(ledger, entry),
      expires: s.now() + s.rules.plan.max_age,
    };
    return {
      stack: entry.name,
      restored: false,
      plan: { outcome: "errored", head, base, vouches: head, report, ...fresh },
    };
  });
}
