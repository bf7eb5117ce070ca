// Runs, and what they park.
import { hasIssue } from "../../../../src/core/domain/ledger/change.js";
import { changeIdOf, pullBehind } from "../../../../src/core/domain/ledger/holder.js";
import { rebuiltChange } from "../../../../src/core/domain/ledger/repairs.js";
import { judgeApproval } from "../../../../src/core/domain/rules/approval-rule.js";
import { unlock } from "../../../../src/core/domain/ledger/commands.js";
import { conclude } from "../../../../src/core/domain/ledger/concluding.js";
import { decide } from "../../../../src/core/domain/ledger/decide.js";
import { makesForecasts } from "../../../../src/core/domain/ledger/forecasts.js";
import { hasFailedAsItIs } from "../../../../src/core/domain/ledger/interruptions.js";
import { isLeftBehind } from "../../../../src/core/domain/ledger/locks.js";
import { adjustLocks } from "../../../../src/core/domain/ledger/needs.js";
import { cancelRun, endIdleRuns, followRuns } from "../../../../src/core/domain/ledger/runs.js";
import { ABSENT, UNKNOWN_INPUTS } from "../../../../src/core/domain/ledger/state.js";
import { holdersToWake } from "../../../../src/core/domain/rules/sweep.js";
import * as make from "../events.js";
import {
  change,
  CLAIM,
  DIRTY,
  event,
  holdersIn,
  ledgerOf,
  lock,
  NOW,
  OTHER_JOB,
  planned,
  stack,
  STAMP,
  tasksIn,
} from "./parts.js";

const RUN = "run:main:1";
const PARKED = { stack: "app", commit: "old", holder: "run:main:0" };
const WAITING = { lock: null, queue: [{ holder: RUN, wants: { app: "app" }, since: NOW }] };
const applied = planned({ used: "applied" });
const destroyed = { ...applied, presence: "deleted", fate: "destroy" };

/** The run has the lock of its one stack, `app`. */
const running = ({ record, spec, run, lock: held, ...parts } = {}) =>
  ledgerOf({
    changes: {
      [RUN]: change("run", { stacks: [stack(record)], spec: { stacks: ["app"], ...spec }, outstanding: [], ...run }),
    },
    locks: { app: held === null ? undefined : lock(RUN, held) },
    ...parts,
  });
const stateOf = (ledger) => ledger.changes[RUN].state;

test.each([
  ["a plan to approve", {}, "open", PARKED],
  ["an apply", { record: applied }, "closed", undefined],
  ["an apply that is still dirty", { record: applied, lock: { dirty: DIRTY } }, "open", undefined],
  [
    "a targeted plan that is empty",
    { record: { ...planned({ outcome: "empty" }), options: { target: ["a.b"] } } },
    "closed",
    PARKED,
  ],
  ["a destroy", { record: destroyed }, "closed", { stack: "app", commit: "head", holder: RUN }],
  ["a failed apply that was adopted", { record: planned({ used: "failed" }), lock: null }, "closed", PARKED],
  ["its end", { record: destroyed, run: { state: "closed" } }, "closed", PARKED],
])("a run after %s", (_, parts, state, parked) => {
  const ledger = running({ states: { app: { applies: 0, parked: PARKED } }, ...parts });
  followRuns(ledger, STAMP);
  expect([stateOf(ledger), ledger.states.app.parked, tasksIn(ledger)]).toEqual([state, parked, []]);
});

test("a stack is parked once, at the time of its destroy", () => {
  const ledger = running({ record: destroyed, lock: { dirty: DIRTY } });
  for (const at of [NOW, NOW + 1]) followRuns(ledger, { ...STAMP, at });
  expect(ledger.states.app.parkedAt).toBe(NOW);
});

test.each([
  [applied, [`${RUN} wake`]],
  [planned({ used: "failed" }), []],
])("a run that others wait for is followed by a sweep only if it is done", (record, tasks) => {
  const ledger = running({ record, lock: null, spec: { isAwaited: true } });
  followRuns(ledger, STAMP);
  expect(tasksIn(ledger)).toEqual(tasks);
});

