// A stack's state may be that of another scope's stack. Where it may, that scope is asked.
import type { Change } from "./change.js";
import type { EventOf, Stamp } from "./events.js";
import type { Holder } from "./holder.js";
import { enqueue } from "./outbox.js";
import { hidesStates, tagged, type Contest, type KnownScope } from "./scopes.js";
import { changeOf, otherScopes, ownScope } from "./seats.js";
import type { StackRecord } from "./stack-record.js";
import { keysByRoute, standingOf } from "./state-keys.js";
import type { Ledger } from "./state.js";

const scopesToAsk = ({ mayShare = [], mayHide = [], plan }: StackRecord): string[] =>
  plan?.hadObjects ? [...mayShare, ...mayHide] : mayShare;

/** The stacks of a change that are not to be applied without a scope's word. */
const doubtedIn = (change: Change | undefined, tag: string | undefined): StackRecord[] =>
  change?.state === "open"
    ? change.stacks.filter((record) => record.fate !== "abandon" && scopesToAsk(record).some((each) => each === tag))
    : [];

const questionsFor = ({ seat }: Ledger) =>
  Object.entries(seat?.elsewhere.changes ?? {}).flatMap(([holder, change]) =>
    doubtedIn(change, seat?.tag).map((record) => ({ holder, record })),
  );

/** Whether another scope needs to know which states this one has. */
export const isAskedForRoutes = (ledger: Ledger): boolean => questionsFor(ledger).length > 0;

/** A scope whose code does not show its states keeps the others told of them unasked. */
export function volunteersRoutes(ledger: Ledger): boolean {
  const own = ownScope(ledger);
  return own !== undefined && own.deployed && hidesStates(own) && otherScopes(ledger).length > 0;
}

/** So the others know of a new stack's state before the next sweep tells of it. */
export function noteApplied(ledger: Ledger, { key, route = key, presence }: StackRecord): void {
  const own = ownScope(ledger);
  if (own && volunteersRoutes(ledger) && presence === "present" && !routesOf(own).includes(route))
    own.applied = [...(own.applied ?? []), route];
}

export const routesOf = ({ routes = [], applied = [] }: KnownScope): string[] => [...routes, ...applied];

/** Asks a scope to sweep when a stack first needs its word. */
export function askForRoutes(before: Ledger, ledger: Ledger, stamp: Stamp): void {
  for (const { tag, unseen } of otherScopes(ledger)) {
    for (const holder of unseen ? [] : Object.keys(ledger.changes)) {
      const unanswered = ({ changes }: Ledger) =>
        doubtedIn(changes[holder], tag).filter(({ answered }) => !answered?.includes(tag)).length;
      if (unanswered(ledger) > unanswered(before))
        enqueue(ledger, tagged(holder, tag), { kind: "wake", next: "sweep" }, stamp);
    }
  }
}

export function recordRoutes(ledger: Ledger, event: EventOf<"routes-told">): undefined {
  const own = ownScope(ledger);
  if (!own) return;
  own.routes = event.routes;
  // A dirty stack may not be on the default branch yet.
  const keyOf = keysByRoute(ledger);
  own.applied &&= own.applied.filter((route) => ledger.locks[keyOf(route) ?? route]?.dirty);
  for (const { holder, record } of questionsFor(ledger)) {
    if (record.answered?.includes(own.tag)) continue;
    record.answered = [...(record.answered ?? []), own.tag];
    enqueue(ledger, holder, { kind: "wake" }, event);
  }
}

/**
 * The contests of the change that the scope `of` has for a holder. `isBehind` says that the change may give a scope stacks
 * which that scope has yet to see.
 */
export function statesContested(
  ledger: Ledger,
  holder: Holder,
  isBehind: (scope: KnownScope) => boolean,
  of = ownScope(ledger),
): Contest[] {
  const changeIn = ({ tag }: KnownScope) => changeOf(ledger, tag === ledger.seat?.tag ? holder : tagged(holder, tag));
  const [change, others] = of ? [changeIn(of), ledger.scopes?.filter(({ tag }) => tag !== of.tag)] : [];
  return (others ?? []).flatMap((scope) =>
    doubtedIn(change, scope.tag).flatMap(({ name, key, route = key, presence, answered }): Contest | [] => {
      const isDeleted = presence === "deleted";
      // A stack that moves between scopes is settled between the two changes.
      if (!isDeleted && changeIn(scope)?.stacks.some((other) => other.key === key)) return [];
      const contest = isDeleted ? { scope, stack: name, deleted: name } : { scope, stack: name, isKept: true as const };
      if (!answered?.includes(scope.tag) || !scope.routes) return { ...contest, undecided: "unasked" };
      const standing = standingOf(ledger, scope.routes)(route);
      if (standing === "shared") return contest;
      if (standing === "unknown") return { ...contest, undecided: "unopened" };
      return isBehind(scope) ? { ...contest, undecided: "behind" } : [];
    }),
  );
}
