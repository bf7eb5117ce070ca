// Whether a plan saw all that its upstream stacks are going to change.
import type { Forecast, Gap, OutputName } from "../plan/forecast.js";
import type { Plan } from "../plan/json/parse.js";
import { changedIn, changesOutputs } from "./planned-outputs.js";
import { readersOf, type Assumed } from "./state-reads.js";

export interface Given {
  /** The plan's `terraform_remote_state` blocks were rewritten. */
  rewritten: boolean;
  /** The stacks for which Terragrunt got planned outputs. */
  answered: string[];
  /** The directories of the units whose outputs the stack reads, as far as its code shows. */
  readsOutputsOf: string[];
}

/** `gaps` are those that were known before the plan. */
export function judgeForecast(plan: Plan, upstreams: Assumed[], gaps: Gap[], given: Given): Forecast {
  const hasGivenUp = gaps.some((gap) => !("stack" in gap) && gap.kind !== "targeted");
  const on: string[] = [];
  const found = upstreams.flatMap((upstream): Gap[] => {
    const { stack, dir } = upstream;
    const readers = readersOf(plan, upstream);
    const isAnswered = given.answered.includes(stack);
    const isUnit = isAnswered || given.readsOutputsOf.includes(dir);
    if (readers.length === 0 && !isUnit)
      return upstream.changesObjects || changesOutputs(upstream) ? [{ kind: "unread", stack }] : [];
    if (!changesOutputs(upstream) || hasGivenUp) return [];

    const served = readers.filter(({ isSpelled }) => isSpelled && given.rewritten);
    if (isAnswered || served.length > 0) on.push(stack);
    return served.length < readers.length || isUnit !== isAnswered ? [{ kind: "missed", stack }] : [];
  });
  return { on, gaps: [...gaps, ...found] };
}

/** The changed outputs that each data source of the plan was given. */
export function fedByStates(plan: Plan, upstreams: Assumed[]): Map<string, OutputName[]> {
  const feeds = new Map<string, OutputName[]>();
  for (const upstream of upstreams) {
    const outputs = changedIn(upstream).map(({ name }) => ({ stack: upstream.stack, output: name }));
    for (const { name, isSpelled } of readersOf(plan, upstream))
      if (isSpelled && outputs.length > 0) feeds.set(name, [...(feeds.get(name) ?? []), ...outputs]);
  }
  return feeds;
}
