// A closed change leaves the ledger. A short note of it stays, so that a late or repeated event cannot bring it back.
import { pullOf, type Holder } from "./holder.js";
import type { Ledger } from "./state.js";

const GONE_KEPT = 200;

/** The version at which a change left the ledger. */
export const goneAt = ({ gone }: Ledger, holder: Holder): number | undefined =>
  gone.find((each) => each.holder === holder)?.version;

export function forget(ledger: Ledger, holder: Holder, version: number): void {
  Reflect.deleteProperty(ledger.changes, holder);
  ledger.gone = [...ledger.gone.filter((each) => each.holder !== holder), { holder, version }].slice(-GONE_KEPT);
}

/**
 * Whether the ledger has dealt with the close of a pull request that it no longer has. A comment gives a closed pull
 * request a new version, so this goes by when it closed. A close from before the oldest note is past, too.
 */
export function hasSeenClose(ledger: Ledger, holder: Holder, closedAt: number): boolean {
  const oldest = ledger.gone.length < GONE_KEPT ? undefined : ledger.gone.find((each) => pullOf(each.holder));
  return closedAt <= (goneAt(ledger, holder) ?? oldest?.version ?? -Infinity);
}
