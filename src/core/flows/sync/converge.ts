// Makes lock records, gates, comments and the outbox's side effects match the ledger.
import pMap from "p-map";
import type { Gate } from "../../adapters/github/checks.js";
import { ThreadClosed } from "../../adapters/github/comments.js";
import { comment } from "../../domain/advice.js";
import { allDone } from "../../domain/all-done.js";
import { pullAt, pullsIn } from "../../domain/ledger/change.js";
import type { Publication } from "../../domain/ledger/events.js";
import { numberOf, type Holder } from "../../domain/ledger/holder.js";
import { tasksDue } from "../../domain/ledger/outbox.js";
import { KnownScope, splitTag } from "../../domain/ledger/scopes.js";
import { markerTagOf, scopeNamedIn } from "../../domain/ledger/seats.js";
import { Ledger, OutboxTask } from "../../domain/ledger/state.js";
import { digestOfView, nextView, viewOf, type ChangeView } from "../../domain/ledger/view.js";
import { COMMENT_BYTES, renderComment } from "../../domain/render/comment.js";
import { annotationsOfReports } from "../../domain/render/step-reports.js";
import { describeGate } from "../../domain/render/shared-gate.js";
import { owedIn } from "../../domain/rules/owed-gates.js";
import { sharedGateOf } from "../../domain/rules/shared-gate.js";
import { UserError } from "../../domain/user-error.js";
import type { Ports, SyncPorts } from "../ports.js";
import { areRecordsCurrent, keepLockRecords, readLockRecords } from "./lock-records.js";
import { isSideEffect, runTask, wake } from "./outbox.js";
import { hasUnshownPlan, publish, publishGate, showClosedThread, withholdGate } from "./publish.js";
import { pageOf } from "./reports.js";
import { describeError, warnOf } from "./warnings.js";

const MOST_ROUNDS = 5;
const HOLDERS_AT_ONCE = 4;
const CONCLUSIONS = { success: "success", pending: "neutral", failure: "failure" } as const;
const OUTRUN = {
  cause: "The ledger kept changing, so what planlock shows may be behind it.",
  remedy: comment("sweep"),
};

interface ReconcileOptions {
  /** The change that this run is for. Failing to publish that one fails the run. */
  own?: Holder;
  /** Also publishes its check run. */
  check?: boolean;
  /** Covers every change and outbox task, whichever run caused it. */
  everything?: boolean;
  /** Failing to publish anything fails the run. */
  strict?: boolean;
}

/** One call's progress. A failure is noted and the rest goes on, so that one change's trouble never stops another's. */
interface Work extends ReconcileOptions {
  published: Map<Holder, ChangeView>;
  /** The ids of the tasks that it has tried. */
  tried: Set<string>;
  /** What went wrong with the run's own change or with the lock records. */
  failures: unknown[];
  /** What went wrong elsewhere. */
  problems: unknown[];
}

/** What one round has done, for the ledger. */
interface Round {
  tasks: string[];
  publications: Publication[];
  deferred: Holder[];
}

/**
 * A slower run may overwrite what a faster one published, so each reads the ledger once more afterwards, and goes on
 * until what it published is current.
 */
export async function converge(s: SyncPorts, options: ReconcileOptions): Promise<Map<Holder, ChangeView>> {
  const work: Work = { ...options, published: new Map(), tried: new Set(), failures: [], problems: [] };
  const { own, everything, published } = work;
  let holders = everything ? Object.keys((await s.ledger.current()).changes) : own ? [own] : [];

  for (let round = 1; ; round++) {
    const done = await playRound(s, work, holders, !!everything && round === 1);
    if (done.tasks.length + done.publications.length + done.deferred.length > 0)
      await s.ledger.commit({ kind: "published", ...done });
    else await s.ledger.read();

    const latest = await s.ledger.current();
    holders = [...published].flatMap(([holder, view]) => {
      const now = nextView(latest, holder, s.now(), view);
      return now && digestOfView(now) !== digestOfView(view) ? holder : [];
    });
    if (holders.length === 0 && (work.failures.length > 0 || areRecordsCurrent(s, latest))) break;
    if (round < MOST_ROUNDS) continue;

    // What this run published last may have replaced something newer, so it must not leave a green gate.
    for (const view of holders.flatMap((holder) => published.get(holder) ?? [])) await withholdGate(s, view, OUTRUN);
    noteFailure(
      s,
      work,
      holders.find((holder) => holder === own),
    )(UserError.of(OUTRUN));
    break;
  }
  const thrown = work.strict ? [...work.failures, ...work.problems] : work.failures;
  if (thrown.length > 0) throw thrown[0];
  return published;
}

