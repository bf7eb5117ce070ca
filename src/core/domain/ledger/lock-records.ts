import * as z from "zod";
import { digestOf } from "../digest.js";
import { documentIn } from "../json-document.js";
import { heldBy } from "./locks.js";
import { Scope } from "./references.js";
import { placeIn, shownTagOf, splitTag, type KnownScope } from "./scopes.js";
import { asStored, isElsewhere, scopeNamedIn, seatedName } from "./seats.js";
import type { Ledger } from "./state.js";

/** A record must fit a deployment's payload and an issue's body. */
const MOST_BYTES = 24_000;

/** A holder and its stacks, as one lock record names them. */
const Holding = z.object({
  holder: z.string(),
  serial: z.number(),
  stacks: z.record(z.string(), z.string()),
  /** Where there are several scopes, which of them a rebuild is to give the locks back to. */
  scope: Scope.extend({ id: z.string().optional() }).optional(),
});
export type Holding = z.infer<typeof Holding>;

/** `closed` means that a person closed the record, which asks for an unlock. `retired` means that planlock did. */
export type LockRecord = Holding & { id: number } & (
    { state: "open" | "retired" } | { state: "closed"; closedBy: string }
  );

const sizeOf = (stack: [string, string]): number => Buffer.byteLength(JSON.stringify(stack));

export function encodeHolding({ holder, serial, stacks, scope }: Holding): string {
  let room = MOST_BYTES;
  const listed = Object.entries(stacks).filter((stack) => (room -= sizeOf(stack)) >= 0);
  const holding = { holder, serial, stacks: Object.fromEntries(listed), scope };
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
export function scopesIn(records: Holding[]): KnownScope[] | undefined {
  const scopes = records.flatMap(({ holder, scope }): KnownScope | [] => {
    const { tag } = splitTag(holder);
    const unknown = { varFiles: [], backendMarks: [], workflows: [], deployed: false };
    return scope ? { ...unknown, ...scope, tag: tag ?? digestOf(scope).slice(0, 8), first: !tag || undefined } : [];
  });
  return scopes.length > 0 ? [...new Map(scopes.map((scope) => [shownTagOf(scope), scope])).values()] : undefined;
}

export type RecordStep =
  { kind: "show"; holding: Holding; outdated?: LockRecord } | { kind: "retire"; record: LockRecord };

/** The steps that make the lock records match the ledger: one record for each holder, and no others. */
export function recordSteps(seen: Ledger, listed: LockRecord[]): RecordStep[] {
  const ledger = asStored(seen);
  // A record that is newer than this ledger is left to the run that has read the newer ledger.
  const ahead = new Set(listed.filter(({ serial }) => serial > ledger.sequence).map(({ holder }) => holder));
  const spare = new Set(listed.filter(({ holder }) => !ahead.has(holder)).toSorted((a, b) => a.id - b.id));

  const steps: RecordStep[] = [];
  for (const [holder, serial] of Object.entries(ledger.lockRecords)) {
    if (ahead.has(holder)) continue;
    const own = [...spare].filter((record) => record.holder === holder && record.state !== "retired");
    const scope = scopeOfHolder(ledger, holder);
    const namesScope = (record: LockRecord) => !scope || record.scope !== undefined || record.state === "closed";
    const current = own.find((record) => isCurrent(ledger, record) && namesScope(record));
    const kept = current ?? own[0];
    if (kept) spare.delete(kept);
    if (!current)
      steps.push({ kind: "show", holding: { holder, serial, stacks: heldBy(ledger, holder), scope }, outdated: kept });
  }
  return [...steps, ...[...spare].map((record) => ({ kind: "retire" as const, record }))];
}
