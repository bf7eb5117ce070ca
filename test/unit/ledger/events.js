// The one place where tests spell out the ledger's events, so that a new field is added once.
import { countersOf } from "../../../src/core/domain/ledger/stack-status.js";

export const HOUR = 3_600_000;
export const START = Date.UTC(2030, 0, 1);

export const keyOf = (stack) => `state:${stack}`;

export const stamp = (run, at, by = "mira") => ({
  id: `event${run}`,
  at,
  by,
  job: { run, attempt: 1, job: "planlock", runner: `runner ${run}` },
});

export const affected = (name, { after = [], ...more } = {}) => ({
  ...{ name, key: keyOf(name), inputs: `${name}-changed`, baseInputs: [`${name}-base`] },
  ...{ dependsOn: after, upstream: after.map(keyOf), presence: "present", autoplan: true },
  ...more,
});

export const affectedStacks = (holder, stacks, more) => ({
  ...{ holder, head: `head${holder}`, base: "base", baseRef: "main", affected: stacks },
  ...more,
});

const facts = (holder) => ({ version: 1, author: "mira", draft: false, headRef: `change${holder}`, scope: {} });

export const replan = (ticket, more) => ({ ticket, variables: "key:variables", ...more });

/** Of a pull request, unless it is given other `details`. */
export const observed = (holder, stacks, { draft = false, mode, effects, ...more } = {}) => ({
  kind: "observed",
  ...affectedStacks(holder, stacks),
  ...{ version: 1, headRef: `change${holder}`, scope: {}, locking: "take" },
  details: {
    ...{ kind: "pull-request", author: "mira", draft, mode, effects },
    ...{ diff: { digest: `diff${holder}`, by: "mira" }, automatic: true },
  },
  ...more,
});

export const closed = (holder, stacks, more) => ({
  kind: "closed",
  ...affectedStacks(holder, stacks),
  ...facts(holder),
  ...{ merged: false, closedAt: START },
  ...more,
});

const stored = (file) => ({ run: 1, artifact: 1, file, sha256: `sha256 of ${file}` });

/** The plan of a stack that `ledger` has just handed to a run. */
export function planResult(ledger, holder, record, { at = START, remainder = false, restored = false, ...more } = {}) {
  const { head, base } = ledger.changes[holder];
  const { outcome = "changes", speculative } = more;
  const file = `${record.planning.ticket}/${record.name}`;
  const plan = {
    ...{ head, base, inputs: record.inputs, variables: "key:variables", expires: at + 24 * HOUR },
    counters: countersOf(ledger, record),
    fingerprint: outcome === "changes" ? `f1f2f3f4 ${record.inputs}` : undefined,
    report: stored(`${file}.json`),
    bundle: outcome === "changes" && !speculative ? stored(`${file}.sealed`) : undefined,
    ...more,
    outcome,
    speculative: outcome === "changes" ? speculative : undefined,
  };
  return { stack: record.name, plan, remainder, restored };
}

export const planned = (holder, ticket, plans, locking = "take") => ({
  ...{ kind: "planned", holder, ticket, plans, locking },
});

export const claimed = (holder, head, claim, records, more) => ({
  ...{ kind: "claimed", holder, head, claim, keysInUse: [] },
  plans: records.map(({ name, plan }) => ({
    stack: name,
    bundle: plan?.bundle?.sha256 ?? "none",
    approvers: ["tomas"],
    touched: [`mark of ${name}`],
  })),
  ...more,
});

export const UNSAVED = { lineage: "lineage", serial: 2 };

export const finished = (claim, stacks, outcome = "applied", unsaved) => ({
  ...{ kind: "finished", claim },
  results: stacks.map((stack) => ({ stack, outcome, unsaved })),
});

export const interrupted = (claim) => ({ kind: "interrupted", claim });
export const baseMoved = (pulls) => ({ kind: "base-moved", pulls });
export const replanning = (holder, head, replan) => ({ kind: "replanning", holder, head, replan });
export const locked = (holder, more) => ({ kind: "locked", holder, ...more });
export const unlocked = (holder, more) => ({ kind: "unlocked", holder, ...more });
export const adopted = (holder, stacks) => ({ kind: "adopted", holder, stacks });
export const abandoned = (holder, stacks) => ({ kind: "abandoned", holder, stacks, reason: "kept by hand" });
export const frozen = () => ({ kind: "frozen", reason: "an incident" });
export const unfrozen = () => ({ kind: "unfrozen" });
export const swept = (more) => ({ kind: "swept", idleTimeout: 72 * HOUR, wake: [], ...more });
export const published = (tasks, publications = []) => ({ kind: "published", tasks, publications });

export const stateUnlocked = (stack) => ({
  ...{ kind: "state-unlocked", stack, key: keyOf(stack), lock: "lock-id", reason: "its runner died" },
});

/** What a run says once it has shown a pull request as the ledger has it. */
export function publication(ledger, holder, at) {
  const { head, state, stacks } = ledger.changes[holder];
  return {
    holder,
    head,
    at,
    closed: state !== "open",
    fingerprints: stacks.flatMap(({ plan }) => plan?.fingerprint ?? []),
  };
}

/** Each record is `{ holder, serial, stacks }` with the names of its stacks, and any facts of its pull request. */
export const rebuilt = (records) => ({
  kind: "rebuilt",
  reason: "the ref was deleted",
  holders: records.map(({ holder, serial, stacks, ...more }) => ({
    ...{ holder, serial, stacks: Object.fromEntries(stacks.map((name) => [keyOf(name), name])) },
    change: {
      ...{
        kind: "pull-request",
        state: "open",
        ...facts(holder),
        head: `head${holder}`,
        base: "base",
        baseRef: "main",
      },
      ...{ diff: { digest: "", by: "mira" }, stacks: [], history: [], activeAt: START, ...more },
    },
  })),
});
