import { push } from "../../domain/advice.js";
import type { Details } from "../../domain/ledger/events.js";
import { planIdOf } from "../../domain/ledger/stack-record.js";
import { stacksInScope } from "../../domain/rules/job-scope.js";
import { selectAmong, type Selector } from "../../domain/rules/selection.js";
import { noteRules } from "../../domain/rules/stack-rules.js";
import type { Ports } from "../ports.js";
import type { Discovered } from "../stacks/discover.js";

/** A change as this run found it: its commits, its affected stacks, and the details of its kind. */
export interface ResolvedChange<Kind extends Details["kind"] = Details["kind"]> extends Discovered {
  version: number;
  details: Details & { kind: Kind };
  /** GitHub has yet to list who pushed some of it, so any approver could be the one. */
  pusherUnknown?: boolean;
}

/** Resolves any kind of change but a pull request, whose version comes from GitHub and whose plans people ask for. */
export async function resolveUnattended<Own extends Details>(
  s: Ports<"ledger" | "rules">,
  found: Discovered,
  details: Own,
) {
  // Nobody is there to ask for a plan.
  for (const stack of found.affected ?? []) stack.autoplan = true;
  noteRules(s.rules, found.affected ?? [], found.stacks);
  const { sequence } = await s.ledger.current();
  return { ...found, version: sequence, details };
}

/** The names of the affected stacks that a command chose. None if the change has a `problem`, which the caller reports. */
export async function chooseAffected(
  s: Ports<"ledger">,
  change: ResolvedChange,
  selector: Selector,
): Promise<string[]> {
  if (change.problem) return [];
  const records = (await s.ledger.current()).changes[change.holder]?.stacks ?? [];
  // A duplicate of a merged pull request lists its stacks until the sweep, and advises commands that name them.
  if (change.details.kind === "pull-request" && change.stacks.size === 0 && records.length > 0) return [];
  const ids = new Map(records.map(({ name, plan }) => [name, plan && planIdOf(plan)]));
  return selectAmong(
    selector,
    [...change.stacks.values()].map(({ stack }) => ({ ...stack, planId: ids.get(stack.name) })),
    {
      all: change.tree?.layout.stacks,
      but: `this ${change.details.kind === "pull-request" ? "pull request" : "change"} does not affect`,
      otherwise: push("change a file of each stack that you want planned"),
    },
  );
}

/** The names of the stacks that this job may work on. */
export const ownStacks = ({ jobScope }: Ports<"jobScope">, { stacks, tree }: ResolvedChange): string[] =>
  stacksInScope(
    jobScope,
    [...stacks.values()].map(({ stack }) => stack),
    tree?.layout.stacks ?? [],
  );
