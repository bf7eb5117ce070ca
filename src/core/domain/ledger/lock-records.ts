// Lock records show the locks, and hold all that a rebuild needs if the ledger is lost.
import * as z from "zod";
import { digestOf } from "../digest.js";
import { documentIn } from "../json-document.js";
import { ofKind } from "./change.js";
import { blockersOf, heldBy, locksOf } from "./locks.js";
import { Freeze, Scope, Unsaved } from "./references.js";
import { placeIn, shownTagOf, splitTag, type KnownScope } from "./scopes.js";
import { asStored, isElsewhere, scopeNamedIn, seatedName } from "./seats.js";
import { Waiter, type Ledger } from "./state.js";

/** A record must fit a deployment's payload and an issue's body. */
const MOST_BYTES = 24_000;

/** The queue has this much room of its own. */
const MOST_QUEUE_BYTES = 6000;
const UNSAVED_PER_RECORD = 50;

/** Where there are several scopes, which of them a rebuild is to give a holder's locks or its place back to. */
const NamedScope = Scope.extend({ id: z.string().optional() }).optional();

/** For a branch: the commit before its oldest unapplied merge, whose rules still hold for that merge. */
const Origin = z.string().optional();

/** Where the queue is too long for them, `wants` are left out. */
const Place = Waiter.partial({ wants: true }).extend({ scope: NamedScope, from: Origin });
type Place = z.infer<typeof Place>;

/** What one record says: a holder and its stacks, or else the freezes, or some blocked states. */
const Holding = z.object({
  holder: z.string(),
  serial: z.number(),
  /** The ledger's sequence when the record was written. */
  written: z.number().optional(),
  stacks: z.record(z.string(), z.string()),
  scope: NamedScope,
  from: Origin,
  /** The whole queue, on the record of the holder that its first waiter waits for. */
  queue: z.array(Place).optional(),
  freeze: Freeze.optional(),
  freezes: z.array(Freeze).optional(),
  unsaved: z.record(z.string(), Unsaved).optional(),
});
export type Holding = z.infer<typeof Holding>;

/** `closed` means that a person closed the record, which asks for an unlock. `retired` means that planlock did. */
export type LockRecord = Holding & { id: number } & (
    { state: "open" | "retired" } | { state: "closed"; closedBy: string }
  );

const sizeOf = (part: unknown): number => Buffer.byteLength(JSON.stringify(part));

export function encodeHolding({ stacks, ...rest }: Holding): string {
  let room = MOST_BYTES;
  const listed = Object.entries(stacks).filter((stack) => (room -= sizeOf(stack)) >= 0);
  const holding = { ...rest, stacks: Object.fromEntries(listed) };
  return Buffer.from(JSON.stringify(holding)).toString("base64url");
}

/** No stack's key and name take more than this. */
const MOST_PER_STACK = 1000;

/** Whether a record is so full that it may have had no room for some of its holder's stacks. */
export const mayOmitStacks = ({ stacks }: Pick<Holding, "stacks">): boolean =>
  Object.entries(stacks).reduce((sum, stack) => sum + sizeOf(stack), 0) > MOST_BYTES - MOST_PER_STACK;

export const decodeHolding = (encoded: string): Holding | undefined =>
  Holding.safeParse(documentIn(Buffer.from(encoded, "base64url").toString())).data;

const isCurrent = (ledger: Ledger, { holder, serial }: Holding) => ledger.lockRecords[holder] === serial;

/** The records of this run's scope by which somebody has asked for an unlock, each with its holder as the run names it. */
export const unlocksAsked = (ledger: Ledger, lockRecords: LockRecord[]) =>
  lockRecords
    .filter((record) => record.state === "closed")
    .map((record) => ({ ...record, holder: seatedName(ledger, record.holder) }))
    .filter((record) => !isElsewhere(ledger, record.holder) && isCurrent(ledger, record));

function scopeOfHolder(stored: Ledger, holder: string): Holding["scope"] {
  const { scopes = [] } = stored;
  const scope = scopeNamedIn(stored, holder) ?? scopes.find(({ first }) => first);
  return scope && (scopes.length > 1 || !scope.first) ? { ...placeIn(scope), id: scope.id } : undefined;
}