test.each([
  ["locks on its plan", { spec: { locksOnPlan: true } }, true],
  ["locks on its approval", {}, false],
  ["has a plan that failed", { spec: { locksOnPlan: true }, record: planned({ outcome: "errored" }) }, false],
  ["is in the queue", { ...WAITING, locks: { app: lock("#2") } }, true],
  ["is closed", { run: { state: "closed" } }, true],
])("whether a job's end keeps the lock, or the place, of a run that %s", (_, parts, expected) => {
  const ledger = running(parts);
  conclude(ledger, event({ holder: RUN, outstanding: [] }));
  expect([...holdersIn(ledger), ...ledger.queue.map(({ holder }) => `${holder} app`)].includes(`${RUN} app`)).toBe(
    expected,
  );
});

test.each([
  ["is idle", {}, "closed"],
  ["was active lately", { run: { activeAt: NOW + 1 } }, "open"],
  ["is a schedule's", { spec: { scheduled: true } }, "open"],
  ["is dirty", { lock: { dirty: DIRTY } }, "open"],
  ["is in the queue", WAITING, "open"],
  ["waits for a window", { run: { outstanding: [{ kind: "outside-window" }] } }, "open"],
  ["lacks an approval", { run: { outstanding: [{ kind: "unreviewed" }] } }, "closed"],
])("the sweep finds a run that %s", (_, parts, expected) => {
  const ledger = running(parts);
  endIdleRuns(ledger, 5, { ...STAMP, at: NOW + 5 });
  expect(stateOf(ledger)).toBe(expected);
});

test("`unlock` cancels a run that has no lock, and no dirty one", () => {
  const [clean, dirty] = [running({ lock: null }), running({ lock: { dirty: DIRTY } })];
  expect([unlock(clean, event({ holder: RUN })), stateOf(clean)]).toEqual([undefined, "closed"]);
  expect([unlock(dirty, event({ holder: RUN })).kind, stateOf(dirty)]).toEqual(["dirty", "open"]);
});

test.each([
  ["open", running(), "accepted"],
  ["new", ledgerOf(), "accepted"],
  ["closed", running({ run: { state: "closed" } }), "refused"],
  ["forgotten", ledgerOf({ gone: [{ holder: RUN, version: 1 }] }), "refused"],
])("a job that records a run which is %s", (_, ledger, expected) => {
  const details = { kind: "run", authors: [], spec: { stacks: ["app"] } };
  expect(decide(ledger, { ...make.observed(RUN, [make.affected("app")], { details }), ...STAMP }).kind).toBe(expected);
});

test.each([
  ["has failed", { lock: { dirty: DIRTY } }, true],
  ["is applying", { lock: { dirty: DIRTY, claim: CLAIM } }, false],
  ["has no issue yet", { run: { outstanding: undefined } }, false],
])("whether a run that %s can be adopted", (_, parts, expected) => {
  expect(isLeftBehind(running(parts), RUN)).toBe(expected);
});

test.each([
  ["new", "base"],
  [ABSENT, undefined],
  [UNKNOWN_INPUTS, undefined],
])("a run that leaves the inputs %j makes %s the last good commit", (matches, lastGood) => {
  const ledger = running({
    record: { baseInputs: [matches] },
    lock: { dirty: { ...DIRTY, matches } },
    states: { app: { applies: 0 } },
  });
  adjustLocks(ledger, RUN, "keep", STAMP);
  expect([ledger.locks.app.dirty, ledger.states.app.lastGood]).toEqual([undefined, lastGood]);
});

test("a run has forecasts, and is not tried again unasked", () => {
  expect([
    makesForecasts("run"),
    hasFailedAsItIs({ kind: "run" }, stack(planned({ used: "failed" })), STAMP.job),
  ]).toEqual([true, true]);
});

const onPlan = { spec: { locksOnPlan: true } };
const planning = (job) => ({ record: { planning: { job } } });

