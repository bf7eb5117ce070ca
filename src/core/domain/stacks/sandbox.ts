import type { Config } from "../config/schema.js";
import { matchesQuery, parseTagQuery } from "../config/tag-query.js";
import { guessedRoute } from "./route.js";
import type { Stack } from "./stack.js";

/**
 * Chooses among a pull request's stacks by what they are on the default branch, so that it can neither tag its way in
 * nor give an allowed stack's name to another's state.
 */
export function maySandbox({ sandbox: { tag_query } }: Config, stacks: Stack[]): string[] {
  if (tag_query === undefined) return [];
  const query = parseTagQuery(tag_query);
  const isAllowed = ({ ruledAs }: Stack) => ruledAs.length > 0 && ruledAs.every((known) => matchesQuery(query, known));
  return stacks.filter(isAllowed).map(({ name }) => name);
}

const sandboxName = (name: string, pull: number): string => `${name}${/@[^/]*$/.test(name) ? "+" : "@"}pr-${pull}`;

/** A pull request's own copy of a stack. It shares neither the state nor the lock, and waits for nothing. */
export function sandboxOf(stack: Stack, pull: number, { sandbox }: Config, phase: "up" | "down"): Stack {
  const workspace = `pr-${pull}`;
  const guess = `${stack.lockKey === stack.plainKey ? stack.plainKey : stack.guess}#${workspace}`;
  return {
    ...stack,
    name: sandboxName(stack.name, pull),
    workspace,
    ...{ lockKey: guess, guess, plainKey: undefined },
    route: guessedRoute([stack.route, workspace]),
    unopened: true,
    varFiles: [...stack.varFiles, ...sandbox.var_files],
    env: { ...stack.env, ...sandbox.env },
    githubEnvironment: "sandbox",
    autoplan: true,
    dependsOn: [],
    promotedFrom: [],
    sandbox: phase,
  };
}