/** For a `catch`. Without a holder, the failure is not the run's own. */
const noteFailure =
  (s: Ports<"log">, { own, failures, problems }: Work, holder?: Holder) =>
  (error: unknown): undefined => {
    if (holder !== undefined && holder === own) return void failures.push(error);
    problems.push(error);
    s.log.warn(describeError(error));
  };

async function playRound(s: SyncPorts, work: Work, asked: Holder[], rereadsRecords: boolean): Promise<Round> {
  const done: Round = { tasks: [], publications: [], deferred: [] };
  const gatesSet = await shutOwedGates(s, work, done);

  const before = await s.ledger.current();
  const owed = s.budget.isLow ? [] : owedIn(before, "update-comment").map(({ holder }) => holder);
  const holders = new Set([...asked, ...s.ledger.takeOutdated(), ...gatesSet.keys(), ...owed]);
  const pulls = pullsIn(before).filter(([holder]) => holders.has(holder));
  s.comments.lookAhead(
    pulls.map(([holder]) => numberOf(holder)),
    markerTagOf(before),
  );
  const fail = (error: unknown): undefined => void work.failures.push(error);
  const needsRecords = s.token.writesRecords && (rereadsRecords || !areRecordsCurrent(s, before));
  const [records] = await allDone(
    needsRecords ? readLockRecords(s).catch(fail) : undefined,
    s.checks.lookAhead(work.everything ? pulls.map(([, { head }]) => head) : []),
  );

  // An unlock may have changed it.
  const ledger = await s.ledger.current();
  const publishOne = (holder: Holder) =>
    publishHolder(s, work, done, { ledger, holder, gateSet: gatesSet.get(holder) });
  const all = [...new Set([...holders, ...s.ledger.takeOutdated()])];
  // A merged pull request's comment links to its branch's issue, which may be opened in this round.
  const merged = all.filter((holder) => pullAt(ledger, holder)?.merge?.stage === "taken");
  const publishAll = (some: Holder[]) => pMap(some, publishOne, { concurrency: HOLDERS_AT_ONCE });
  await allDone(
    records && keepLockRecords(s, ledger, records).catch(fail),
    publishAll(all.filter((holder) => !merged.includes(holder))).then(() => publishAll(merged)),
  );
  await runOutbox(s, work, done, ledger);
  return done;
}

/** These come before any other write, since the budget may run out at any of them. Returns what each holder's now shows. */
async function shutOwedGates(
  s: Ports<"checks" | "defaultBranch" | "ledger" | "links" | "log" | "now">,
  work: Work,
  done: Round,
): Promise<Map<Holder, Gate | undefined>> {
  const ledger = await s.ledger.current();
  const gates = new Map<Holder, Gate | undefined>();
  const shut = async ({ id, holder }: OutboxTask) => {
    const view = viewOf(ledger, holder, s.now());
    const isStale = view && sharedGateOf(view).state !== "success";
    gates.set(holder, isStale ? await publishGate(s, view) : undefined);
    done.tasks.push(id);
  };
  const due = owedIn(ledger, "shut-gate").filter(({ id }) => !work.tried.has(id));
  for (const { id } of due) work.tried.add(id);
  await pMap(due, (task) => shut(task).catch(noteFailure(s, work, task.holder)), { concurrency: HOLDERS_AT_ONCE });
  return gates;
}

