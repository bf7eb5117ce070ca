// A freeze or a closed window pauses a stack's applies. What waits for one goes on by itself when that ends.
import { nextOpening } from "../calendar.js";
import { Change } from "./change.js";
import type { Stamp } from "./events.js";
import { unsettledOf } from "./needs.js";
import { enqueue } from "./outbox.js";
import { Freeze } from "./references.js";
import { Refusal, type LedgerRefusal } from "./refusal.js";
import { StackRecord, type AffectedStack, type Exception } from "./stack-record.js";
import { Ledger } from "./state.js";

export type Pause = Extract<LedgerRefusal, { kind: "frozen" | "outside-window" }>;

export const isPause = (refusal: Refusal): refusal is Pause =>
  refusal.kind === "frozen" || refusal.kind === "outside-window";

export const freezesIn = ({ freeze, freezes = [] }: Pick<Ledger, "freeze" | "freezes">): Freeze[] =>
  freeze ? [freeze, ...freezes] : freezes;

export const isInForce = ({ until = Infinity }: Freeze, now: number): boolean => now < until;

type Pausable = Pick<AffectedStack, "key" | "name" | "windows">;

/** A freeze comes first, since breaking glass passes a window and not a freeze. */
export function pauseOn(ledger: Ledger, { key, name, windows }: Pausable, now: number): Pause | undefined {
  const freeze = freezesIn(ledger).find((each) => isInForce(each, now) && (!each.stacks || key in each.stacks));
  // The change may rename the stack, and `unfreeze` knows only the name under which it was frozen.
  const frozenAs = freeze?.stacks?.[key];
  if (freeze) return { kind: "frozen", freeze: frozenAs ? { ...freeze, stacks: { [key]: frozenAs } } : freeze };
  const opens = windows ? nextOpening(windows, now) : now;
  return opens === undefined || opens > now ? { kind: "outside-window", stacks: [name], opens } : undefined;
}

/** An automatic rollback belongs to the apply that failed, which began in its window. */
export const passesWindows = (change: { kind: Change["kind"]; unasked?: boolean }, exception?: Exception): boolean =>
  exception?.kind === "break-glass" || (exception?.kind === "safe-rollback" && change.unasked === true);

export const holdsFor = (pause: Pause | undefined, passesWindows: boolean): Pause | undefined =>
  pause?.kind === "outside-window" && passesWindows ? undefined : pause;

/** Asks for a run for each change whose issue says that it waits for a pause which has ended. */
export function wakeUnpaused(ledger: Ledger, stamp: Stamp): void {
  for (const [holder, change] of Object.entries(ledger.changes)) {
    // The sweep runs a train anyway, and a sandbox is brought up to date by its next push or command.
    if ((change.kind !== "branch" && change.kind !== "run") || change.state !== "open") continue;
    const pauses = (change.outstanding ?? []).filter(isPause);
    const isFree = (record: StackRecord) =>
      pauses.some((pause) => isAbout(pause, record)) && !pauseOn(ledger, record, stamp.at);
    if (!unsettledOf(ledger, holder, stamp.at).some(isFree)) continue;
    if (change.kind === "branch") change.environmentsDone = undefined;
    enqueue(ledger, holder, { kind: "wake" }, stamp);
  }
}

const isAbout = (pause: Pause, { key, name }: StackRecord): boolean =>
  pause.kind === "frozen" ? !pause.freeze.stacks || key in pause.freeze.stacks : pause.stacks.includes(name);

/** Whether a change's issue lists nothing but pauses, so that the change goes on by itself. */
export const waitsOnlyForPause = ({ outstanding = [] }: { outstanding?: Refusal[] }): boolean =>
  outstanding.length > 0 && outstanding.every(isPause);
