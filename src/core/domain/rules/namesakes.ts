// `accept` and `restore` act on a state, and several scopes may give one name to different states.
import { comment } from "../advice.js";
import type { Holder } from "../ledger/holder.js";
import { nameOfScope } from "../ledger/scope-name.js";
import { splitTag } from "../ledger/scopes.js";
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

/** Whose stacks the command means. It is `unambiguous` where no name that it chooses is in two scopes. */
export function whoseNamesake(
  ledger: Ledger,
  { name, selector, workflow, approve }: Command,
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
  const elsewhere = seat?.elsewhere.changes ?? {};
  const chosen = (layout: Selectable[], recorded: string[]) => {
    const all = [...layout, ...selectableByName(recorded, layout)];
    return matches(selector, all) ? select(selector, all) : [];
  };
  const others = chosen(deployed.others, stacksOf(elsewhere));
  const shared = [...new Set(chosen(deployed.own, stacksOf(changes)))].filter((stack) => others.includes(stack));
  const own = scopes.find(({ tag }) => tag === seat?.tag);
  // A restore's id names its state.
  if (shared.length === 0 || approve !== undefined || !own) return "unambiguous";
  if (issue) return issue;

  const changedIn = (some: Ledger["changes"]) =>
    pull === undefined ? [] : shared.filter((stack) => stacksOf(some, pull).includes(stack));
  const [here, there] = [changedIn(changes), changedIn(elsewhere)];
  if (here.length === shared.length && there.length === 0) return "own";
  if (there.length === shared.length && here.length === 0) return "another's";
  return refusedFor({
    cause: `Several workflows have a stack named ${names(shared)}, so planlock cannot tell which state is meant.`,
    remedy: comment(name === "accept" ? "accept" : "restore", {
      words: shared,
      workflow: own.tag,
      note: `if you mean that of ${nameOfScope(own)}`,
    }),
  });
}