/** Whether a comment may wait while the budget is low. The run's own says how the run ended, so only its progress may. */
function mayWait(view: ChangeView, own: Holder | undefined): boolean {
  const isAtWork = view.stacks.some(({ status }) => status.kind === "planning" || status.kind === "applying");
  return view.kind === "pull-request" && !hasUnshownPlan(view) && (view.holder !== own || isAtWork);
}

async function publishHolder(
  s: Ports<
    | "artifacts"
    | "budget"
    | "checks"
    | "comments"
    | "defaultBranch"
    | "issues"
    | "links"
    | "log"
    | "notes"
    | "now"
    | "rules"
    | "scrubber"
    | "token"
  >,
  work: Work,
  done: Round,
  { ledger, holder, gateSet }: { ledger: Ledger; holder: Holder; gateSet: Gate | undefined },
): Promise<void> {
  const view = nextView(ledger, holder, s.now(), work.published.get(holder));
  const owed = owedIn(ledger, "update-comment").flatMap((task) => (task.holder === holder ? task.id : []));
  if (!view) return void done.tasks.push(...owed);
  work.published.set(holder, view);

  const more = work.check && holder === work.own ? () => showCheck(s, view) : undefined;
  const options = { sparingly: work.everything, gateSet, more };
  const defer = () => void done.deferred.push(...(owed.length > 0 ? [] : [holder]));
  try {
    if (s.budget.isLow && !more && mayWait(view, work.own)) {
      await publishGate(s, view, options);
      return defer();
    }
    done.publications.push(...[(await publish(s, view, options)) ?? []].flat());
    done.tasks.push(...owed);
  } catch (error) {
    if (s.budget.isLow) defer();
    // No run can mend that, so only the pull request's own fails for it.
    if (error instanceof ThreadClosed && holder !== work.own) await showClosedThread(s, view, error).catch(warnOf(s));
    else noteFailure(s, work, holder)(error);
  }
}

async function runOutbox(
  s: Ports<
    | "checks"
    | "comments"
    | "defaultBranch"
    | "deployments"
    | "issues"
    | "job"
    | "ledger"
    | "links"
    | "log"
    | "now"
    | "runs"
    | "token"
  >,
  work: Work,
  done: Round,
  ledger: Ledger,
): Promise<void> {
  for (const due of work.everything ? ledger.outbox : tasksDue(ledger, s.job.run, s.now())) {
    const isAllowed = due.task.kind === "wake" ? s.token.dispatches : s.token.writesRecords;
    if (!isAllowed || !isSideEffect(due) || work.tried.has(due.id)) continue;
    work.tried.add(due.id);
    const scope = scopeNamedIn(ledger, due.holder);
    await (scope ? taskFor(s, scope, due) : runTask(s, due))?.then(() => done.tasks.push(due.id), noteFailure(s, work));
  }
}

/** A run can wake another scope's workflow. It leaves that scope's other tasks to it. */
function taskFor(s: Ports<"defaultBranch" | "runs">, scope: KnownScope, { holder, task }: OutboxTask) {
  const workflow = scope.workflows.at(-1)?.file;
  return task.kind === "wake" && workflow ? wake(s, splitTag(holder).name, task, workflow) : undefined;
}

async function showCheck(
  s: Ports<"artifacts" | "checks" | "links" | "notes" | "scrubber">,
  view: ChangeView,
): Promise<void> {
  const page = await pageOf(s, view);
  const annotations = [...page.results.values()].flatMap(({ annotations }) => annotations);
  await s.checks.showPlan({
    // GitHub takes only so many, and a scanner's must not displace those of the plan.
    annotations: [
      ...annotations.toSorted((a, b) => a.level.localeCompare(b.level)),
      ...annotationsOfReports([...page.results.values()]),
    ],
    commit: view.head,
    conclusion: CONCLUSIONS[sharedGateOf(view).state],
    title: describeGate(view).replaceAll("`", "").replace(/\s+/g, " "),
    summary: renderComment(page, COMMENT_BYTES),
  });
}
