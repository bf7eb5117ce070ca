// Parts of a ledger, for tables in which each row differs from a plain case in the one fact that a guard looks at.
// `npm run mutate` shows which guard lacks a row.
import { emptyLedger } from "../../../../src/core/domain/ledger/state.js";
import * as make from "../events.js";

export const NOW = make.START;
export const STAMP = make.stamp(1, NOW);
export const OTHER_JOB = make.stamp(2, NOW).job;
export const PROBLEM = { kind: "conflict", baseRef: "main", paths: [] };
export const CLAIM = { id: "claim", holder: "#1", stack: "app", inputs: "new", job: STAMP.job };
export const DIRTY = { head: "head", base: "base", baseRef: "main", good: "base", touched: [] };

/** A fresh, saved plan with changes. */
export const plan = (more) => ({
  ...{ outcome: "changes", inputs: "new", counters: { app: 0, db: 0 }, expires: NOW + 1, variables: "variables" },
  ...{ fingerprint: "f1f2f3f4f5", bundle: { sha256: "sealed" }, ...more },
});

/** A stack that is ready, and whose key is its name. */
export const stack = (more, name = "app") => ({
  ...{ name, key: name, inputs: "new", baseInputs: ["old"], dependsOn: [], upstream: [], presence: "present" },
  ...{ autoplan: true, plan: plan(), ...more },
});

export const planned = (more) => ({ plan: plan(more) });

export const change = (kind, more) => ({
  ...{ kind, state: "open", version: 1, head: "head", base: "base", baseRef: "main", scope: {} },
  ...{ stacks: [stack()], history: [], activeAt: NOW, ...more },
});

export const pull = (more) =>
  change("pull-request", { author: "mira", draft: false, diff: { digest: "diff", by: "mira" }, ...more });

export const lock = (holder, more, name = "app") => ({ holder, stack: name, since: NOW, ...more });

/** A ledger that shares nothing with the table that it is made from. */
export const ledgerOf = (parts) => JSON.parse(JSON.stringify({ ...emptyLedger(), ...parts }));

/** #1 has the lock of its one stack, `app`. `record`, `pull` and `lock` have fields for those three. */
export function holding({ record, pull: fields, lock: held, changes, locks, ...parts } = {}) {
  return ledgerOf({
    changes: { "#1": pull({ stacks: [stack(record)], ...fields }), ...changes },
    locks: { app: held === null ? undefined : lock("#1", held), ...locks },
    ...parts,
  });
}

/** An event of #1 at its head. */
export const event = (more) => ({ holder: "#1", head: "head", ...STAMP, ...more });

export const tasksIn = ({ outbox }) => outbox.map(({ holder, task }) => `${holder} ${task.kind}`);

export const holdersIn = ({ locks }) => Object.entries(locks).map(([key, { holder }]) => `${holder} ${key}`);
