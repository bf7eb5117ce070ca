import { markOf, type StackView } from "../ledger/view.js";
import { riskiestFirst, type Action } from "../plan/json/changes.js";
import type { PlannedChange, PlanSummary } from "../plan/summary.js";
import { fullestDraft, text } from "../text/markdown.js";
import { prose } from "../text/prose.js";
import { nameOf } from "./holder-name.js";
import { circumstancesOf, fateOf, subjectOf, type Tense } from "./plan-sentences.js";

const DANGERS = new Map<Action, string>([
  ["delete", "destroyed"],
  ["replace", "replaced"],
  ["forget", "forgotten"],
  ["invoke", "invoked"],
]);

export const isDanger = (change: PlannedChange): boolean => DANGERS.has(change.action);

/**
 * The alert that lists what cannot be undone, or "" if there is nothing. As room runs out it drops reasons, then
 * counts the addresses that it cannot list. A stack without a name is the only one.
 */
export function renderDangers(
  stacks: readonly { name?: string; report: { summary: PlanSummary }; rival?: StackView["rival"] }[],
  maxBytes: number,
  { tense = "future" }: { tense?: Tense } = {},
): string {
  const dangers = stacks
    .flatMap(({ name, report, rival }) => {
      const place = name === undefined ? "" : ` in **${text(name)}**`;
      return report.summary.changes.filter(isDanger).map((change) => ({
        action: change.action,
        fact: `${subjectOf(change)}${place} ${fateOf(change, tense)}`,
        reason: rivalsPartIn(change, rival) ?? circumstancesOf(change, tense),
      }));
    })
    .sort(riskiestFirst);
  if (dangers.length === 0) return "";

  const explaining = (count: number) =>
    alert(dangers.map(({ fact, reason }, index) => `${fact}${index < count ? reason : ""}.`));
  const listing = (count: number) =>
    alert([...dangers.slice(0, count).map(({ fact }) => `${fact}.`), tally(dangers.slice(count), count > 0, tense)]);

  const bare = explaining(0);
  return Buffer.byteLength(bare) <= maxBytes
    ? (fullestDraft(dangers.length, maxBytes, explaining) ?? bare)
    : (fullestDraft(dangers.length - 1, maxBytes, listing) ?? "");
}

/** The engine says that such an object is no longer in the configuration, where it never was. */
const rivalsPartIn = ({ action, address }: PlannedChange, rival: StackView["rival"]): string | undefined =>
  action === "delete" && rival?.touched.includes(markOf(address))
    ? `, because ${prose(nameOf(rival.holder))} applied it and has not merged`
    : undefined;

function alert(sentences: string[]): string {
  const bullet = sentences.length > 1 ? "- " : "";
  return ["> [!CAUTION]", ...sentences.map((sentence) => `> ${bullet}${sentence}`)].join("\n");
}

/** "**12 more will be destroyed, 1 more will be replaced.**" */
function tally(rest: { action: Action }[], afterOthers: boolean, tense: Tense): string {
  const parts = [...DANGERS].flatMap(([action, fate]) => {
    const count = rest.filter((danger) => danger.action === action).length;
    const past = count === 1 ? "was" : "were";
    return count === 0 ? [] : `${count}${afterOthers ? " more" : ""} ${tense === "future" ? "will be" : past} ${fate}`;
  });
  return `**${parts.join(", ")}.**`;
}
