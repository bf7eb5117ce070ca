import type { Placed } from "../../domain/ledger/sightings.js";
import type { Deed } from "../../domain/rules/access.js";
import { namesRoles, teamsIn, type People } from "../../domain/rules/people.js";
import { denials, permitted } from "../../domain/rules/permissions.js";
import type { Refusal } from "../../domain/rules/refusal.js";
import type { Services } from "../services.js";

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
  deed: Deed,
  look?: { stacks: Map<string, Placed> },
  names?: string[],
): Promise<Refusal[]> {
  const found = [...(look?.stacks ?? [])].flatMap(([name, { stack }]) =>
    (names?.includes(name) ?? true) ? stack : [],
  );
  const stacks = look ? found : [undefined];
  const lists = stacks.flatMap((stack) => permitted(s.rules, deed, stack) ?? []);
  return denials(s.rules, deed, actor, stacks, await peopleFor(s, lists.flat(), [actor]));
}
