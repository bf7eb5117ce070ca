import * as z from "zod";
import { digestOf } from "../digest.js";
import { Scrubber } from "../scrubber.js";
import { signsInWithData } from "./closure/sign-in.js";
import { Fingerprint, fingerprintUnder, type FingerprintContext, type FingerprintKeys } from "./fingerprint.js";
import { objectName } from "./json/changes.js";
import type { Plan } from "./json/parse.js";
import { recurringIn } from "./recurring/recurring.js";
import { secretsIn } from "./secrets.js";
import { PlanSummary, summarise } from "./summary.js";
import { cutDiffs, Diffs } from "./text.js";

/** The published part of a plan. It holds no secret, so it travels unsealed. */
export const PlanReport = z.object({
  summary: PlanSummary,
  diffs: Diffs,
  fingerprint: Fingerprint.optional(),
  /** The saved plan holds a value that does not last, so the job that applies must plan again. */
  volatile: z.literal(true).optional(),
});
export type PlanReport = z.infer<typeof PlanReport>;

/** `text` is what `plan -no-color` printed, not yet scrubbed: a masked address could not be found in it. */
export function buildReport(
  plan: Plan,
  text: string,
  scrubber: Scrubber,
  { keys, context }: { keys?: FingerprintKeys; context?: FingerprintContext } = {},
): PlanReport {
  return {
    summary: summarise(plan, scrubber, context && recurringIn(plan, context.source).changes),
    diffs: scrubDiffs(cutDiffs(plan, text), scrubber.with(secretsIn(plan))),
    ...(keys && context && { fingerprint: fingerprintUnder(keys, plan, scrubber, context) }),
    ...(context && isVolatile(plan, context) && { volatile: true }),
  };
}

const isVolatile = ({ variables }: Plan, { source, volatileVariables }: FingerprintContext): boolean =>
  volatileVariables.some((name) => Object.hasOwn(variables, name)) ||
  signsInWithData(source.modules, volatileVariables);

function scrubDiffs(diffs: Diffs, scrubber: Scrubber): Diffs {
  if (diffs.kind === "whole") return { ...diffs, text: scrubber.scrub(diffs.text) };
  return { ...diffs, blocks: diffs.blocks.map((block) => ({ ...block, text: scrubber.scrub(block.text) })) };
}

/** The digest covers no value, so it needs no key and may be kept in the ledger. */
export function summaryDigest({ changes, counts }: PlanSummary): string {
  return digestOf({ counts, changes: changes.map((change) => `${change.action} ${objectName(change)}`).sort() });
}

/** The same in every job, whatever other secrets each has met. */
export const digestOfChanges = (plan: Plan): string => summaryDigest(summarise(plan, new Scrubber()));
