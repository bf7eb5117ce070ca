// The ledger keeps each state under one key, and remembers the routes that led to it. Discovery's key is a first guess.
import { isGuessed, isIdentity } from "../stacks/route.js";
import type { Layout, Stack } from "../stacks/stack.js";
import { isElsewhere } from "./seats.js";
import type { Ledger } from "./state.js";

/** Gives the key of the state that a route leads to, or undefined where no job has opened it. */
export function keysByRoute({ states, locks }: Ledger): (route: string) => string | undefined {
  const [opened, identified] = [new Map<string, string>(), new Map<string, string>()];
  for (const [key, { identity, routes = [] }] of Object.entries(states)) {
    for (const route of routes) opened.set(route, key);
    // An earlier release may have left two keys for one state. The one that is locked counts.
    if (identity !== undefined && !((identified.get(identity) ?? identity) in locks)) identified.set(identity, key);
  }
  return (route) => opened.get(route) ?? (isGuessed(route) ? undefined : (identified.get(route) ?? route));
}

/** The stack under the key of its state, if that is known. */
export function underStateKey(stack: Stack, keyOf: ReturnType<typeof keysByRoute>): Stack {
  const lockKey = keyOf(stack.route);
  const isAsGuessed = lockKey === undefined || (lockKey === stack.lockKey && !stack.unopened);
  return isAsGuessed ? stack : { ...stack, lockKey, unopened: undefined };
}

/** By stack name, the keys that a rebuilt ledger has from lock records, and whose states nobody has opened since. */
export function rebuiltKeys(ledger: Ledger): Map<string, string> {
  const found = Object.entries(ledger.locks).filter(([key, { holder, dirty }]) => {
    const { identity, routes } = ledger.states[key] ?? {};
    return dirty && dirty.good === undefined && !(identity ?? routes) && !isElsewhere(ledger, holder);
  });
  return new Map(found.map(([key, { stack }]) => [stack, key]));
}

/** Gives each stack the key under which the ledger has its state. */
export function underStateKeys(layout: Layout, ledger: Ledger): Layout {
  const keyOf = keysByRoute(ledger);
  const guesses = new Set(layout.stacks.map(({ guess }) => guess));
  const rebuilt = rebuiltKeys(ledger);
  const rekey = (stack: Stack): Stack => {
    const { name, guess, plainKey } = stack;
    // The routes were lost with the ledger, so the name on a lock is the best guess that is left.
    const locked = guess in ledger.locks ? undefined : rebuilt.get(name);
    if (locked !== undefined && (stack.unopened ? !keyOf(stack.route) : !isIdentity(locked)))
      return { ...stack, lockKey: locked };
    if (plainKey === undefined) return underStateKey(stack, keyOf);
    // A lock that an earlier release took must go on keeping others out. A plain key that is also some stack's own key
    // may be held for that stack alone.
    const names = heldFor(ledger, guess) ? undefined : heldFor(ledger, plainKey);
    if (names && (names.includes(name) || !guesses.has(plainKey)))
      return { ...stack, lockKey: plainKey, unopened: undefined };
    return underStateKey(stack, keyOf);
  };
  const stacks = layout.stacks.map(rekey);
  // A state keeps its first key when its stack moves, so a new stack with the old name must guess another.
  const inherited = new Set(
    stacks.flatMap(({ lockKey, guess, unopened }) => (lockKey === guess || unopened ? [] : lockKey)),
  );
  return {
    ...layout,
    stacks: stacks.map((stack) =>
      stack.unopened && inherited.has(stack.lockKey) ? { ...stack, lockKey: stack.route } : stack,
    ),
    excluded: layout.excluded.map(rekey),
  };
}

/** The stacks that a key is locked for, or blocked for by an unsaved state. Undefined where it is free. */
function heldFor({ locks, states, changes }: Ledger, key: string): string[] | undefined {
  const lock = locks[key];
  if (!lock) return states[key]?.unsaved && [];
  return [
    lock.stack,
    ...(changes[lock.holder]?.stacks ?? []).flatMap((record) => (record.key === key ? record.name : [])),
  ];
}

/** Whether a living stack opens the state that a route leads to. A route that nobody has opened may lead anywhere. */
export function standingOf(ledger: Ledger, living: string[]): (route: string) => "shared" | "alone" | "unknown" {
  const keyOf = keysByRoute(ledger);
  const used = new Set(living.map(keyOf));
  return (route) => {
    const key = keyOf(route);
    if (key !== undefined && used.has(key)) return "shared";
    return used.size > 0 && (key === undefined || used.has(undefined)) ? "unknown" : "alone";
  };
}
