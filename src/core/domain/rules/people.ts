import type { Role } from "../ledger/refusal.js";
import { isAtLeast } from "./access.js";

/** The roles and teams of the people that rules may name. Logins and teams are in lower case. */
export interface People {
  roles: Map<string, Role>;
  /** Each team's members. Undefined where the token cannot read the team. */
  teams: Map<string, string[] | undefined>;
}

const partsOf = (who: string) => who.split(":", 2) as [kind: string, name?: string];

export const teamsIn = (rules: string[]): string[] => [
  ...new Set(rules.flatMap((who) => (who.startsWith("team:") ? (partsOf(who)[1] ?? []) : []))),
];

export const namesRoles = (rules: string[]): boolean => rules.some((who) => /^(role|repo):/.test(who));

/** `who` is `*`, `user:LOGIN`, `team:SLUG`, or `role:ROLE` for that role and those above it. */
export function isAmong(rules: string[], login: string, { roles, teams }: People): boolean {
  const person = login.toLowerCase();
  return rules.some((who) => {
    const [kind, name = ""] = partsOf(who);
    if (kind === "*") return true;
    if (kind === "user") return name === person;
    if (kind === "team") return teams.get(name)?.includes(person);
    return (
      (kind === "role" || kind === "repo") &&
      isAtLeast(roles.get(person) ?? "none", name === "triage" ? "write" : (name as Role))
    );
  });
}

export const isBot = (login: string): boolean => login.endsWith("[bot]");

/** Whether somebody's approval counts towards a quorum of these. A bot's counts only where a rule names the bot. */
export function mayApprove(from: string[], login: string, people: People): boolean {
  if (isBot(login)) return from.includes(`user:${login.toLowerCase()}`);
  return from.length === 0 || isAmong(from, login, people);
}

/** A team that cannot be read has no known members, and a refusal must not pass that off as "not a member". */
export const unreadableIn = (rules: string[], { teams }: People): string[] =>
  teamsIn(rules).filter((team) => !teams.get(team));
