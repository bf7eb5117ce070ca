import * as z from "zod";

/** What a receiver of `notifications` can be told of. The configuration and the ledger both have these names. */
export const NotifiedEvent = z.enum([
  "applied",
  "apply-failed",
  "interrupted",
  "outstanding",
  "drift",
  "override",
  "outside-write",
]);
