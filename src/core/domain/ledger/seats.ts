// A run works on the ledger as its own scope sees it: its own changes under their plain names, and all others set
// aside. So no other part of planlock can replace, plan, apply or vouch for the stacks of another scope.
import { ofKind, type Change } from "./change.js";
import { runHolder, type Holder } from "./holder.js";
import { shownTagOf, splitTag, tagged, type KnownScope } from "./scopes.js";
import type { Ledger, Lock, ScopesWork } from "./state.js";

const withKeys = <Value>(record: Record<string, Value>, rename: (key: string) => string): Record<string, Value> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [rename(key), value]));

/** Gives every holder and branch another name. */
export function renamed(ledger: Ledger, rename: (name: string) => string): Ledger {
  const held = <Each extends { holder: Holder }>(each: Each): Each => ({ ...each, holder: rename(each.holder) });
  const locks = Object.entries(ledger.locks).map(
    ([key, lock]) => [key, held(lock.claim ? { ...lock, claim: held(lock.claim) } : lock)] as const,
  );
  return {
    ...ledger,
    locks: Object.fromEntries(locks),
    queue: ledger.queue.map(held),
    lockRecords: withKeys(ledger.lockRecords, rename),
    outbox: ledger.outbox.map(held),
    forced: ledger.forced?.map(held),
    signOffs: ledger.signOffs?.map(held),
    changes: withKeys(ledger.changes, rename),
    branches: withKeys(ledger.branches, rename),
    gone: ledger.gone.map(held),
    drift: ledger.drift && withKeys(ledger.drift, rename),
  };
}

/** The changes, branches and notes whose names are chosen. */
export function workOf(
  { changes, branches, gone, drift }: ScopesWork,
  isChosen: (name: string) => boolean,
): ScopesWork {
  const chosen = <Value>(record: Record<string, Value>) =>
    Object.fromEntries(Object.entries(record).filter(([name]) => isChosen(name)));
  return {
    ...{ changes: chosen(changes), branches: chosen(branches), drift: drift && chosen(drift) },
    gone: gone.filter(({ holder }) => isChosen(holder)),
  };
}

/** The scope whose tag a name ends in. */
export function scopeNamedIn({ scopes }: Pick<Ledger, "scopes">, name: string): KnownScope | undefined {
  const { tag } = splitTag(name);
  return scopes?.find((scope) => scope.tag === tag);
}

export const isElsewhere = (ledger: Ledger, holder: Holder): boolean => scopeNamedIn(ledger, holder) !== undefined;

/** A stack's name means something only in its own scope: another scope may give it to another state. */
export const locksInScope = (ledger: Ledger): [key: string, lock: Lock][] =>
  Object.entries(ledger.locks).filter(([, { holder }]) => !isElsewhere(ledger, holder));

export const ownScope = ({ scopes, seat }: Ledger): KnownScope | undefined =>
  scopes?.find(({ tag }) => tag === seat?.tag);

export const otherScopes = ({ scopes = [], seat }: Ledger): KnownScope[] =>
  seat ? scopes.filter(({ tag }) => tag !== seat.tag) : [];

/** The change of a holder in any scope. */
export const changeOf = ({ changes, seat }: Ledger, holder: Holder): Change | undefined =>
  changes[holder] ?? seat?.elsewhere.changes[holder];

/** Moves the scope whose names have no tag from `from` to `to`. */
function retagging(ledger: Ledger, from: string | undefined, to: string | undefined): (name: string) => string {
  return (text) => {
    const { name, tag } = isElsewhere(ledger, text) ? splitTag(text) : { name: text, tag: from };
    return tagged(name, tag === to ? undefined : tag);
  };
}

const firstTag = ({ scopes }: Ledger) => scopes?.find(({ first }) => first)?.tag;

/** A stored name as this run's scope sees it. */
export const seatedName = (ledger: Ledger, name: string): string =>
  ledger.seat ? retagging(ledger, firstTag(ledger), ledger.seat.tag)(name) : name;

/** The stored ledger as one of its scopes sees it. */
export function seated(stored: Ledger, seat: Omit<NonNullable<Ledger["seat"]>, "elsewhere">): Ledger {
  const all = renamed(stored, retagging(stored, firstTag(stored), seat.tag));
  return {
    ...all,
    ...workOf(all, (name) => !isElsewhere(all, name)),
    seat: { ...seat, elsewhere: workOf(all, (name) => isElsewhere(all, name)) },
  };
}

export function asStored({ seat, ...ledger }: Ledger): Ledger {
  if (!seat) return ledger;
  const { changes, branches, gone, drift } = seat.elsewhere;
  const all = {
    ...ledger,
    changes: { ...changes, ...ledger.changes },
    branches: { ...branches, ...ledger.branches },
    gone: [...gone, ...ledger.gone],
    drift: (drift ?? ledger.drift) && { ...drift, ...ledger.drift },
  };
  return renamed(all, retagging(all, seat.tag, firstTag(all)));
}

/** The tag that this run's comments and issues carry. */
export const markerTagOf = (ledger: Ledger): string | undefined => shownTagOf(ownScope(ledger));

/** A holder as a text is to name it. A run goes by its issue once it has one, so the result is no key of the ledger. */
export function knownAs(ledger: Ledger, holder: Holder): Holder {
  const run = ofKind(changeOf(ledger, holder), "run");
  return run?.issue ? tagged(runHolder(run.baseRef, `#${run.issue}`), splitTag(holder).tag) : holder;
}
