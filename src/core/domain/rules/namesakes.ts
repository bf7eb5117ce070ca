// `accept` and `restore` act on a state, and several scopes may give one name to different states.
import { comment } from "../advice.js";
import type { Contents } from "../ledger/contents.js";
import type { Holder } from "../ledger/holder.js";
import { labelOfScope, nameOfScope } from "../ledger/scope-name.js";
import { splitTag } from "../ledger/scopes.js";
import { otherScopes, ownScope } from "../ledger/seats.js";
import type { Ledger } from "../ledger/state.js";
import { names, quote } from "../text/quoting.js";
import type { Command } from "./commands.js";
import { refusedFor, type Refused } from "./outcome.js";
import { matches, select, selectableByName, type Selectable } from "./selection.js";
import type { Candidates } from "./shared-commands.js";

/** Where a command was given: on a pull request, or on an issue that a scope has opened. */
export interface GivenOn {
  pull?: Holder;
  issue?: "own" | "another's";
}

const stacksOf = (changes: Ledger["changes"], pull?: Holder): string[] =>
  Object.entries(changes).flatMap(([holder, { stacks }]) =>
    pull === undefined || splitTag(holder).name === pull ? stacks.map(({ name }) => name) : [],
  );

/** Whether this scope was the last to read a state. A record from when there was only one scope names none. */
export function wasReadHere(ledger: Ledger, { scope }: Pick<Contents, "scope">): boolean {
  const own = ownScope(ledger);
  if (scope === undefined) return otherScopes(ledger).length === 0 || own?.first === true;
  return own !== undefined && scope === labelOfScope(own);
}

/** Whose stacks the command means. It is `unambiguous` where no name that it chooses is in two scopes. */
export function whoseNamesake(
  ledger: Ledger,
  { name, selector, workflow, approve, from }: Command,
  deployed: Candidates,
  { pull, issue }: GivenOn,
): "unambiguous" | "own" | "another's" | Refused {
  const { scopes = [], seat, changes } = ledger;
  if (workflow !== undefined) {
    if (scopes.some(({ tag }) => tag === workflow)) return workflow === seat?.tag ? "own" : "another's";
    return refusedFor({
      cause: `No workflow has the id ${quote(workflow)}.`,
      remedy: comment("status", { note: "to see their ids" }),
    });
  }
  const records = Object.values(ledger.states).flatMap(({ contents }) => contents ?? []);
  // A restore's id names its state.
  const asked = approve && records.find(({ restore, restored }) => [restore?.id, restored].includes(approve));
  if (asked) return wasReadHere(ledger, asked) ? "own" : "another's";

  const elsewhere = seat?.elsewhere.changes ?? {};
  const chosen = (layout: Selectable[], recorded: string[]) => {
    const all = [...layout, ...selectableByName(recorded, layout)];
    // Some of the names may be another scope's alone.
    const parts = matches(selector, all) ? [selector] : selector.words.map((word) => ({ ...selector, words: [word] }));
    return [...new Set(parts.flatMap((part) => (matches(part, all) ? select(part, all) : [])))];
  };
  // A state's stack may have left the code.
  const known = (isMeant: (contents: Contents) => boolean) => records.filter(isMeant).map(({ stack }) => stack);
  const labels = otherScopes(ledger).map(labelOfScope);
  const ours = chosen(deployed.own, [...stacksOf(changes), ...known((each) => wasReadHere(ledger, each))]);
  const theirs = chosen(deployed.others, [
    ...stacksOf(elsewhere),
    ...known(({ scope = "" }) => labels.includes(scope)),
  ]);
  const shared = ours.filter((stack) => theirs.includes(stack));
  const own = ownScope(ledger);
  if (ours.length === 0 && theirs.length > 0) return "another's";
  if (shared.length === 0 || !own) return "unambiguous";
  if (issue) return issue;

  const changedIn = (some: Ledger["changes"]) =>
    pull === undefined ? [] : shared.filter((stack) => stacksOf(some, pull).includes(stack));
  const [here, there] = [changedIn(changes), changedIn(elsewhere)];
  if (here.length === shared.length && there.length === 0) return "own";
  if (there.length === shared.length && here.length === 0) return "another's";
  if (approve !== undefined) return "unambiguous";
  return refusedFor({
    cause: `Several workflows have a stack named ${names(shared)}, so planlock cannot tell which state is meant.`,
    remedy: comment(name === "accept" ? "accept" : "restore", {
      words: ours,
      options: [...(from && /^\w+$/.test(from) ? [`--from ${from}`] : []), `--workflow ${own.tag}`],
      note: `if you mean that of ${nameOfScope(own)}`,
    }),
  });
}
