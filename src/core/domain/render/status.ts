import { locksOf } from "../ledger/locks.js";
import { freezesIn, isInForce } from "../ledger/pauses.js";
import { changeOf, knownAs } from "../ledger/seats.js";
import type { Ledger, Lock } from "../ledger/state.js";
import { lineFor } from "../ledger/trains.js";
import { waitOf } from "../ledger/view.js";
import { COMMANDS, usageOf, type CommandName } from "../rules/commands.js";
import { code, table } from "../text/markdown.js";
import { moment, sentence, shortCommit } from "../text/prose.js";
import { joined, names, quote } from "../text/quoting.js";
import { describeLastApply } from "./board.js";
import { nameOf } from "./holder-name.js";
import { nameOfScope } from "../ledger/scope-name.js";
import { explainFreeze } from "./pauses.js";

/** The freezes, the holders and the queue, a message each. */
export function statusLines(ledger: Ledger, now: number): string[] {
  const stateOf = (key: string, { claim, dirty }: Lock) => {
    if (claim) return `applying in run ${claim.job.run}`;
    if (ledger.states[key]?.unsaved) return "blocked by an unsaved state";
    return dirty ? "dirty" : "nothing applied";
  };
  const holders = Object.keys(ledger.lockRecords).flatMap((holder) => {
    const state = changeOf(ledger, holder)?.state ?? "open";
    return locksOf(ledger, holder).map(
      ([key, lock]) =>
        `${nameOf(knownAs(ledger, holder))}${state === "open" ? "" : ` (${state})`} holds ${quote(lock.stack)} since ${moment(lock.since)}: ${stateOf(key, lock)}.`,
    );
  });
  const waiters = ledger.queue.map(({ holder, wants, since }) => {
    const { position = 1, holders = [], ahead = [] } = waitOf(ledger, holder) ?? {};
    const behind = joined([...new Set([...holders.map((other) => other.holder), ...ahead])].map(nameOf));
    return `${nameOf(knownAs(ledger, holder))} waits for ${names(Object.values(wants))} since ${moment(since)}: number ${position}, behind ${behind}.`;
  });
  const lines = Object.keys(ledger.branches).flatMap((branch) => {
    const line = lineFor(ledger, branch).map(([holder]) => holder);
    return line.length > 0 ? `In line for the train into ${quote(branch)}: ${joined(line)}.` : [];
  });
  const parked = Object.values(ledger.states).flatMap(({ parked }) =>
    parked
      ? `${quote(parked.stack)} is parked${parked.scheduled ? " by a schedule" : ""}, at ${quote(shortCommit(parked.commit))}.`
      : [],
  );
  const { scopes = [] } = ledger;
  const workflows = scopes.map((scope) => `Workflow ${quote(scope.tag)} is ${nameOfScope(scope)}.`);
  const freezes = freezesIn(ledger).flatMap((each) => (isInForce(each, now) ? sentence(explainFreeze(each)) : []));
  return [
    ...freezes,
    ...(holders.length > 0 ? holders : ["No stack is locked."]),
    ...waiters,
    ...lines,
    ...parked,
    ...(workflows.length > 1 ? workflows : []),
  ];
}

/** What each stack of an environment runs. The command line lists every stack instead. */
export const environmentLines = ({ states }: Ledger): string[] =>
  Object.values(states).flatMap(({ runs, parked }) =>
    runs && runs.environment !== null && !parked ? `${quote(runs.stack)} ${describeLastApply(runs)}.` : [],
  );

export function renderCommands(): string {
  const rows = (Object.keys(COMMANDS) as CommandName[]).map((name) => [code(usageOf(name)), COMMANDS[name].does]);
  return [
    table(["Command", "What it does"], rows),
    "`STACKS` is stack names, globs, a tag query, or Atlantis's `-d`, `-w` and `-p`. A command with `--reason` is an override: it needs the maintain role by default, and is recorded.",
  ].join("\n\n");
}
