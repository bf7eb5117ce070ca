import type { Config } from "../config/schema.js";
import type { Locking, PullDetails } from "../ledger/events.js";

/** Whether a pull request takes its locks when it is planned. A bot's may sit for weeks, so that one locks at the apply. */
export const lockingFor = (
  { locks }: Pick<Config, "locks">,
  { mode }: Pick<PullDetails, "mode">,
  byBot: boolean,
): Locking => (locks.take === "on-plan" && !byBot && !mode ? "take" : "keep");
