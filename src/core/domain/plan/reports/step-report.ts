// What a step's `report` said, as reviewers see it. It is scrubbed, and travels unsealed.
import * as z from "zod";
import { Cost, totalOf } from "../../cost.js";

/** The most serious first. */
export const LEVELS = ["error", "warning", "note"] as const;

export const Finding = z.object({
  level: z.enum(LEVELS),
  rule: z.string(),
  message: z.string(),
  /** From the repository's root. Absent where the finding names no file of the repository. */
  file: z.string().optional(),
  line: z.number().optional(),
});
export type Finding = z.infer<typeof Finding>;

export const StepReport = z.object({
  /** The step's command. */
  title: z.string(),
  /** Why the report is not whole, as a sentence. */
  problem: z.string().optional(),
  markdown: z.string().optional(),
  scan: z
    .object({
      counts: z.record(z.enum(LEVELS), z.number()),
      suppressed: z.number(),
      /** The most serious of those that are counted. */
      findings: z.array(Finding),
    })
    .optional(),
  cost: Cost.optional(),
});
export type StepReport = z.infer<typeof StepReport>;

/** Undefined where no step reported a cost, or tried to. */
export function costIn(reports: StepReport[] = []): Cost | undefined {
  const costs = reports.flatMap(({ cost }) => cost ?? []);
  return costs.length > 0 ? totalOf(costs) : undefined;
}
