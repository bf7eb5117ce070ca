import type { StackReport } from "../plan/alike.js";
import type { Handover } from "../plan/handovers.js";
import { some } from "../text/markdown.js";
import { subjectOf } from "./plan-sentences.js";
import { stackNames } from "./stack-names.js";

/** The note that takes the caution's place for objects that only change stacks. */
export function renderHandovers(handovers: Handover[], unapplied: Set<string>, maxBytes: number): string {
  const lines = handovers.map(({ from, to }) => {
    const [was, is] = [subjectOf(from.change), subjectOf(to.change)];
    const left = [from.stack, to.stack].filter((stack) => unapplied.has(stack));
    const way = `from ${stackNames([from.stack])} to ${stackNames([to.stack])}${was === is ? "" : `, as ${is}`}`;
    const rest = left.length === 1 ? ` Apply ${stackNames(left)} to finish that.` : "";
    return `${handovers.length > 1 ? "- " : ""}${was} ${left.length > 0 ? "moves" : "moved"} ${way}.${rest}`;
  });
  return lines.length > 0 ? `> [!NOTE]\n${some(lines, maxBytes, "move", "\n").replace(/^/gm, "> ")}` : "";
}

/** The stacks as the caution is to see them. */
export function withoutHandedOver<Stack extends StackReport>(stacks: Stack[], handovers: Handover[]): Stack[] {
  const moved = new Set(handovers.map(({ from }) => from.change));
  return stacks.map((stack) => {
    const changes = stack.report.summary.changes.filter((change) => !moved.has(change));
    return { ...stack, report: { ...stack.report, summary: { ...stack.report.summary, changes } } };
  });
}
