import type { Config } from "../config/schema.js";
import { matchesQuery, parseTagQuery } from "../config/tag-query.js";
import type { Stack } from "./stack.js";

/** Chooses among the default branch's stacks, so that a pull request cannot tag its way in. */
export function maySandbox({ sandbox: { tag_query } }: Config, deployed: Stack[]): string[] {
  if (tag_query === undefined) return [];
  const query = parseTagQuery(tag_query);
  return deployed.filter((stack) => matchesQuery(query, stack)).map(({ name }) => name);
}

const sandboxName = (name: string, pull: number): string => `${name}${/@[^/]*$/.test(name) ? "+" : "@"}pr-${pull}`;

/** A pull request's own copy of a stack. It shares neither the state nor the lock, and waits for nothing. */
export function sandboxOf(stack: Stack, pull: number, { sandbox }: Config, phase: "up" | "down"): Stack {
  const workspace = `pr-${pull}`;
  return {
    ...stack,
    name: sandboxName(stack.name, pull),
    workspace,
    lockKey: `${stack.lockKey}#${workspace}`,
    varFiles: [...stack.varFiles, ...sandbox.var_files],
    env: { ...stack.env, ...sandbox.env },
    githubEnvironment: "sandbox",
    autoplan: true,
    dependsOn: [],
    promotedFrom: [],
    sandbox: phase,
  };
}
