// The gate of a commit that several scopes judge. It passes only once all that it may affect have passed.
import type { Contest, GroupVerdict, KnownScope } from "../ledger/scopes.js";
import type { ChangeView } from "../ledger/view.js";
import { gateStateOf, verdictOf, type GateState } from "./gate.js";

/** Why another scope keeps a pull request's gate shut. */
export type Holdup =
  | ({ kind: "contested" } & Contest)
  | { kind: "unseen"; scope: KnownScope }
  | { kind: "shut"; scope: KnownScope; view: ChangeView };

const stateOf = (view: ChangeView): GateState => gateStateOf(verdictOf(view));

/** The gravest first. */
export function holdupsOf({ shared }: ChangeView): { state: GateState; holdup: Holdup }[] {
  const { contests = [], siblings = [] } = shared ?? {};
  const shut = (state: GateState) =>
    siblings.flatMap(({ scope, view }) =>
      view && sharedGateOf(view).state === state ? { state, holdup: { kind: "shut" as const, scope, view } } : [],
    );
  const contested = (state: GateState) =>
    contests
      .filter(({ undecided }) => state === (undecided ? "pending" : "failure"))
      .map((contest) => ({ state, holdup: { kind: "contested" as const, ...contest } }));
  return [
    ...contested("failure"),
    ...contested("pending"),
    ...shut("failure"),
    ...shut("pending"),
    ...siblings.flatMap(({ scope, view }) =>
      view ? [] : { state: "pending" as const, holdup: { kind: "unseen" as const, scope } },
    ),
  ];
}

/** Without a `holdup`, the change's own verdict is the reason. */
export function sharedGateOf(view: ChangeView): { state: GateState; holdup?: Holdup } {
  const [own, [worst]] = [stateOf(view), holdupsOf(view)];
  const prevails =
    worst &&
    (own === "success" || (own === "pending" && worst.holdup.kind === "contested") || worst.state === "failure");
  return prevails ? worst : { state: own };
}

/** The other scope that keeps a merge group's gate shut, if any does. */
export function groupHoldupOf(
  verdicts: GroupVerdict[],
  head: string,
  others: { scope: KnownScope; affected: boolean }[],
): { state: "failure" | "pending"; scope: KnownScope } | undefined {
  const passed = ({ tag }: KnownScope) => verdicts.find((each) => each.head === head && each.tag === tag)?.passed;
  const failed = others.find(({ scope }) => passed(scope) === false);
  if (failed) return { state: "failure", scope: failed.scope };
  const awaited = others.find(({ scope, affected }) => affected && !passed(scope));
  return awaited && { state: "pending", scope: awaited.scope };
}
