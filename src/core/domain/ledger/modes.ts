import { pullAt, type PullRequestChange } from "./change.js";
import type { Holder } from "./holder.js";
import { isDirty } from "./locks.js";
import type { Ledger } from "./state.js";
import { trainWith } from "./trains.js";

type Mode = PullRequestChange["mode"];

/**
 * How a pull request is applied. An apply that has begun is finished in the way that it began, whatever is configured
 * by now. A pull request with dirty stacks, its own or adopted ones, applies by itself, since a merge or a train would
 * wait for its locks for ever.
 */
export function modeOf(ledger: Ledger, holder: Holder, configured: Mode): Mode {
  if (isDirty(ledger, holder)) return undefined;
  const pull = pullAt(ledger, holder);
  const train = pull && trainWith(ledger, holder, pull);
  return train && isDirty(ledger, train) ? "train" : configured;
}
