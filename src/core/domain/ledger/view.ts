import { digestOf, sha256 } from "../digest.js";
import type { Pull } from "./change.js";
import { ownerOf, type Holder } from "./holder.js";
import { blockersOf, locksOf, waiterOf } from "./locks.js";
import { statusesOf, type StackWithStatus } from "./stack-status.js";
import type { Ledger, Override } from "./state.js";
import { lineFor } from "./trains.js";

export interface StackView extends StackWithStatus {
  /** Set when another holder has the lock. `touched` is what that holder's applies set out to change. */
  rival?: { holder: Holder; touched: string[] };
}

export interface Wait {
  /** 1 is next. */
  position: number;
  holders: { holder: Holder; stacks: string[]; closed: boolean }[];
  ahead: Holder[];
}

/** All that the ledger has to say about one pull request. The gate and the comment are functions of it. */
export interface ChangeView extends Omit<Pull, "stacks" | "base" | "version" | "activeAt" | "warnedAt"> {
  holder: Holder;
  stacks: StackView[];
  held: string[];
  wait?: Wait;
  /** Its place in the line for the train. 1 is next. */
  position?: number;
  freeze?: Override;
}

/** How the ledger remembers an address without growing with its length. */
export const markOf = (address: string): string => sha256(address).slice(0, 10);

export function viewOf(ledger: Ledger, holder: Holder, now: number): ChangeView | undefined {
  const pull = ledger.pulls[holder];
  if (!pull) return undefined;
  const { base: _base, version: _version, activeAt: _activeAt, warnedAt: _warnedAt, ...shown } = pull;

  const stacks = statusesOf(ledger, holder, now).map((statuses): StackView => {
    const lock = ledger.locks[statuses.entry.key];
    if (!lock || lock.holder === ownerOf(holder) || pull.mode || pull.state !== "open") return statuses;
    return { ...statuses, rival: { holder: lock.holder, touched: lock.dirty?.touched ?? [] } };
  });
  const held = locksOf(ledger, holder).map(([, { stack }]) => stack);
  const freeze = stacks.some(({ status }) => status.kind === "ready") ? ledger.freeze : undefined;
  const position =
    pull.seat?.state === "waiting"
      ? lineFor(ledger, pull.baseRef).findIndex(([other]) => other === holder) + 1
      : undefined;
  return { ...shown, holder, stacks, held, wait: waitOf(ledger, holder), freeze, position };
}

export function waitOf(ledger: Ledger, holder: Holder): Wait | undefined {
  const waiter = waiterOf(ledger, holder);
  if (!waiter) return undefined;
  const { holders, ahead } = blockersOf(ledger, waiter);
  return {
    position: ahead.length + 1,
    ahead,
    holders: holders.map((other) => ({
      holder: other,
      stacks: locksOf(ledger, other).flatMap(([key, { stack }]) => (key in waiter.wants ? stack : [])),
      closed: ledger.pulls[other]?.state !== "open",
    })),
  };
}

/** Equal for two views that read alike. It leaves out what only the ledger cares about. */
export function digestOfView(view: ChangeView | undefined): string {
  if (!view) return "";
  const stacks = view.stacks.map(({ entry, status, rival }) => [entry.name, entry.plan?.report, status, rival]);
  return digestOf({ ...view, stacks, diff: view.diff.by });
}

/** The pull requests whose gate or comment one step of the ledger outdates. */
export const outdatedBy = (before: Ledger, after: Ledger, now: number): Holder[] =>
  Object.keys(after.pulls).filter(
    (holder) => digestOfView(viewOf(before, holder, now)) !== digestOfView(viewOf(after, holder, now)),
  );
