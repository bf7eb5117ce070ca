import { comment, either, inOrder, openPull, withRemark } from "../advice.js";
import { Contents } from "../ledger/contents.js";
import { attributeMark } from "../ledger/drift.js";
import type { Found, KnownDrift } from "../ledger/drift-state.js";
import { classOf, type Drift, type DriftedObject } from "../plan/drift.js";
import { isRoutine } from "../plan/recurring/recurs.js";
import type { PlanReport } from "../plan/report.js";
import { costIn } from "../plan/reports/step-report.js";
import type { Failure, StackResult } from "../plan/results.js";
import type { Shown } from "../plan/why.js";
import { fitProblem } from "../rules/place.js";
import { renderAdvice } from "../text/advice.js";
import { describeCost } from "../text/cost.js";
import { andMore, code, fullestDraft, table } from "../text/markdown.js";
import { moment, prose, shortCommit } from "../text/prose.js";
import { names, quote } from "../text/quoting.js";
import { COMMENT_BYTES, renderFailure } from "./comment.js";
import { waysOut } from "./drift-remedies.js";
import { renderFindings } from "./findings.js";
import { describeCounts, renderDangers, renderDiffs } from "./plan.js";
import { renderWritesOnDrift } from "./state-writes.js";
import { renderReportLines, renderReportTexts } from "./step-reports.js";

export interface DriftPage {
  stack: string;
  /** Set for a branch other than the default one. */
  branch?: string;
  known: KnownDrift;
  /** The result of the plan that is shown. It is missing once its artifact has expired. */
  result?: StackResult;
  /** The failure of the latest check. */
  failure?: Failure;
  /** The plan has new code, and the rules from before that cannot be met. */
  needsOverride?: boolean;
  contents?: Contents;
  /** As CODEOWNERS rules. */
  owners: string[];
  logUrl: string;
}

const codeOf = ({ sameCode }: Found) => (sameCode ? "applied" : "unrecorded");

/** Whether the issue is open for nothing but `check` blocks. */
function hasNothingToApply({ known: { found }, result }: DriftPage): boolean {
  if (found?.class !== "drifted" || !result?.report?.summary.failedChecks) return false;
  return classOf(result.report.summary, result.drift, found.refreshOnly, codeOf(found)) === "clean";
}

function driftTitle(page: DriftPage): string {
  const { stack, branch, known } = page;
  const { found } = known;
  const subject = branch === undefined ? stack : `${stack} on ${branch}`;
  if (!found) return `The drift check of ${subject} failed`;
  if (hasNothingToApply(page)) return `Failing checks in ${subject}`;
  return found.class === "drifted" ? `Drift in ${subject}` : `Unapplied changes in ${subject}`;
}

/**
 * The drift issue: what differs and since when, what a revert would cost, then the ways out. Diffs get the room that is
 * left.
 */
export function renderDriftIssue(page: DriftPage): { title: string; body: string } {
  const { stack, known, result, failure, owners, logUrl } = page;
  const { found } = known;
  const onlyChecks = hasNothingToApply(page);
  const report = onlyChecks ? undefined : result?.report;
  const above = [
    renderWritesOnDrift(stack, page.contents),
    failure && renderFailedCheck(page, failure),
    ...(found ? (onlyChecks ? renderOnlyChecks(page, found) : [headline(stack, found)]) : []),
    found && !result?.report && "The details of that plan are no longer stored.",
    ...(found && report ? renderFound(page, found, report, result?.drift) : []),
    owners.length > 0 && `**Owner:** ${owners.slice(0, 20).map(mention).join(", ")}`,
    found && report && !page.contents?.blocked && waysOut(stack, found, result?.drift, page.needsOverride),
  ].filter(Boolean);
  const commit = found && !failure ? ` at commit ${code(shortCommit(found.head))}` : "";
  const footer = `<sub>last checked ${moment(known.checkedAt)}${commit} · [full plan and log](${logUrl})</sub>`;

  const room = COMMENT_BYTES - Buffer.byteLength([...above, footer].join("\n\n")) - 2;
  const diffs = report && renderDiffs([{ name: stack, report }], room, logUrl);
  const left = room - Buffer.byteLength(diffs ?? "") - 2;
  const reports = report && renderReportTexts([{ ...result, name: stack }], left);
  return { title: driftTitle(page), body: [...above, diffs, reports, footer].filter(Boolean).join("\n\n") };
}

function renderFailedCheck({ stack, known }: DriftPage, failure: Failure): string {
  const meaning = known.found
    ? "What follows is from the last check that worked."
    : "Nothing is known about drift in this stack until a check works.";
  return [
    `### The check has failed since ${moment(known.failingSince ?? known.checkedAt)}`,
    renderFailure(stack, fitProblem(failure, { kind: "drift" }), 6000),
    `${meaning} ${renderAdvice(comment("plan", { note: "to check again" }))}`,
  ].join("\n\n");
}