test.each([
  ["awaits an approval", onPlan, false],
  ["awaits one without a lock", { lock: null }, false],
  ["has had its turn", {}, true],
  ["has failed", { lock: { dirty: DIRTY } }, false],
  ["lacks a plan", { ...onPlan, record: { plan: undefined } }, true],
  ["has one from the queue", { ...onPlan, record: planned({ speculative: "waiting" }) }, true],
  ["has neither ended nor got an issue", { ...onPlan, run: { outstanding: undefined } }, true],
  ["has only just begun", { run: { activeAt: NOW + make.HOUR } }, false],
  ["is in the queue", { ...WAITING, record: { plan: undefined } }, false],
  ["is applying", { lock: { claim: CLAIM } }, false],
  ["is being planned", planning(OTHER_JOB), false],
  ["was being planned by a job that has ended", { ...onPlan, ...planning(STAMP.job) }, true],
])("whether the sweep wakes a run that %s", (_, parts, expected) => {
  const facts = { ledger: running(parts), now: NOW + make.HOUR, open: new Map(), tips: new Map(), ended: [STAMP.job] };
  expect(holdersToWake(facts)).toEqual(expected ? [RUN] : []);
});

test("a run's holder names its branch and its id, and a rebuilt one has its issue", () => {
  expect([RUN, "run:main"].map(changeIdOf)).toEqual([{ kind: "run", branch: "main", id: "1" }, undefined]);
  const rebuilt = rebuiltChange(changeIdOf(RUN), {});
  expect([rebuilt.spec, hasIssue(rebuilt)]).toEqual([{ stacks: [] }, true]);
});

test("the pull request behind a holder", () => {
  expect(["#1", "rollback:#2", "sandbox:#3", RUN, "repository"].map(pullBehind)).toEqual([
    1,
    2,
    3,
    undefined,
    undefined,
  ]);
});

test.each([
  [{ create: 1 }, []],
  [{ update: 1 }, ["unreviewed"]],
])("a schedule's plan of %j has the refusals %j", (counts, expected) => {
  const record = stack(planned({ counts, safe: true }));
  const { refusals } = judgeApproval({ kind: "exempt", reason: "schedule", stacks: [record] }, record);
  expect(refusals.map(({ kind }) => kind)).toEqual(expected);
});

test("only a run's destroy leaves the last good commit alone", () => {
  const ledger = running({
    run: { kind: "branch" },
    record: { baseInputs: [ABSENT] },
    lock: { dirty: { ...DIRTY, matches: ABSENT } },
    states: { app: { applies: 0 } },
  });
  adjustLocks(ledger, RUN, "keep", STAMP);
  expect(ledger.states.app.lastGood).toBe("base");
});

const BEGUN = { history: [{ stack: "other" }] };

test.each([
  ["is applied", { record: applied, run: BEGUN }, ["app"]],
  [
    "is applied, and dirty under another's lock",
    { record: applied, run: BEGUN, lock: null, locks: { app: lock("#2", { dirty: DIRTY }) } },
    ["app"],
  ],
  ["is applied, and still dirty", { record: applied, run: BEGUN, lock: { dirty: DIRTY } }, undefined],
  ["has yet to be applied", { run: BEGUN }, undefined],
  ["has no changes, before any apply", { record: planned({ outcome: "empty" }) }, undefined],
  ["has no changes for a schedule", { record: planned({ outcome: "empty" }), spec: { scheduled: true } }, ["app"]],
])("whether a run is done with a stack that %s", (_, parts, done) => {
  const ledger = running(parts);
  followRuns(ledger, STAMP);
  expect(ledger.changes[RUN].done).toEqual(done);
});

test("a cancelled restore leaves a stack that it had finished on its schedule", () => {
  const parked = () => ({ applies: 9, parked: { scheduled: true } });
  const run = change("run", { spec: { scheduled: true }, stacks: [stack(), stack({}, "db")], done: ["app"] });
  const ledger = ledgerOf({ changes: { "run:main:1": run }, states: { app: parked(), db: parked() } });
  cancelRun(ledger, "run:main:1", ledger.changes["run:main:1"], STAMP);
  expect([ledger.states.app.parked.scheduled, ledger.states.db.parked.scheduled]).toEqual([true, undefined]);
});
