import type { Permission } from "../../domain/rules/access.js";
import { namesRoles, teamsIn, type People } from "../../domain/rules/people.js";
import { denials, permitted } from "../../domain/rules/permissions.js";
import type { Refusal } from "../../domain/rules/refusal.js";
import type { StackAtCommit } from "../../domain/stacks/at-commit.js";
import type { Services } from "../ports.js";

/** Asks GitHub only what these rules need to know of these people. */
export async function peopleFor(s: Services, rules: string[], logins: string[]): Promise<People> {
  const people: People = { roles: new Map(), teams: new Map() };
  for (const team of teamsIn(rules)) people.teams.set(team, await s.teams.membersOf(team));
  for (const login of namesRoles(rules) ? logins : [])
    people.roles.set(login.toLowerCase(), await s.repository.roleOf(login));
  return people;
}

/** What `access_control` has against a deed on the named stacks, or on all that were found. */
export async function deniedTo(
  s: Services,
  actor: string,
  permission: Permission,
  change?: { stacks: Map<string, StackAtCommit> },
  names?: string[],
): Promise<Refusal[]> {
  const found = [...(change?.stacks ?? [])].flatMap(([name, { stack }]) =>
    (names?.includes(name) ?? true) ? stack : [],
  );
  const stacks = change ? found : [undefined];
  const lists = stacks.flatMap((stack) => permitted(s.rules, permission, stack) ?? []);
  return denials(s.rules, permission, actor, stacks, await peopleFor(s, lists.flat(), [actor]));
}
