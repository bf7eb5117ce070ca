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

export const headlinesOf = (output: string): string =>
  output
    .split("\n")
    .flatMap((line) => (HEADLINE.exec(line) ?? PLACE.exec(line) ?? PROGRESS.exec(line))?.[0].trimEnd() ?? [])
    .join("\n");
