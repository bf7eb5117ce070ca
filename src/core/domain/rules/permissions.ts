import { DEFAULT_CONFIG } from "../config/parse.js";
import type { Config } from "../config/schema.js";
import type { Permission, Refusal, Role } from "../ledger/refusal.js";
import type { EarlierRules, Judged } from "../stacks/stack.js";
import { isAtLeast } from "./access.js";
import { isAmong, unreadableIn, type People } from "./people.js";
import { mergeRefusals } from "./refusal.js";
import { entriesFor } from "./requirements.js";

/**
 * The lists of people for this permission on a stack. Somebody must be on every list. Undefined if no policy covers the
 * stack.
 */
export function permitted(
  { access_control }: Config,
  permission: Permission,
  stack: Judged | undefined,
): string[][] | undefined {
  if (!access_control.enabled) return [];
  if (permission === "unlock" || !stack) return [access_control.unlock];
  return entriesFor(access_control.policies, stack)?.map((policy) => policy[permission] ?? policy.apply);
}

/** `access_control` only narrows: every command needs write access first. */
export function denials(
  rules: Config,
  permission: Permission,
  actor: string,
  stacks: (Judged | undefined)[],
  people: People,
): Refusal[] {
  const refusals = stacks.flatMap((stack): Refusal[] => {
    const names = stack ? [stack.name] : [];
    const lists = permitted(rules, permission, stack);
    if (!lists) return [{ kind: "unmatched", stacks: names, section: "access_control.policies" }];
    return lists
      .filter((allowed) => !isAmong(allowed, actor, people))
      .flatMap((allowed) => [
        { kind: "not-permitted", actor, permission, stacks: names, allowed },
        ...unreadableIn(allowed, people).map((team) => ({ kind: "unreadable-team" as const, team })),
      ]);
  });
  return mergeRefusals(refusals);
}

/**
 * The refusals of an apply by the rules from before its change. `breaksGlassAs` is the role of an actor who breaks glass.
 * That is the way past rules which are lost, or which cover no such stack, and it needs the role that they asked for.
 */
export function earlierDenials(then: EarlierRules, actor: string, people: People, breaksGlassAs?: Role): Refusal[] {
  const needs = (then.kind === "known" ? then.rules : DEFAULT_CONFIG).commands.override_role;
  if (breaksGlassAs && !isAtLeast(breaksGlassAs, needs)) return [{ kind: "no-access", actor, needs }];
  if (then.kind === "lost") return [];

  const permission = breaksGlassAs ? "apply_force" : "apply";
  if (permitted(then.rules, permission, then.stack))
    return denials(then.rules, permission, actor, [then.stack], people);
  return breaksGlassAs
    ? []
    : [{ kind: "earlier-rules", stacks: [then.stack.name], commit: then.commit, why: "unmatched" }];
}
