import * as z from "zod";
import { DriftClass } from "../plan/drift.js";
import { StoredFile, Time } from "./references.js";

/** The result of one stack's latest drift check. It holds marks (short hashes) of attributes, never their values. */
export const KnownDrift = z.object({
  /** When the check began, which orders racing ones. */
  checkedAt: Time,
  /** A digest of the action inputs that decided which stacks the check saw. */
  scope: z.string(),
  /** Whether the scheduled check is a refresh-only one. */
  refreshOnly: z.boolean(),
  found: z
    .object({
      class: DriftClass,
      since: Time,
      seenAt: Time,
      head: z.string(),
      marks: z.array(z.string()),
      /** The stack's files are those that its state last matched, so no merge explains the plan. */
      sameCode: z.boolean(),
      report: StoredFile,
      refreshOnly: z.boolean(),
      fingerprint: z.string().optional(),
      approvers: z.array(z.string()),
    })
    .optional(),
  failingSince: Time.optional(),
  /** When each drifted attribute was last put right, by its mark. */
  mended: z.record(z.string(), Time),
});
export type KnownDrift = z.infer<typeof KnownDrift>;
export type Found = NonNullable<KnownDrift["found"]>;

/** One state's statistics, for the drift check's health table. */
export const Stats = z.object({
  /** The last apply of the whole stack's code. */
  appliedAt: Time.optional(),
  /** The inputs digest that an apply or a clean check last showed the state to match. */
  matched: z.object({ inputs: z.string(), commit: z.string().optional() }).optional(),
  /** The latest waits for the state's lock. */
  waits: z.array(z.object({ at: Time, ms: z.number() })).optional(),
});
export type Stats = z.infer<typeof Stats>;
