import type { Finding } from "../setup/diagnosis.js";
import { plural, table, text } from "../text/markdown.js";
import { problemProse, prose, sentence } from "../text/prose.js";

const statusOf = ({ problems, skipped }: Finding) => (problems.length > 0 ? "FAILED" : skipped ? "skipped" : "ok");

export function summariseFindings(findings: Finding[]): string {
  const count = (status: string) => findings.filter((finding) => statusOf(finding) === status).length;
  return `${plural(count("ok"), "check")} passed, ${count("FAILED")} failed, ${count("skipped")} skipped.`;
}

export const findingLines = (findings: Finding[]): string[] =>
  findings.flatMap((finding) => [
    `${statusOf(finding).padEnd(8)} ${finding.what}`,
    ...[...finding.problems.map(sentence), finding.skipped ?? []].flat().map((line) => `         ${line}`),
  ]);

export function renderFindingsTable(findings: Finding[]): string {
  const oneLine = (message: string) => message.replace(/\s+/g, " ");
  const rows = findings.map((finding) => [
    text(finding.what),
    finding.problems.length > 0 ? "**Failed**" : statusOf(finding),
    [
      ...finding.problems.map(({ cause, remedy }) => problemProse({ cause: oneLine(cause), remedy })),
      prose(finding.skipped ?? ""),
    ].join(" "),
  ]);
  return `### ${summariseFindings(findings)}\n\n${table(["Check", "Result", "What to do"], rows)}`;
}
