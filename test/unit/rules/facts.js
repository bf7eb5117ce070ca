// What the tables of several rules are made from.
import { readCommand } from "../../../src/core/domain/rules/commands.js";
import { emptyLedger } from "../../../src/core/domain/ledger/state.js";

/** Of a plan that creates these objects. */
export function fingerprintOf(...addresses) {
  const entries = addresses.map((address) => ({ address, object: address, action: "create", digest: address }));
  return { key: "key", envelope: {}, closures: {}, entries };
}

export function commandOf(text) {
  const { command, problem } = readCommand(text);
  if (!command) throw new Error(`${text} is no command. ${problem?.cause}`);
  return command;
}

export const ledgerWith = (parts) => ({ ...emptyLedger(), ...parts });

export const jobOf = (run) => ({ run, attempt: 1, job: "planlock", runner: `runner ${run}` });

export const pullWith = (more) => ({
  ...{ kind: "pull-request", state: "open", draft: false, head: "head", baseRef: "main", stacks: [] },
  ...more,
});

/** A pull request's view, with a stack of each status. */
export const viewWith = (kinds, more) =>
  pullWith({ stacks: kinds.map((kind, index) => ({ record: { name: `stack${index}` }, status: { kind } })), ...more });

export const kindsOf = (list) => list.map(({ kind }) => kind);
