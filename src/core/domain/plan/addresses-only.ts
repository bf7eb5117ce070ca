// Strips a plan and the engine's output down to addresses, for when nothing else may be shown.
import type { FailedCheck } from "./failed-checks.js";
import type { PlanReport } from "./report.js";

const HIDDEN = { kind: "sensitive" } as const;

export const withoutMessages = ({ address }: FailedCheck): FailedCheck => ({ address, messages: [] });

export function withoutValues({ summary, fingerprint, volatile }: PlanReport): PlanReport {
  const changes = summary.changes.map((change) => {
    const { why } = change;
    if (why?.kind !== "attributes") return change;
    return {
      ...change,
      why: { ...why, attributes: why.attributes.map(({ path }) => ({ path, before: HIDDEN, after: HIDDEN })) },
    };
  });
  const blocks = changes.map(({ action, address }) => ({ action, text: `  # ${address}: ${action}` }));
  const failedChecks = summary.failedChecks?.map(withoutMessages);
  return { summary: { ...summary, changes, failedChecks }, diffs: { kind: "cut", blocks }, fingerprint, volatile };
}

/** A provider's headline may quote a value after its first colon, bracket or quote. */
const HEADLINE = /^(?:Error|Warning): [^:"'([]*/;
const PLACE = /^ {2}(?:on .+ line \d+|with [\w.-]+)/;
const PROGRESS =
  /^\S+: (?:Creating|Modifying|Destroying|Reading|(?:Creation|Modifications|Destruction|Read) (?:complete|errored))|^Apply complete.*/;

const WITHHELD = "(planlock could not learn the secrets of a state, so it shows only addresses.)";

const startsOfLines = (output: string, patterns: RegExp[]): string[] =>
  output.split("\n").flatMap((line) => patterns.flatMap((pattern) => pattern.exec(line)?.[0].trimEnd() ?? []));

export const headlinesOf = (output: string): string => startsOfLines(output, [HEADLINE, PLACE, PROGRESS]).join("\n");

/** Leaves out the headlines too, for an output that may hold secrets which planlock does not know. */
export const addressesIn = (output: string): string =>
  output.trim() && [...startsOfLines(output, [PLACE, PROGRESS]), WITHHELD].join("\n");