/** The scopes that lock records name. Undefined where there was only one. */
export function scopesIn(records: Pick<Holding, "holder" | "scope">[]): KnownScope[] | undefined {
  const scopes = records.flatMap(({ holder, scope }): KnownScope | [] => {
    const { tag } = splitTag(holder);
    const unknown = { varFiles: [], backendMarks: [], workflows: [], deployed: false };
    return scope ? { ...unknown, ...scope, tag: tag ?? digestOf(scope).slice(0, 8), first: !tag || undefined } : [];
  });
  return scopes.length > 0 ? [...new Map(scopes.map((scope) => [shownTagOf(scope), scope])).values()] : undefined;
}

export type RecordStep =
  { kind: "show"; holding: Holding; outdated?: LockRecord } | { kind: "retire"; record: LockRecord };

function queueOf(stored: Ledger): Place[] {
  const places = stored.queue.map((waiter) => ({
    ...waiter,
    scope: scopeOfHolder(stored, waiter.holder),
    from: originOf(stored, waiter.holder),
  }));
  return sizeOf(places) <= MOST_QUEUE_BYTES ? places : places.map((place) => ({ ...place, wants: undefined }));
}

function originOf(stored: Ledger, holder: string): string | undefined {
  const [key] = locksOf(stored, holder).toSorted(([, a], [, b]) => a.since - b.since)[0] ?? [];
  const { stacks = [] } = ofKind(stored.changes[holder], "branch") ?? {};
  return stacks.find((record) => key === undefined || record.key === key)?.from;
}

/** One for each holder. A freeze and blocked states get their own, since they must be missed even if no lock is held. */
export function holdingsOf(seen: Ledger): Holding[] {
  const ledger = asStored(seen);
  const { freeze, freezes, queue, locks, states } = ledger;
  const [awaited] = queue.slice(0, 1).flatMap((first) => blockersOf(ledger, first).holders);
  const holdings = Object.entries(ledger.lockRecords).map(([holder, serial]): Holding => ({
    ...{ holder, serial, stacks: heldBy(ledger, holder), scope: scopeOfHolder(ledger, holder) },
    from: originOf(ledger, holder),
    queue: holder === awaited ? queueOf(ledger) : undefined,
  }));

  if (freeze ?? freezes) holdings.push({ holder: "freeze", serial: 0, stacks: {}, freeze, freezes });
  const blocked = Object.entries(states).flatMap(([key, { unsaved }]) => (unsaved ? [[key, unsaved] as const] : []));
  for (let page = 1; blocked.length > 0; page++) {
    const some = blocked.splice(0, UNSAVED_PER_RECORD);
    const stacks = Object.fromEntries(some.map(([key]) => [key, locks[key]?.stack ?? key]));
    holdings.push({ holder: `unsaved:${page}`, serial: 0, stacks, unsaved: Object.fromEntries(some) });
  }
  return holdings;
}

export const writtenAt = ({ written, serial }: Holding): number => written ?? serial;

const notesOf = ({ queue, freeze, freezes, unsaved }: Holding): string => digestOf([queue, freeze, freezes, unsaved]);

function shows(record: LockRecord, holding: Holding): boolean {
  if (record.serial !== holding.serial) return false;
  // A holder's closed record asks for an unlock, and stays until that is answered.
  if (record.state === "closed") return !(holding.freeze ?? holding.freezes ?? holding.unsaved);
  return (!holding.scope || record.scope !== undefined) && notesOf(record) === notesOf(holding);
}

/** The steps that make the lock records match the ledger: one record for each holding, and no others. */
export function recordSteps(ledger: Ledger, listed: LockRecord[]): RecordStep[] {
  // A record that is newer than this ledger is left to the run that has read the newer ledger.
  const ahead = new Set(listed.filter((record) => writtenAt(record) > ledger.sequence).map(({ holder }) => holder));
  const spare = new Set(listed.filter(({ holder }) => !ahead.has(holder)).toSorted((a, b) => a.id - b.id));

  const steps: RecordStep[] = [];
  for (const holding of holdingsOf(ledger).filter(({ holder }) => !ahead.has(holder))) {
    const own = [...spare].filter(({ holder, state }) => holder === holding.holder && state !== "retired");
    const current = own.find((record) => shows(record, holding));
    const kept = current ?? own[0];
    if (kept) spare.delete(kept);
    if (!current) steps.push({ kind: "show", holding: { ...holding, written: ledger.sequence }, outdated: kept });
  }
  return [...steps, ...[...spare].map((record) => ({ kind: "retire" as const, record }))];
}
