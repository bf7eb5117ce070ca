// Shows that the model bites: each rule is broken on purpose, and the oracle of its promise must object.
import { check } from "./model/check.js";
import { FairTurn } from "./model/fair-turn.js";
import { mutant } from "./model/mutant.js";
import { NoDeadEnd } from "./model/no-dead-end.js";
import { NoFalseGreen } from "./model/no-false-green.js";
import { OneWriter } from "./model/one-writer.js";

// prettier-ignore
const MUTANTS = [
  [OneWriter, "a claim needs no lock", "ledger/claims.ts", "lock?.holder !== owner || lock.claim", "!lock || lock.claim", /without its lock|two applies|lost/],
  [OneWriter, "a used or stale plan can be claimed", "ledger/claims.ts", 'status.kind !== "ready"', "false", /written since/],
  [OneWriter, "a freeze stops nothing", "ledger/claims.ts", "if (pause) return pause;", "", /during a freeze/],
  [OneWriter, "a live claim can be unlocked", "ledger/commands.ts", "return claim && {", "return undefined && {", /while applying|under an apply/],
  [OneWriter, "a dirty stack is clean whatever the base has", "ledger/needs.ts", "!baseInputs.includes(matches)", "false", /let go of/],
  [FairTurn, "earlier waiters do not count", "ledger/locks.ts", "holders.length > 0 || ahead.length > 0", "holders.length > 0", /overtook/],
  [FairTurn, "a newcomer goes to the front", "ledger/locks.ts", "splice(first ? 0 :", "splice(first || !earlier ? 0 :", /overtook/],
  [FairTurn, "a waiter keeps its clean stacks", "ledger/locks.ts", "if (!lock.dirty) release(ledger, key);", ";", /not all/],
  [NoFalseGreen, "an errored plan counts as empty", "ledger/stack-status.ts", 'plan.outcome === "errored") return errored(record)', 'plan.outcome === "errored") return { kind: "unchanged" }', /runs/],
  [NoFalseGreen, "a plan outlives its inputs", "ledger/stack-status.ts", "plan.inputs !== record.inputs", "false", /runs/],
  [NoFalseGreen, "a plan outlives an apply", "ledger/stack-status.ts", ".some(moved)", ".some(() => false)", /runs/],
  [NoFalseGreen, "a late event replaces a newer head", "ledger/observing.ts", "version < newest", "false", /newer head/],
  [NoDeadEnd, "a released stack is not handed over", "ledger/decide.ts", "handOver(ledger, event);", "", /waits for nobody/],
  [NoDeadEnd, "nothing wakes the next waiter", "ledger/locks.ts", 'enqueue(ledger, waiter.holder, { kind: "wake" }, stamp);', "", /nothing wakes/],
  [NoDeadEnd, "a wait cycle may close", "ledger/locks.ts", "if (cycle) leaveQueue(ledger, holder);", "", /wait for each other/],
  [NoDeadEnd, "a dead claim stays", "ledger/finishing.ts", "endClaims(ledger, event.claim, [], event);", "", /lead nowhere/],
  [NoDeadEnd, "a stale plan names no remedy", "render/stack-status.ts", "newForecastOf(stacks) : PLAN", 'newForecastOf(stacks) : "Sorry."', /Sorry/],
];

test.each(MUTANTS.map(([oracle, ...rest]) => [oracle.promise, ...rest, oracle]))(
  "%s fails if %s",
  async (promise, _, file, from, to, objection, oracle) => {
    const found = check(await mutant(file, from, to), [oracle], { runs: 1000, shrink: false });
    expect(found?.message).toMatch(new RegExp(`^${promise}: `));
    expect(found.message).toMatch(objection);
  },
);
