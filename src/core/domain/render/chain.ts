import type { StackView } from "../ledger/view.js";
import type { StackResult } from "../plan/results.js";
import { code, some } from "../text/markdown.js";
import { prose } from "../text/prose.js";
import { names, quote } from "../text/quoting.js";
import { labelOf } from "./stack-status.js";

type Link = StackView & Partial<StackResult>;

const changesOf = ({ report }: Link) => report?.summary.changes ?? [];

/** Each promotion's environments in order, and the changes that an environment has and the one before it did not. */
export function renderChains(stacks: Link[], applied: ReadonlySet<string>, maxBytes: number): string {
  const byName = new Map(stacks.map((stack) => [stack.record.name, stack]));
  const passed = new Set(stacks.flatMap(({ record }) => record.after ?? []));
  const chains = stacks
    .filter(({ record }) => record.after && !passed.has(record.name))
    .map((last) => [...(last.record.after ?? []).toReversed().flatMap((name) => byName.get(name) ?? []), last])
    .map((chain) =>
      chain.map(
        ({ record, status }) =>
          `${code(record.name)} (${status.kind === "promotion" ? "waits" : labelOf(status).toLowerCase()})`,
      ),
    )
    .map((links) => `**Promotion:** ${links.join(" → ")}`);

  const news = stacks.flatMap((later) => {
    const earlier = byName.get(later.record.after?.[0] ?? "");
    // Once the earlier environment has been applied and planned again, its report no longer lists the changes that it
    // applied.
    if (!earlier?.report || (applied.has(earlier.record.name) && !earlier.record.plan?.used)) return [];
    const tried = new Set(changesOf(earlier).map(({ action, address }) => `${action} ${address}`));
    const untried = changesOf(later).filter(({ action, address }) => !tried.has(`${action} ${address}`));
    if (untried.length === 0) return [];
    const what = names(untried.map(({ action, address }) => `${action} ${address}`));
    return prose(`${quote(later.record.name)} has changes that ${quote(earlier.record.name)} had not: ${what}.`);
  });
  // Not a list, which Markdown would join to the list of applies below it.
  return some([...chains, ...news], maxBytes, "line");
}
