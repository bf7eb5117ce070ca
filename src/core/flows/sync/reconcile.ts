import { digestOf } from "../../domain/digest.js";
import type { Publication } from "../../domain/ledger/events.js";
import type { Holder } from "../../domain/ledger/holder.js";
import { tasksDue } from "../../domain/ledger/outbox.js";
import { digestOfView, viewOf, type ChangeView } from "../../domain/ledger/view.js";
import { COMMENT_BYTES, JOB_SUMMARY_BYTES, renderComment } from "../../domain/render/comment.js";
import { explainVerdict } from "../../domain/render/verdict.js";
import { gateStateOf, verdictOf } from "../../domain/rules/gate.js";
import { sentence } from "../../domain/text/prose.js";
import { UserError } from "../../domain/user-error.js";
import type { Services } from "../ports.js";
import { keepLockRecords } from "./lock-records.js";
import { runTask } from "./outbox.js";
import { pageOf, publish } from "./publish.js";

const MOST_ROUNDS = 5;
const CONCLUSIONS = { success: "success", pending: "neutral", failure: "failure" } as const;

interface ReconcileOptions {
  /** The pull request that this run is for. Failing to publish it fails the run. */
  own?: Holder;
  /** Also publishes its check run. */
  check?: boolean;
  /** Looks at every pull request and errand, whoever changed it. */
  everything?: boolean;
  /** Failing to publish anything fails the run. */
  strict?: boolean;
}

export async function reconcile(s: Services, own?: Holder): Promise<ChangeView | undefined> {
  return (await converge(s, { own })).get(own ?? "");
}

export async function reconcileAll(s: Services): Promise<void> {
  await converge(s, { everything: true, strict: true });
}

/** For a run whose whole job is other pull requests' gates. */
export async function reconcileOthers(s: Services, everything: boolean): Promise<void> {
  await converge(s, { everything, strict: true });
}

/** The end of a plan or an apply: reconciles, adds the check run, and sums the pull request up. */
export async function conclude(s: Services, own: Holder) {
  const view = (await converge(s, { own, check: true })).get(own);
  if (!view)
    throw new UserError(
      "The pull request was closed while this run worked on it.",
      "See its comment for what it left.",
    );
  const verdict = verdictOf(view);
  const page = renderComment(await pageOf(s, view), JOB_SUMMARY_BYTES);
  return { view, verdict, page, summary: sentence(explainVerdict(verdict, view)).trim() };
}

/**
 * Makes lock records, gates, comments and errands match the ledger. A slower run may overwrite what a faster one
 * published, so each reads the ledger once more afterwards, and goes on until what it published is current.
 */
async function converge(
  s: Services,
  { own, check, everything, strict }: ReconcileOptions,
): Promise<Map<Holder, ChangeView>> {
  const published = new Map<Holder, ChangeView>();
  const tried = new Set<string>();
  const problems: unknown[] = [];
  const elsewhere = (error: unknown) => {
    problems.push(error);
    s.log.warn(error instanceof UserError ? `${error.message} ${error.remedy}` : String(error));
  };
  let due = everything ? Object.keys((await s.books.current()).pulls) : own ? [own] : [];
  let recorded: string | undefined;

  for (let round = 0; round < MOST_ROUNDS; round++) {
    if (recorded !== digestOf((await s.books.current()).records))
      recorded = digestOf(
        (await (s.defers === "records and errands" ? s.books.current() : keepLockRecords(s))).records,
      );
    const ledger = await s.books.current();

    const publications: Publication[] = [];
    for (const holder of new Set([...due, ...s.books.takeOutdated()])) {
      const view = viewOf(ledger, holder, s.now());
      if (!view) continue;
      published.set(holder, view);
      const more = check && holder === own ? () => showCheck(s, view) : undefined;
      const publishing = publish(s, view, { sparingly: everything, more });
      const publication = await (holder === own ? publishing : publishing.catch(elsewhere));
      if (publication) publications.push(publication);
    }

    const errands: string[] = [];
    for (const errand of everything ? ledger.errands : tasksDue(ledger, s.job.run, s.now())) {
      const deferred = s.defers === "records and errands" || (s.defers && errand.task.kind === "wake");
      if (deferred || tried.has(errand.id)) continue;
      tried.add(errand.id);
      await runTask(s, errand).then(() => errands.push(errand.id), elsewhere);
    }

    if (errands.length + publications.length > 0) await s.books.commit({ kind: "settled", errands, publications });
    else await s.books.read();

    const latest = await s.books.current();
    due = [...published].flatMap(([holder, view]) => {
      const now = viewOf(latest, holder, s.now());
      return now && digestOfView(now) !== digestOfView(view) ? holder : [];
    });
    if (due.length === 0 && recorded === digestOf(latest.records)) break;
  }
  if (strict && problems.length > 0) throw problems[0];
  return published;
}

async function showCheck(s: Services, view: ChangeView): Promise<void> {
  const [verdict, page] = [verdictOf(view), await pageOf(s, view)];
  const annotations = [...page.results.values()].flatMap(({ annotations }) => annotations);
  await s.checks.showPlan({
    annotations: annotations.toSorted((a, b) => a.level.localeCompare(b.level)),
    commit: view.head,
    conclusion: CONCLUSIONS[gateStateOf(verdict)],
    title: explainVerdict(verdict, view).cause.replaceAll("`", "").replace(/\s+/g, " "),
    summary: renderComment(page, COMMENT_BYTES),
  });
}
