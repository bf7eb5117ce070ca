import * as z from "zod";
import { Cost } from "./cost.js";
import { digestOf, isSameData } from "./digest.js";

/** A requirement that `count` of the people in `from` approve. */
export const Quorum = z.object({
  count: z.number(),
  /** Empty for any writer. */
  from: z.array(z.string()),
  because: z
    .discriminatedUnion("kind", [
      z.object({ kind: z.literal("destroys"), count: z.number() }),
      z.object({ kind: z.literal("costs"), cost: Cost }),
      z.object({ kind: z.literal("owns"), file: z.string() }),
    ])
    .optional(),
});
export type Quorum = z.infer<typeof Quorum>;

/** The approvals that a plan needs. A plan from the ledger's format 1 has them as text. */
export const Need = z.union([Quorum, z.string()]);
export type Need = z.infer<typeof Need>;

export const ANY_APPROVAL: Quorum = { count: 1, from: [] };

/** A few distinct quorums, which is all that a comment lists. Undefined for the default. */
export function needsToRecord(quorums: Quorum[]): Quorum[] | undefined {
  const distinct = [...new Map(quorums.map((quorum) => [digestOf(quorum), quorum])).values()];
  return isSameData(distinct, [ANY_APPROVAL]) ? undefined : distinct.slice(0, 6);
}
