import type { AffectedStacks } from "./events.js";

type Found = Pick<AffectedStacks, "affected" | "problem">;

/** No fork's code is run, so a fork's pull request never has a stack. To affect one is a problem, which shuts its gate. */
export function asOfFork({ affected = [], problem }: Found): Found {
  const affects = affected.map(({ name }) => name);
  return { affected: [], problem: affects.length > 0 ? { kind: "fork", affects } : problem };
}
