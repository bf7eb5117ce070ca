import * as z from "zod";
import { documentIn } from "../json-document.js";

export const PolicyVerdict = z.object({ denials: z.array(z.string()), warnings: z.array(z.string()) });
export type PolicyVerdict = z.infer<typeof PolicyVerdict>;

const Messages = z.array(z.object({ msg: z.string() })).default([]);
const Results = z.array(
  z.object({ successes: z.number().default(0), failures: Messages, warnings: Messages, exceptions: Messages }),
);

/** Reads `conftest test --output json`. Undefined unless some rule was evaluated: no rule is not a pass. */
export function parseConftest(json: string): PolicyVerdict | undefined {
  const results = Results.safeParse(documentIn(json)).data ?? [];
  const messages = (kind: "failures" | "warnings" | "exceptions") =>
    [...new Set(results.flatMap((result) => result[kind].map(({ msg }) => msg)))].sort();
  const [denials, warnings] = [messages("failures"), messages("warnings")];
  const evaluated =
    results.some(({ successes }) => successes > 0) ||
    denials.length + warnings.length + messages("exceptions").length > 0;
  return evaluated ? { denials, warnings } : undefined;
}