const renderOnlyChecks = ({ stack, result }: DriftPage, { since }: Found): string[] => [
  `### ${prose(`${quote(stack)} does not pass its checks`)}\n\nFirst seen ${moment(since)}.`,
  renderFindings([{ ...result, name: stack }], COMMENT_BYTES / 2),
  renderAdvice(
    withRemark(
      "No apply would mend this.",
      either(inOrder("Put right what the checks found", comment("plan")), openPull("that changes them")),
    ),
  ),
];

function headline(stack: string, found: Found): string {
  const [name, since] = [quote(stack), `First seen ${moment(found.since)}.`];
  if (found.class === "drifted") return `### ${prose(`${name} was changed outside its code`)}\n\n${since}`;
  const cause = found.sameCode
    ? "Its files are the same as when it last matched. Look for a changed variable, data source, upstream output, module or provider, or for drift that a refresh has written to the state."
    : "No outside change explains the plan: code was merged and never applied, or a variable or data source has changed.";
  return `### ${prose(`${name} has changes that were never applied`)}\n\n${since} ${cause}`;
}

function renderFound({ stack, known, result }: DriftPage, found: Found, report: PlanReport, drift?: Drift): string[] {
  const objects = drift?.objects ?? [];
  const drifted = new Set(objects.map(({ address }) => address));
  const others = report.summary.changes
    .filter((change) => !drifted.has(change.address) && !isRoutine(change.recurs, codeOf(found)))
    .map(({ address }) => address);
  const cost = costIn(result?.reports);
  const origin = drift?.causes.length
    ? `That may follow from ${names(drift.causes)}, which changed outside.`
    : "No outside change explains that.";
  return [
    renderDangers([{ name: stack, report }], COMMENT_BYTES / 8),
    found.refreshOnly ? "" : twoOwners(objects, known),
    attributeTable(objects, found.refreshOnly),
    drift && others.length > 0 && !found.refreshOnly
      ? prose(`The plan ${objects.length > 0 ? "also " : ""}changes ${names(others)}. ${origin}`)
      : "",
    `**${found.refreshOnly ? "Refresh-only plan, for the state alone" : "Plan"}:** ${describeCounts(report.summary.counts)}.`,
    cost ? `**Change in monthly cost:** ${describeCost(cost)}.` : "",
    renderFindings([{ ...result, name: stack }], COMMENT_BYTES / 16),
    renderReportLines([{ ...result, name: stack }], COMMENT_BYTES / 32),
  ];
}

function twoOwners(objects: DriftedObject[], { mended }: KnownDrift): string {
  const again = objects.flatMap(({ address, kind, attributes }) =>
    (kind === "deleted" ? [""] : attributes.map(({ path }) => path))
      .filter((path) => attributeMark(address, path) in mended)
      .map((path) => (path ? `${address}.${path}` : address)),
  );
  if (again.length === 0) return "";
  const sentence = `${names(again)} drifted again after being put right. Something else manages it too, so another revert will not last.`;
  return `> [!WARNING]\n> **Two owners.** ${prose(sentence)}`;
}

const cell = (value: Shown): string => {
  if (value.kind === "value") return code(value.text);
  return value.kind === "sensitive" ? "(sensitive)" : "(known after apply)";
};

function attributeTable(objects: DriftedObject[], refreshOnly: boolean): string {
  const rows = objects.flatMap(({ address, kind, action, attributes }) => {
    if (kind === "deleted")
      return [[code(address), "", "exists", "**deleted**", refreshOnly ? "Forget it" : "Create it again"]];
    return attributes.map(({ path, declared, live, forces }) => {
      const reverted = action === "replace" ? "Replace it, for another reason" : "Put it back";
      const effect = refreshOnly ? "Record it" : forces ? "**Replace the object**" : reverted;
      return [code(address), code(path), cell(declared), cell(live), effect];
    });
  });
  if (rows.length === 0) return "";
  const columns = ["Object", "Attribute", refreshOnly ? "In the state" : "Declared", "Live", "An apply would"];
  const draft = (shown: number) => table(columns, rows.slice(0, shown)) + andMore(rows.length - shown, "attribute");
  return fullestDraft(rows.length, COMMENT_BYTES / 4, draft) ?? "";
}

/** A real mention, since the owner should hear of it. Only one of a person notifies. */
function mention(rule: string): string {
  const name = rule.slice(rule.indexOf(":") + 1);
  return /^(user|team):[\w.-]+(\/[\w.-]+)?$/.test(rule) ? `@${name}` : code(name);
}

export const renderMended = (stack: string, head: string): string =>
  prose(`A plan of ${quote(stack)} at commit ${quote(shortCommit(head))} is clean.`);

export const renderGone = (stack: string): string => prose(`The branch no longer has a stack ${quote(stack)}.`);
