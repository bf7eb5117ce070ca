import { digestOf } from "../digest.js";
import { riskiestFirst, type Action } from "../plan/json/changes.js";
import type { PlanReport } from "../plan/report.js";
import { groupBy } from "../stacks/group-by.js";
import { details, fence, fullestDraft, plural, text } from "../text/markdown.js";
import { joined } from "../text/quoting.js";
import { describeCounts, riskOf } from "./plan-counts.js";

export interface StackReport {
  name: string;
  report: PlanReport;
}

const NAMES_LISTED = 10;

interface Diff {
  stack: StackReport;
  action: Action;
  text: string;
}

/** A folded diff for each stack, riskiest first. As room runs out, whole diffs are replaced by a link, safest first. */
export function renderDiffs(stacks: readonly StackReport[], maxBytes: number, fullPlanUrl: string): string {
  const ranked = withoutRepeats(stacks).toSorted(
    (a, b) => riskOf(b.report.summary.counts) - riskOf(a.report.summary.counts),
  );
  const all = ranked.flatMap(diffsOf).sort(riskiestFirst);

  const draft = (shown: Diff[]): string => {
    const texts = new Map(ranked.map((stack) => [stack, [] as string[]]));
    for (const diff of shown) texts.get(diff.stack)?.push(diff.text);
    const folds = [...texts].flatMap(([stack, diffs]) => (diffs.length > 0 ? fold(stack, diffs) : []));
    const missing = all.length - shown.length;
    const link = `${plural(missing, "diff")} did not fit here: see the [full plan](${fullPlanUrl}).`;
    return (missing > 0 ? [...folds, link] : folds).join("\n\n");
  };

  // A diff that cannot fit even alone must not take all the safer ones with it.
  const possible = all.filter((diff) => Buffer.byteLength(fold(diff.stack, [diff.text])) <= maxBytes);
  return fullestDraft(possible.length, maxBytes, (count) => draft(possible.slice(0, count))) ?? "";
}

/** A provider or module bump gives many stacks the same diff, which is read once. */
function withoutRepeats(stacks: readonly StackReport[]): StackReport[] {
  const alike = groupBy(stacks, ({ report }) => [digestOf([report.diffs, report.summary.errored])]);
  return [...alike.values()].flatMap(([first, ...others]) => {
    if (!first) return [];
    const listed = [first, ...others].slice(0, NAMES_LISTED).map(({ name }) => name);
    const more = others.length >= NAMES_LISTED ? [`${others.length + 1 - NAMES_LISTED} more`] : [];
    return { ...first, name: others.length > 0 ? `${joined([...listed, ...more])}, each` : first.name };
  });
}

function diffsOf(stack: StackReport): Diff[] {
  const { diffs, summary } = stack.report;
  const blocks = diffs.kind === "cut" ? diffs.blocks : [{ action: summary.changes[0]?.action ?? "unknown", ...diffs }];
  return blocks.map((block) => ({ stack, action: block.action, text: colourable(block.text) }));
}

function fold({ name, report: { summary } }: StackReport, diffs: string[]): string {
  const verdict = summary.errored ? "incomplete, the plan failed" : describeCounts(summary.counts);
  return details(`${text(name)}: ${verdict}`, fence(diffs.join("\n\n"), "diff"));
}

const MARKED = /^( +)([-+~]) /;

/** GitHub colours a line by its first character, and knows `!` where the engine writes `~`. */
function colourable(diff: string): string {
  /** The column of the `EOT` that will close the heredoc we are in. */
  let heredoc: number | undefined;

  const lines = diff.split("\n").map((line) => {
    const [, indent = "", marker] = MARKED.exec(line) ?? [];
    // A heredoc has one column for markers. A dash further in is content, such as an item of a YAML list.
    const isMarked = marker !== undefined && (heredoc === undefined || indent.length === heredoc + 2);

    if (heredoc === undefined && line.endsWith("<<-EOT")) heredoc = isMarked ? indent.length + 2 : line.search(/\S/);
    else if (heredoc !== undefined && line.search(/\S/) === heredoc) heredoc = undefined;

    // Left alone, create-before-destroy would be as green as a plain create.
    if (line.startsWith("+/-")) return `! ${line}`;
    return isMarked ? marker.replace("~", "!") + indent + line.slice(indent.length + 1) : line;
  });
  return lines.join("\n");
}
