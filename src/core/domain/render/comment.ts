import { Advice, comment } from "../advice.js";
import { hasIssue, overtakenOf, problemOf } from "../ledger/change.js";
import { describeException, planIdOf } from "../ledger/stack-record.js";
import { digestOfPreviews, markOf, type ChangeView, type StackView } from "../ledger/view.js";
import type { Counts } from "../plan/counts.js";
import type { Failure, Note, StackResult } from "../plan/results.js";
import { verdictOf } from "../rules/gate.js";
import { fitProblem, placeOf, type Place } from "../rules/place.js";
import { renderAdvice } from "../text/advice.js";
import { andMore, code, details, fence, fitBytes, fullestDraft, plural, some, table, text } from "../text/markdown.js";
import { moment, problemProse, prose, shortCommit } from "../text/prose.js";
import { names, quote } from "../text/quoting.js";
import { stacksAsShown } from "./applied-later.js";
import { renderChains } from "./chain.js";
import { renderFindings } from "./findings.js";
import { nameOf } from "./holder-name.js";
import { describeCounts, renderDangers, renderDiffs, riskOf } from "./plan.js";
import { explainStored } from "./refusals.js";
import { renderRollbackOf } from "./rollback.js";
import { renderScope } from "./scopes.js";
import { explainComment } from "./shared-gate.js";
import { labelOf } from "./stack-status.js";

/** GitHub's limits, less room for the marker and for masks that are longer than their secrets. */
export const COMMENT_BYTES = 64_000;
export const JOB_SUMMARY_BYTES = 1_000_000;

export interface Page {
  view: ChangeView;
  /** By stack name. A result is missing once its artifact has expired. */
  results: Map<string, StackResult>;
  runUrl: (run: number) => string;
  /** A note on the parts of the change that no plan shows. */
  note?: string;
  /** The issue of the view's `outstandingIn`. */
  issue?: number;
}

interface Shown extends StackView, Partial<StackResult> {
  name: string;
}

/** The plan comment: what cannot be undone, who acts next, then each stack. Diffs get the room that is left. */
export function renderComment({ view, results, runUrl, note, issue }: Page, maxBytes: number): string {
  const stacks = stacksAsShown(view).map((stack): Shown => ({
    ...stack,
    ...results.get(stack.record.name),
    name: stack.record.name,
  }));
  const listed = stacks.filter(({ status }) => status.kind !== "unchanged").toSorted((a, b) => risk(b) - risk(a));
  const planned = listed.flatMap(({ name, report, record: { plan }, status, rival }) =>
    report && (plan?.outcome === "changes" || (status.kind === "upstream" && report.summary.hasChanges))
      ? { name, report, rival, applied: plan?.used === "applied" || status.kind === "applied" }
      : [],
  );
  const runs = stacks.flatMap(({ record }) => record.planning?.job.run ?? record.plan?.report.run ?? []);
  const logUrl = runs.length > 0 ? runUrl(Math.max(...runs)) : undefined;

  const place = placeOf(view.holder);
  const { cause, remedy: usual } = explainComment(view);
  const previews = isWaiter(view) ? previewsMark(view) : "";
  // No approval counts for a plan that nobody can read.
  const lost = view.state === "open" && !problemOf(view) ? listed.filter(isUnreadable).map(({ name }) => name) : [];
  const remedy =
    lost.length > 0 ? comment("plan", { note: `, since the diff of ${names(lost)} is no longer stored` }) : usual;
  const [heading, next, warning] = [headingOf(cause), nextOf(view, remedy), undoWarning(listed)];
  const top = previews ? [heading, ...next, warning, previews] : [heading, warning];
  const middle = [
    ...(previews ? [] : next),
    some(
      ((hasIssue(view) && !overtakenOf(view) && view.outstanding) || []).map(
        (reason) => `- ${problemProse(explainStored(place, reason))}`,
      ),
      maxBytes / 16,
      "reason",
      "\n",
    ),
    issue && `#${issue} says what is outstanding, and what it needs.`,
    view.gateSetter &&
      view.state === "open" &&
      `> [!NOTE]\n> ${view.gateSetter} has the same commit and base, so it sets the gate of both. Close the one that you do not need.`,
    note && `> [!NOTE]\n> ${prose(note)}`,
    renderFindings(stacks, maxBytes / 12),
    stackTable(listed, place, maxBytes / 7),
    renderChains(stacks, view.history, maxBytes / 16),
    some(
      stacks.flatMap(({ name, rollback }) => (rollback ? renderRollbackOf(name, rollback, maxBytes / 10) : [])),
      maxBytes / 8,
      "stack",
    ),
    failures(listed, place, maxBytes / 7),
    history(view, runUrl, maxBytes / 12),
    notes(stacks, maxBytes / 8),
  ];
  const footer = footerOf(view, stacks.length - listed.length, logUrl);

  let room = maxBytes - Buffer.byteLength([...top, ...middle, footer].join("\n\n")) - 6;
  const fit = (render: (bytes: number) => string) => {
    const section = render(room);
    room -= Buffer.byteLength(section);
    return section;
  };
  // Some room is kept for the link to the diffs that do not fit.
  const coming = fit((bytes) =>
    renderDangers(
      planned.filter(({ applied }) => !applied),
      bytes - 500,
    ),
  );
  const done = fit((bytes) =>
    renderDangers(
      planned.filter(({ applied }) => applied),
      bytes - 500,
      { tense: "past" },
    ),
  );
  const diffs = fit((bytes) => renderDiffs(planned, bytes, logUrl ?? ""));
  return [...top, coming, done, ...middle, diffs, footer].filter(Boolean).join("\n\n");
}

