import { totalOf, unknownCost, type Cost } from "../cost.js";
import type { StackView } from "../ledger/view.js";
import { describeCost } from "../text/cost.js";
import { andMore, code, fullestDraft, plural, table } from "../text/markdown.js";

/** What each stack does to the monthly bill, and the total. Empty where no step reports a cost and no rule asks for one. */
export function renderCosts(stacks: StackView[], maxBytes: number): string {
  const due = stacks.filter(({ record, status }) => record.plan?.outcome !== "empty" && status.kind !== "abandoned");
  if (!due.some(mindsCost)) return "";
  const rows = due
    .map((stack) => ({ name: stack.record.name, cost: costOf(stack) }))
    .sort((a, b) => weight(b.cost) - weight(a.cost));
  const total = rows.length > 1 ? [["**Total**", `**${describeTotal(rows.map(({ cost }) => cost))}**`]] : [];
  const cells = rows.map(({ name, cost }) => [code(name), describeCost(cost)]);
  const columns = ["Stack", { title: "Change in monthly cost", align: "right" as const }];
  const draft = (shown: number) =>
    table(columns, [...cells.slice(0, shown), ...total]) + andMore(rows.length - shown, "stack");
  return fullestDraft(rows.length, maxBytes, draft) ?? "";
}

const mindsCost = ({ record: { plan } }: StackView): boolean =>
  !!plan?.cost || !!plan?.needs?.some((need) => typeof need !== "string" && need.because?.kind === "costs");

const costOf = ({ record: { plan } }: StackView): Cost =>
  plan?.outcome === "changes" ? (plan.cost ?? unknownCost("missing")) : unknownCost("no-plan");

const weight = (cost: Cost): number => (cost.kind === "known" ? Math.abs(cost.change) : Number.MAX_SAFE_INTEGER);

function describeTotal(costs: Cost[]): string {
  const known = costs.filter(({ kind }) => kind === "known");
  if (known.length === 0) return "unknown";
  const sum = totalOf(known);
  if (known.length === costs.length || sum.kind === "unknown") return describeCost(sum);
  return `unknown: ${describeCost(sum)} without ${plural(costs.length - known.length, "stack")}`;
}
