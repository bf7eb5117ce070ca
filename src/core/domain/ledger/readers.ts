// A stack may read the state of another scope's stack. A pull request that changes the one then affects the other too.
import { ofKind, pullAt, type PullRequestChange } from "./change.js";
import type { Holder } from "./holder.js";
import { tagged } from "./scopes.js";
import { changeOf, otherScopes } from "./seats.js";
import type { Ledger } from "./state.js";

export interface Reader {
  stack: string;
  /** The keys of the states that it reads. */
  keys: string[];
}

/** The stacks of one scope that read what a pull request changes in the others. */
export function readersIn(ledger: Ledger, holder: Holder, tag: string | undefined): Reader[] {
  const pulls = otherScopes(ledger).map((scope) => ofKind(changeOf(ledger, tagged(holder, scope.tag)), "pull-request"));
  return [pullAt(ledger, holder), ...pulls].flatMap((pull) => {
    const readers = pull?.effects?.flatMap((effect) => (effect.tag === tag && effect.readers) || []) ?? [];
    return readers.map(({ stack, of }) => ({
      stack,
      keys: pull?.stacks.flatMap(({ name, key }) => (of.includes(name) ? key : [])) ?? [],
    }));
  });
}

/** Whether a scope's change has these stacks, and will plan them again once what they read is applied. */
export const hasTakenOn = (pull: PullRequestChange | undefined, readers: Reader[]): boolean =>
  pull?.problem !== undefined ||
  readers.every(({ stack, keys }) => {
    const record = pull?.stacks.find(({ name }) => name === stack);
    return record && !pull?.mode && keys.every((key) => [record.key, ...record.upstream].includes(key));
  });
