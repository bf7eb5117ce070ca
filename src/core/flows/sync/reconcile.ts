import { comment } from "../../domain/advice.js";
import { digestOf } from "../../domain/digest.js";
import type { Publication } from "../../domain/ledger/events.js";
import type { Holder } from "../../domain/ledger/holder.js";
import { holdingsOf } from "../../domain/ledger/lock-records.js";
import { tasksDue } from "../../domain/ledger/outbox.js";
import { splitTag, type KnownScope } from "../../domain/ledger/scopes.js";
import { scopeNamedIn } from "../../domain/ledger/seats.js";
import type { OutboxTask } from "../../domain/ledger/state.js";
import { digestOfView, nextView, type ChangeView } from "../../domain/ledger/view.js";
import { COMMENT_BYTES, JOB_SUMMARY_BYTES, renderComment } from "../../domain/render/comment.js";
import { describeGate, explainComment } from "../../domain/render/shared-gate.js";
import { verdictOf } from "../../domain/rules/gate.js";
import { sharedGateOf } from "../../domain/rules/shared-gate.js";
import { sentence } from "../../domain/text/prose.js";
import { UserError } from "../../domain/user-error.js";
import type { Ports, SyncPorts } from "../ports.js";
import { keepLockRecords } from "./lock-records.js";
import { runTask, wake } from "./outbox.js";
import { publish, withholdGate } from "./publish.js";
import { pageOf } from "./reports.js";

const MOST_ROUNDS = 5;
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

export async function reconcile(s: SyncPorts, own?: Holder): Promise<ChangeView | undefined> {
  const published = await converge(s, { own });
  return own === undefined ? undefined : published.get(own);
}

export async function reconcileAll(s: SyncPorts): Promise<void> {
  await converge(s, { everything: true, strict: true });
}

/** Covers every change, for a run that has done its job even if one of them cannot be published. */
export async function reconcileWherePossible(s: SyncPorts): Promise<void> {
  await converge(s, { everything: true });
}

/** For a run whose whole job is other pull requests' gates. */
export async function reconcileOthers(s: SyncPorts, everything: boolean): Promise<void> {
  await converge(s, { everything, strict: true });
}

/** The end of a plan or an apply: reconciles, adds the check run, and sums the pull request up. */
export async function reconcileWithCheck(s: SyncPorts, own: Holder) {
  const view = (await converge(s, { own, check: true })).get(own);
  if (view?.kind !== "pull-request")
    throw new UserError(
      "The pull request was closed while this run worked on it.",
      "See its comment for what it left.",
    );
  const verdict = verdictOf(view);
  const page = renderComment(await pageOf(s, view), JOB_SUMMARY_BYTES);
  return { view, verdict, page, summary: sentence(explainComment(view)) };
}

/**
 * Makes lock records, gates, comments and the outbox's side effects match the ledger. A slower run may overwrite what a faster one
 * published, so each reads the ledger once more afterwards, and goes on until what it published is current.
 */
async function converge(
  s: SyncPorts,
  { own, check, everything, strict }: ReconcileOptions,
): Promise<Map<Holder, ChangeView>> {
  const published = new Map<Holder, ChangeView>();
  const tried = new Set<string>();
  const problems: unknown[] = [];
  const elsewhere = (error: unknown) => {
    problems.push(error);
    s.log.warn(error instanceof UserError ? sentence(error.problem) : String(error));
  };
  let holders = everything ? Object.keys((await s.ledger.current()).changes) : own ? [own] : [];
  let recorded: string | undefined;

  for (let round = 0; round < MOST_ROUNDS; round++) {
    if (recorded !== digestOf(holdingsOf(await s.ledger.current())))
      recorded = digestOf(holdingsOf(await (s.token.writesRecords ? keepLockRecords(s) : s.ledger.current())));
    const ledger = await s.ledger.current();

    const publications: Publication[] = [];
    for (const holder of new Set([...holders, ...s.ledger.takeOutdated()])) {
      const view = nextView(ledger, holder, s.now(), published.get(holder));
      if (!view) continue;
      published.set(holder, view);
      const more = check && holder === own ? () => showCheck(s, view) : undefined;
      const publishing = publish(s, view, { sparingly: everything, more });
      const publication = await (holder === own ? publishing : publishing.catch(elsewhere));
      if (publication) publications.push(publication);
    }

    const tasks: string[] = [];
    for (const due of everything ? ledger.outbox : tasksDue(ledger, s.job.run, s.now())) {
      const isAllowed = due.task.kind === "wake" ? s.token.dispatches : s.token.writesRecords;
      if (!isAllowed || tried.has(due.id)) continue;
      tried.add(due.id);
      const scope = scopeNamedIn(ledger, due.holder);
      await (scope ? taskFor(s, scope, due) : runTask(s, due))?.then(() => tasks.push(due.id), elsewhere);
    }

    if (tasks.length + publications.length > 0) await s.ledger.commit({ kind: "published", tasks, publications });
    else await s.ledger.read();

    const latest = await s.ledger.current();
    holders = [...published].flatMap(([holder, view]) => {
      const now = nextView(latest, holder, s.now(), view);
      return now && digestOfView(now) !== digestOfView(view) ? holder : [];
    });
    if (holders.length === 0 && recorded === digestOf(holdingsOf(latest))) break;
    if (round < MOST_ROUNDS - 1) continue;

    // What this run published last may have replaced something newer, so it must not leave a green gate.
    for (const view of holders.flatMap((holder) => published.get(holder) ?? [])) await withholdGate(s, view, OUTRUN);
    if (own !== undefined && holders.includes(own)) throw UserError.of(OUTRUN);
    elsewhere(UserError.of(OUTRUN));
  }
  if (strict && problems.length > 0) throw problems[0];
  return published;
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
    annotations: annotations.toSorted((a, b) => a.level.localeCompare(b.level)),
    commit: view.head,
    conclusion: CONCLUSIONS[sharedGateOf(view).state],
    title: describeGate(view).replaceAll("`", "").replace(/\s+/g, " "),
    summary: renderComment(page, COMMENT_BYTES),
  });
}
