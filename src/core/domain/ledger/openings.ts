// Records which state `init` opened for each route, and what follows from that for the changes in the ledger.
import * as z from "zod";
import type { EventOf, Stamp } from "./events.js";
import type { Holder } from "./holder.js";
import { adjustLocks } from "./needs.js";
import { enqueue } from "./outbox.js";
import { mergeKeys, moveRoute } from "./rekeying.js";
import type { StackRecord } from "./stack-record.js";
import { appliesOf } from "./stack-status.js";
import { keysByRoute, rebuiltKeys, standingOf } from "./state-keys.js";
import { ABSENT, type Ledger, type State } from "./state.js";

const ROUTES_KEPT = 20;

/** What `init` opened for one stack. */
export const Opening = z.object({
  route: z.string(),
  /** The lock key that the stack had in that job. */
  key: z.string(),
  /** Absent where the backend's settings do not say where the state is. */
  identity: z.string().optional(),
  /** The identity as an earlier release recorded it. */
  plain: z.string().optional(),
  /** Tells states apart where an identity is absent. A state that does not exist yet has none. */
  lineage: z.string().optional(),
  /** The stack is one that its change takes away, so any history under its key is that of this state. */
  former: z.boolean().optional(),
});
export type Opening = z.infer<typeof Opening>;

/** What a job has found out about states. */
export const Findings = z.object({
  openings: z.array(Opening),
  /** The deleted stacks that were compared with the living ones, and the routes of those. */
  compared: z.array(z.string()),
  living: z.array(z.string()),
});
export type Findings = z.infer<typeof Findings>;

export const NO_FINDINGS: Findings = { openings: [], compared: [], living: [] };

export const joinFindings = (all: Findings[]): Findings => ({
  openings: all.flatMap(({ openings }) => openings),
  compared: all.flatMap(({ compared }) => compared),
  living: [...new Set(all.flatMap(({ living }) => living))],
});

/** Whether each stack opened the state that its code names, and the ledger has that state under no other key. */
export function isAsRead({ states }: Ledger, { openings, compared }: Findings): boolean {
  const bound = Object.entries(states).filter(([key, { identity = key }]) => identity !== key);
  const renamed = new Set(bound.flatMap(([key, { identity }]) => [key, identity]));
  const opened = new Set(Object.values(states).flatMap(({ routes = [] }) => routes));
  const isPlain = ({ route, key, identity }: Opening) =>
    route === identity && key === identity && !renamed.has(key) && !opened.has(route);
  return compared.length === 0 && openings.every(isPlain);
}

export function recordOpenings(ledger: Ledger, event: EventOf<"opened">): undefined {
  const before = keysByRoute(ledger);
  const byRoute = new Map<string, Opening>();
  for (const opening of event.openings) {
    const lineage = opening.lineage ?? byRoute.get(opening.route)?.lineage;
    byRoute.set(opening.route, { ...opening, lineage });
  }
  const openings = [...byRoute.values()].sort((a, b) => Number(b.former ?? false) - Number(a.former ?? false));
  for (const opening of openings) learn(ledger, opening, event);

  const keyOf = keysByRoute(ledger);
  for (const holder of Object.keys(ledger.changes)) dropMoved(ledger, holder, keyOf, event);
  const isNews = openings.some(({ route }) => keyOf(route) !== before(route));
  judgeDeleted(ledger, event, isNews);
}

/** Undefined where the ledger knows too little of the state under this key to tell. */
function isStateAt({ states }: Ledger, key: string, opening: Opening): boolean | undefined {
  const { identity, lineage, routes } = states[key] ?? {};
  if (identity !== undefined && opening.identity !== undefined)
    return identity === opening.identity || (key === opening.key && !routes && identity === opening.plain);
  // A state that is emptied and made anew has another lineage, so a route to it is trusted more.
  if (key === opening.identity || routes?.includes(opening.route)) return true;
  if (lineage === undefined || (opening.identity !== undefined && opening.lineage === undefined)) return undefined;
  return lineage === opening.lineage;
}

/**
 * The key of the state that a route led to until now, if the route has opened another. That happens when the job's own
 * variables change, which no commit shows.
 */
export function leftBehindBy(ledger: Ledger, opening: Opening, keyOf = keysByRoute(ledger)): string | undefined {
  const key = keyOf(opening.route);
  return key !== undefined && isStateAt(ledger, key, opening) === false ? key : undefined;
}

/** All the keys under which the ledger has the state that was opened. */
export const keysOf = (ledger: Ledger, opening: Opening): string[] =>
  Object.keys({ ...ledger.locks, ...ledger.states }).filter((key) => isStateAt(ledger, key, opening));

/** What an unfinished apply has left in a state, which its next plan must heed. */
export type Aftermath = Pick<State, "lastApplyIncomplete" | "unmarkedSecrets">;

