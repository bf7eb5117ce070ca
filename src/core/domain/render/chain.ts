import { waitsForOthers } from "../ledger/stack-status.js";
import type { StackView } from "../ledger/view.js";
import type { StackResult } from "../plan/results.js";
import { code, some } from "../text/markdown.js";
import { prose } from "../text/prose.js";
import { names, quote } from "../text/quoting.js";
import { labelOf } from "./stack-status.js";

type Link = StackView & Partial<StackResult>;

const changesOf = ({ report }: Link) => report?.summary.changes ?? [];

/** A plan does not list what was applied before it. An empty one may follow an apply of the very same changes. */
const showsAll = (link: Link, attempts: { stack: string }[]): boolean =>
  changesOf(link).length > 0 &&
  attempts.filter(({ stack }) => stack === link.record.name).length <= (link.record.plan?.used ? 1 : 0);

/** Each promotion's environments in order, and the changes that an environment has and the one before it did not. */
export function renderChains(stacks: Link[], attempts: { stack: string }[], maxBytes: number): string {
  const byName = new Map(stacks.map((stack) => [stack.record.name, stack]));
  const passed = new Set(stacks.flatMap(({ record }) => record.after ?? []));
  const chains = stacks
    .filter(({ record }) => record.after && !passed.has(record.name))
    .map((last) => [...(last.record.after ?? []).toReversed().flatMap((name) => byName.get(name) ?? []), last])
    .map((chain) =>
      chain.map(
        ({ record, status }) =>
          `${code(record.name)} (${waitsForOthers(status) ? "waits" : labelOf(status).toLowerCase()})`,
      ),
    )
    .map((links) => `**Promotion:** ${links.join(" → ")}`);

  const news = stacks.flatMap((later) => {
    const earlier = byName.get(later.record.after?.[0] ?? "");
    if (!earlier || !showsAll(earlier, attempts)) return [];
    const tried = new Set(changesOf(earlier).map(({ action, address }) => `${action} ${address}`));
    const untried = changesOf(later).filter(({ action, address }) => !tried.has(`${action} ${address}`));
    if (untried.length === 0) return [];
    const what = names(untried.map(({ action, address }) => `${action} ${address}`));
    return prose(
      `The plan of ${quote(later.record.name)} has changes that the plan of ${quote(earlier.record.name)} lacks: ${what}.`,
    );
  });
  // Not a list, which Markdown would join to the list of applies below it.
  return some([...chains, ...news], maxBytes, "line");
}