const headingOf = (cause: string): string =>
  /\n|.{200}/.test(cause) ? `### Blocked\n\n${prose(cause)}` : `### ${prose(cause.replace(/\.$/, ""))}`;

const nextOf = ({ shared }: ChangeView, remedy: Advice | undefined) => [
  shared && renderScope(shared.own),
  remedy && `**Next:** ${prose(renderAdvice(remedy))}`,
];

const isWaiter = (view: ChangeView): boolean => view.kind === "pull-request" && verdictOf(view).kind === "waiting";

/** In a waiter's comment, all that depends on the queue comes before this line. */
const previewsMark = (view: ChangeView): string => `<!-- planlock:previews ${digestOfPreviews(view)} -->`;

/**
 * A waiter's comment with its new place in the queue, made from its text as it is, so that no report is downloaded.
 * Undefined if more than the place has changed, or if a report must show what the waiter would undo.
 */
export function withNewPlace(view: ChangeView, text: string): string | undefined {
  const at = isWaiter(view) ? text.indexOf(`\n\n${previewsMark(view)}\n\n`) : -1;
  if (at < 0 || view.stacks.some(({ rival }) => rival?.touched.length)) return undefined;
  const { cause, remedy } = explainComment(view);
  const moved = [headingOf(cause), ...nextOf(view, remedy)].filter(Boolean).join("\n\n") + text.slice(at);
  return Buffer.byteLength(moved) <= COMMENT_BYTES ? moved : undefined;
}

const isUnreadable = ({ record, status, report }: Shown): boolean =>
  !report && record.plan?.outcome === "changes" && (status.kind === "ready" || status.kind === "on-merge");

function risk({ record: { plan } }: Shown): number {
  return plan?.counts && plan.outcome === "changes" ? riskOf(plan.counts) : Number.MAX_SAFE_INTEGER;
}

/** A waiter's tree lacks what the holder has applied but not merged, so its plan reverts that. */
function undoWarning(stacks: Shown[]): string {
  const lines = stacks.flatMap(({ name, rival, report }) => {
    const touched = new Set(rival?.touched);
    const undone = report?.summary.changes
      .map(({ address }) => address)
      .filter((address) => touched.has(markOf(address)));
    if (!rival || !undone?.length) return [];
    return `> ${prose(`The plan of ${quote(name)} would undo what ${nameOf(rival.holder)} has applied and not yet merged: ${names(undone)}.`)}`;
  });
  return lines.length > 0 ? `> [!WARNING]\n${lines.slice(0, 3).join("\n>\n")}` : "";
}

