import type { Config } from "../config/schema.js";
import type { Stack } from "../stacks/stack.js";
import type { Permission } from "./access.js";
import { isAmong, unreadableIn, type People } from "./people.js";
import { mergeRefusals, type Refusal } from "./refusal.js";
import { entriesFor } from "./requirements.js";

/**
 * The lists of people for this permission on a stack. Somebody must be on every list. Undefined if no policy covers the
 * stack.
 */
export function permitted(
  { access_control }: Config,
  permission: Permission,
  stack: Stack | undefined,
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
  stacks: (Stack | undefined)[],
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
