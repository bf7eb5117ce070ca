// What steps have reported: a line for each report, their folded texts, and their findings as annotations.
import type { Annotation } from "../plan/annotations.js";
import { LEVELS, type Finding, type StepReport } from "../plan/reports/step-report.js";
import { andMore, blockquote, code, details, fitBytes, fullestDraft, plural, some, text } from "../text/markdown.js";
import { prose } from "../text/prose.js";

interface Reporting {
  name: string;
  reports?: StepReport[];
}
type Scan = NonNullable<StepReport["scan"]>;

const SMALLEST_TEXT = 1500;

const reportsOf = (stacks: Reporting[]) =>
  stacks.flatMap(({ name, reports = [] }) => reports.map((report) => ({ ...report, name })));

/** The reports that are not whole, then what each scan found. These show however large the plan is. */
export function renderReportLines(stacks: Reporting[], maxBytes: number): string {
  const lines = reportsOf(stacks)
    .toSorted((a, b) => Number(!a.problem) - Number(!b.problem))
    .flatMap(({ name, title, problem, scan }) => {
      const said = [problem && `**Incomplete.** ${prose(problem)}`, scan && describeScan(scan)].filter(Boolean);
      return said.length > 0 ? `- ${code(name)}, ${code(title)}: ${said.join(" ")}` : [];
    });
  return lines.length > 0 ? `**Reports**\n\n${some(lines, maxBytes, "report", "\n")}` : "";
}

function describeScan({ counts, suppressed }: Scan): string {
  const found = LEVELS.flatMap((level) => (counts[level] > 0 ? plural(counts[level], level) : []));
  return `${found.join(", ") || "No findings"}${suppressed > 0 ? ` (${suppressed} suppressed)` : ""}.`;
}

/** Each report gets an equal share of the room. */
export function renderReportTexts(stacks: Reporting[], maxBytes: number): string {
  const reports = reportsOf(stacks).filter(({ markdown, scan }) => markdown ?? scan?.findings.length);
  const share = Math.max(SMALLEST_TEXT, Math.floor(maxBytes / reports.length) - 2);
  const sections = reports.map(({ name, title, markdown = "", scan }) => {
    const folded = (body: string) => details(`${text(name)}: ${text(title)}`, body);
    const room = share - Buffer.byteLength(folded(""));
    return folded((scan ? listFindings(scan, room) : quoteMarkdown(markdown, room)) ?? "See the log.");
  });
  return some(sections, maxBytes, "report");
}

function quoteMarkdown(markdown: string, maxBytes: number): string | undefined {
  const size = Buffer.byteLength(markdown);
  const draft = (bytes: number) =>
    blockquote(fitBytes(markdown, bytes)) + (bytes < size ? "\n\nThis report is cut short: see the log." : "");
  return fullestDraft(size, maxBytes, draft);
}

function listFindings({ counts, findings }: Scan, maxBytes: number): string | undefined {
  const lines = findings.map(({ level, rule, message, file, line }) => {
    const what = [`**${level}**`, rule && code(rule), file && `at ${code(line ? `${file}:${line}` : file)}`];
    return `- ${what.filter(Boolean).join(" ")}${message && `: ${text(message)}`}`;
  });
  const all = LEVELS.reduce((sum, level) => sum + counts[level], 0);
  return fullestDraft(
    lines.length,
    maxBytes,
    (shown) => lines.slice(0, shown).join("\n") + andMore(all - shown, "finding"),
  );
}

const ANNOTATED_AS = { error: "failure", warning: "warning", note: "notice" } as const;

/** The most serious first. Stacks that share a file report its findings once. */
export function annotationsOfReports(stacks: Pick<Reporting, "reports">[]): Annotation[] {
  const found = stacks.flatMap(({ reports = [] }) => reports.flatMap(({ scan }) => scan?.findings ?? []));
  const distinct = [...new Map(found.map((finding) => [JSON.stringify(finding), finding])).values()];
  return LEVELS.flatMap((level) => distinct.filter((finding) => finding.level === level)).flatMap(annotationOf);
}

function annotationOf({ level, rule, message, file, line = 1 }: Finding): Annotation | [] {
  const title = rule || "Finding";
  return file ? { path: file, line, level: ANNOTATED_AS[level], title, message: message || title } : [];
}