function stackTable(stacks: Shown[], place: Place, maxBytes: number): string {
  if (stacks.length === 0) return "";
  const cell = (count = 0, loud = false) => (count === 0 ? "" : loud ? `**${count}**` : String(count));
  const other = (counts: Counts) => counts.import + counts.move + counts.forget + counts.outputs + counts.invoke;
  const rows = stacks.map(({ name, record: { plan }, status, report }) => {
    const counts = plan?.outcome === "changes" ? plan.counts : undefined;
    // Away from a pull request, breaking glass on a denied plan takes its id.
    const isNamed = status.kind === "ready" || (status.kind === "denied" && place.kind !== "pull-request");
    const id = plan && isNamed ? ` as ${code(planIdOf(plan))}` : "";
    const lost = counts && !report ? " (its diff is no longer stored)" : "";
    const numbers = [
      cell(counts?.delete, true),
      cell(counts?.replace, true),
      cell(counts?.update),
      cell(counts?.create),
    ];
    return [code(name), ...numbers, cell(counts && other(counts)), labelOf(status) + id + lost];
  });
  const numeric = ["Destroy", "Replace", "Update", "Add", "Other"].map((title) => ({ title, align: "right" as const }));
  const draft = (shown: number) =>
    table(["Stack", ...numeric, "Status"], rows.slice(0, shown)) + andMore(rows.length - shown, "stack");
  return fullestDraft(rows.length, maxBytes, draft) ?? "";
}

export const renderFailure = (name: string, failure: Failure, maxBytes: number): string =>
  `**${text(name)}:** ${problemProse(failure)}${failure.output && `\n\n${fence(fitBytes(failure.output.trim(), maxBytes))}`}`;

function failures(stacks: Shown[], place: Place, maxBytes: number): string {
  const sections = stacks.flatMap(({ name, failure, report, status }) => {
    if (!failure) return [];
    const section = renderFailure(name, fitProblem(failure, place), maxBytes / 2);
    // A preview often fails only because the outputs that it reads do not exist yet.
    return status.kind === "upstream"
      ? details(`${text(name)}: ${report ? "only a preview" : "no preview"} until its upstream is applied`, section)
      : section;
  });
  return some(sections, maxBytes, "failure");
}

function history({ history }: ChangeView, runUrl: Page["runUrl"], maxBytes: number): string {
  const verbs = { applied: "Applied", failed: "Failed to apply", interrupted: "Interrupted while applying" };
  const people = (logins: string[]) => logins.map((login) => `@${text(login)}`).join(", ");
  const lines = history
    .toReversed()
    .map(({ outcome, stack, counts, plan, head, by, approvers, exception, at, job }) => {
      const what = `${code(stack)}, plan ${code(plan)}${counts && riskOf(counts) > 0 ? ` (${describeCounts(counts)})` : ""}`;
      const approval = approvers.length > 0 ? `approved by ${people(approvers)}` : "without approval";
      const who = `by ${people([by])}, ${approval}${exception ? ` (${text(describeException(exception))})` : ""}`;
      return `- ${verbs[outcome]} ${what} at ${code(shortCommit(head))} ${who}, [${moment(at)}](${runUrl(job.run)}).`;
    });
  return some(lines, maxBytes, "earlier attempt", "\n");
}

export const renderNote = (name: string, { title, output }: Note, maxBytes: number): string =>
  details(`${text(name)}: ${text(fitBytes(title, 200))}`, fence(fitBytes(output.trim(), maxBytes)));

const notes = (stacks: Shown[], maxBytes: number): string =>
  some(
    stacks.flatMap(({ name, notes = [] }) => notes.map((note) => renderNote(name, note, maxBytes / 2))),
    maxBytes,
    "output",
  );

function footerOf({ head, held, state }: ChangeView, unchanged: number, logUrl: string | undefined): string {
  const parts = [
    unchanged > 0 && `${plural(unchanged, "stack")} unchanged`,
    held.length > 0 && state === "open" && prose(`holds the lock on ${names(held)}`),
    `commit ${code(shortCommit(head))}`,
    logUrl && `[full plan and log](${logUrl})`,
  ];
  return `<sub>${parts.filter(Boolean).join(" · ")}</sub>`;
}
