import * as z from "zod";
import { documentIn } from "../json-document.js";
import { heldBy } from "./locks.js";
import type { Ledger } from "./state.js";

/** A record must fit a deployment's payload and an issue's body. */
const MOST_BYTES = 24_000;

/** A holder and its stacks, as one lock record names them. */
const Holding = z.object({
  holder: z.string(),
  serial: z.number(),
  stacks: z.record(z.string(), z.string()),
});
export type Holding = z.infer<typeof Holding>;

/** `closed` means that a person closed the record, which asks for an unlock. `retired` means that planlock did. */
export type LockRecord = Holding & { id: number } & (
    { state: "open" | "retired" } | { state: "closed"; closedBy: string }
  );

const sizeOf = (stack: [string, string]): number => Buffer.byteLength(JSON.stringify(stack));

export function encodeHolding({ holder, serial, stacks }: Holding): string {
  let room = MOST_BYTES;
  const listed = Object.entries(stacks).filter((stack) => (room -= sizeOf(stack)) >= 0);
  return Buffer.from(JSON.stringify({ holder, serial, stacks: Object.fromEntries(listed) })).toString("base64url");
}

/** No stack's key and name take more than this. */
const MOST_PER_STACK = 1000;

/** Whether a record is so full that it may have had no room for some of its holder's stacks. */
export const mayOmitStacks = ({ stacks }: Pick<Holding, "stacks">): boolean =>
  Object.entries(stacks).reduce((sum, stack) => sum + sizeOf(stack), 0) > MOST_BYTES - MOST_PER_STACK;

export const decodeHolding = (encoded: string): Holding | undefined =>
  Holding.safeParse(documentIn(Buffer.from(encoded, "base64url").toString())).data;

const isCurrent = (ledger: Ledger, { holder, serial }: Holding) => ledger.lockRecords[holder] === serial;

/** The records by which somebody has asked for an unlock. */
export const unlocksAsked = (ledger: Ledger, lockRecords: LockRecord[]) =>
  lockRecords.filter((record) => record.state === "closed").filter((record) => isCurrent(ledger, record));

export type RecordStep =
  { kind: "show"; holding: Holding; outdated?: LockRecord } | { kind: "retire"; record: LockRecord };

/** The steps that make the lock records match the ledger: one record for each holder, and no others. */
export function recordSteps(ledger: Ledger, listed: LockRecord[]): RecordStep[] {
  // A record that is newer than this ledger is left to the run that has read the newer ledger.
  const ahead = new Set(listed.filter(({ serial }) => serial > ledger.sequence).map(({ holder }) => holder));
  const spare = new Set(listed.filter(({ holder }) => !ahead.has(holder)).toSorted((a, b) => a.id - b.id));

  const steps: RecordStep[] = [];
  for (const [holder, serial] of Object.entries(ledger.lockRecords)) {
    if (ahead.has(holder)) continue;
    const own = [...spare].filter((record) => record.holder === holder && record.state !== "retired");
    const current = own.find((record) => isCurrent(ledger, record));
    const kept = current ?? own[0];
    if (kept) spare.delete(kept);
    if (!current)
      steps.push({ kind: "show", holding: { holder, serial, stacks: heldBy(ledger, holder) }, outdated: kept });
  }
  return [...steps, ...[...spare].map((record) => ({ kind: "retire" as const, record }))];
}
