// Freezing and unfreezing. A freeze is dated by its command, since runs may reach the ledger in any order.
import { isSameData } from "../digest.js";

import { ofKind } from "./change.js";
import type { EventOf, Stamp } from "./events.js";
import { holderFor } from "./holder.js";
import { enqueue } from "./outbox.js";
import { freezesIn, isInForce, wakeUnpaused } from "./pauses.js";
import { Freeze } from "./references.js";
import type { LedgerRefusal } from "./refusal.js";
import { changeOf } from "./seats.js";
import { Ledger, type Wants } from "./state.js";
import { lineFor } from "./trains.js";

export type FreezeEvent =
  | ({ kind: "frozen"; reason: string; given?: number; queries?: string[] } & Pick<
      Freeze,
      "until" | "stacks" | "selector"
    >)
  /** `stacks` are names by lock key. Without them, every freeze is lifted. */
  | { kind: "unfrozen"; reason?: string; given?: number; stacks?: Wants; queries?: string[] }
  /** The selector of a freeze has turned out to choose these stacks too. */
  | { kind: "freeze-widened"; selector: NonNullable<Freeze["selector"]>; stacks: Wants };

/** The lock record that a rebuild reads them from has room for about so many. */
const MOST_FROZEN = 200;

export function freeze(ledger: Ledger, event: EventOf<"frozen">): LedgerRefusal | undefined {
  const { by, reason, at, given = at, until, stacks, selector } = event;
  if (!stacks) {
    if (given >= (ledger.freeze?.at ?? 0)) ledger.freeze = { by, reason, at: given, until };
    return undefined;
  }
  // The same command again replaces the freeze, which is how its end is moved.
  const isSame = (other: Freeze) =>
    isSameData([other.selector], [selector]) && Object.keys(stacks).some((key) => other.stacks?.[key]);
  if (ledger.freezes?.some((other) => isSame(other) && other.at > given)) return undefined;
  ledger.freezes = [
    ...(ledger.freezes ?? []).filter((other) => !isSame(other)),
    { by, reason, at: given, until, stacks, selector },
  ];
  const count = ledger.freezes.flatMap((each) => Object.keys(each.stacks ?? {})).length;
  return count > MOST_FROZEN ? { kind: "too-many-frozen", most: MOST_FROZEN } : undefined;
}

export function widenFreeze(ledger: Ledger, { selector, stacks }: EventOf<"freeze-widened">): undefined {
  for (const each of ledger.freezes ?? [])
    if (isSameData([each.selector], [selector])) each.stacks = { ...each.stacks, ...stacks };
}

export function unfreeze(ledger: Ledger, event: EventOf<"unfrozen">): LedgerRefusal | undefined {
  const { stacks, given = Infinity, at } = event;
  const isChosen = (key: string) => !stacks || key in stacks;
  const lifted = freezesIn(ledger).filter((each) => !each.stacks || Object.keys(each.stacks).some(isChosen));
  const inForce = lifted.filter((each) => isInForce(each, at));
  if (inForce.length === 0) return { kind: "not-frozen", asked: stacks && Object.values(stacks) };
  // Whoever lifts a freeze cannot have meant a later one, and the freeze of every stack is lifted only as a whole.
  const stays = inForce.find((each) => given < each.at || (stacks && !each.stacks));
  if (stays) return { kind: "frozen", freeze: stays };

  ledger.freeze = undefined;
  for (const each of lifted) {
    each.stacks = Object.fromEntries(Object.entries(each.stacks ?? {}).filter(([key]) => !isChosen(key)));
    // It would choose those stacks again.
    each.selector = undefined;
  }
  keepFreezes(ledger, (each) => Object.keys(each.stacks ?? {}).length > 0);
  wakeFrozen(ledger, event);
  return undefined;
}

export function endDueFreezes(ledger: Ledger, stamp: Stamp): void {
  if (freezesIn(ledger).every((each) => isInForce(each, stamp.at))) return;
  if (ledger.freeze && !isInForce(ledger.freeze, stamp.at)) ledger.freeze = undefined;
  keepFreezes(ledger, (each) => isInForce(each, stamp.at));
  wakeFrozen(ledger, stamp);
}

function keepFreezes(ledger: Ledger, isKept: (freeze: Freeze) => boolean): void {
  const kept = ledger.freezes?.filter(isKept);
  ledger.freezes = kept?.length ? kept : undefined;
}

function wakeFrozen(ledger: Ledger, stamp: Stamp): void {
  const elsewhere = Object.keys(ledger.seat?.elsewhere.branches ?? {});
  for (const branch of [...Object.keys(ledger.branches), ...elsewhere]) {
    const holder = holderFor("branch", branch);
    const hasWork = holder in ledger.changes || holderFor("train", branch) in ledger.changes;
    const heldUp = hasWork || lineFor(ledger, branch).length > 0 || elsewhere.includes(branch);
    const merges = ofKind(changeOf(ledger, holder), "branch");
    if (merges) merges.environmentsDone = undefined;
    if (heldUp) enqueue(ledger, holder, { kind: "wake" }, stamp);
  }
  wakeUnpaused(ledger, stamp);
}