/** A stack whose route is new has only a guessed key. Its `opening` then tells which state it is. */
export function aftermathIn(ledger: Ledger, key: string, opening?: Opening): Aftermath {
  const states = [key, ...(opening ? keysOf(ledger, opening) : [])].flatMap((each) => ledger.states[each] ?? []);
  return {
    lastApplyIncomplete: states.some(({ lastApplyIncomplete }) => lastApplyIncomplete),
    unmarkedSecrets: states.some(({ unmarkedSecrets }) => unmarkedSecrets),
  };
}

function noteStrayed(state: State, route: string, hasStrayed: boolean): void {
  const strayed = state.routes?.filter((each) => (each === route ? hasStrayed : state.strayed?.includes(each))) ?? [];
  if (strayed.length > 0) state.strayed = strayed;
  else delete state.strayed;
}

/** Gives up the state that a stack no longer opens, so that its next plan may tie it to the new one. */
export function forgetRoute(state: State, route: string): void {
  state.routes = state.routes?.filter((each) => each !== route);
  noteStrayed(state, route, false);
}

function learn(ledger: Ledger, opening: Opening, event: EventOf<"opened">): void {
  const { route, identity, lineage } = opening;
  const keyOf = keysByRoute(ledger);
  const left = leftBehindBy(ledger, opening, keyOf);
  const old = ledger.states[keyOf(route) ?? ""];
  if (old) noteStrayed(old, route, left !== undefined);
  // Without this route, nothing would lead to what was built in the old state.
  if (left !== undefined && old?.routes?.includes(route)) return;

  const isRebuilt = [...rebuiltKeys(ledger).values()].includes(opening.key);
  const guess = isRebuilt ? opening.key : (keyOf(route) ?? opening.key);
  const fits = (key: string) => isStateAt(ledger, key, opening) !== false;
  const isDirty = (key: string) => Number(ledger.locks[key]?.dirty !== undefined);
  const keys = [...new Set([...keysOf(ledger, opening), ...[guess].filter(fits)])];
  const [known, ...others] = keys.sort(
    (a, b) => isDirty(b) - isDirty(a) || appliesOf(ledger, b) - appliesOf(ledger, a),
  );
  const first = known ?? [identity ?? route].find(fits) ?? `${route}+${identity ?? lineage ?? ""}`;
  const apart = others.filter((other) => !mergeKeys(ledger, other, first, event));
  const home = apart.includes(guess) ? guess : first;

  for (const [key, state] of Object.entries(ledger.states)) {
    if (key !== home && state.routes?.includes(route)) state.routes = state.routes.filter((each) => each !== route);
  }
  if (home !== route || route !== identity || lineage !== undefined) {
    const state = (ledger.states[home] ??= { applies: 0 });
    Object.assign(state, { identity: identity ?? state.identity, lineage: lineage ?? state.lineage });
    if (route !== identity && !state.routes?.includes(route))
      state.routes = [...(state.routes ?? []), route].slice(-ROUTES_KEPT);
  }
  moveRoute(ledger, route, home, event);
}

/** A stack whose state another stack of its change opens has moved, and needs no record of its own. */
function dropMoved(ledger: Ledger, holder: Holder, keyOf: ReturnType<typeof keysByRoute>, stamp: Stamp): void {
  const change = ledger.changes[holder];
  const isOpened = ({ route, key }: StackRecord) => route !== undefined && keyOf(route) === key;
  const opened = change?.stacks.filter(isOpened) ?? [];
  const moved = opened.filter(({ presence, key }) => {
    const heirs = presence === "deleted" ? opened.filter((heir) => heir.presence === "present") : [];
    return heirs.some((heir) => heir.key === key);
  });
  if (!change || moved.length === 0) return;

  change.stacks = change.stacks.filter((record) => !moved.includes(record));
  for (const heir of change.stacks) {
    // The base has the state if it has it under either key.
    const inputs = [heir, ...moved].flatMap(({ key, baseInputs }) => (key === heir.key ? baseInputs : []));
    if (inputs.some((each) => each !== ABSENT))
      heir.baseInputs = [...new Set(inputs)].filter((each) => each !== ABSENT);
  }
  adjustLocks(ledger, holder, "keep", stamp);
}

function judgeDeleted(ledger: Ledger, event: EventOf<"opened">, isNews: boolean): void {
  const { holder } = event;
  const standing = standingOf(ledger, event.living);
  for (const record of ledger.changes[holder]?.stacks ?? []) {
    const isAwaited = record.planning?.ticket === event.ticket && event.compared.includes(record.name);
    if (!isAwaited || record.route === undefined) continue;
    record.unsure = standing(record.route) === "alone" ? undefined : true;
    // The stack that opens this state is not part of the change yet. The next run will find that it is affected.
    if (isNews && standing(record.route) === "shared") enqueue(ledger, holder, { kind: "wake" }, event);
  }
}
