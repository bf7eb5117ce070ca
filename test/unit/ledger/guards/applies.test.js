import { auditMessage, parseAuditBody } from "../../../../src/core/domain/ledger/audit.js";
import { attributeMark, marksOf, recordChecks } from "../../../../src/core/domain/ledger/drift.js";
import { beginDrift, endDrift } from "../../../../src/core/domain/ledger/drift-apply.js";
import { finish, interrupt } from "../../../../src/core/domain/ledger/finishing.js";
import { beginLayer, endLayer } from "../../../../src/core/domain/ledger/split-jobs.js";
import { UNKNOWN_INPUTS } from "../../../../src/core/domain/ledger/state.js";
import { keepStats } from "../../../../src/core/domain/ledger/stats.js";
import {
  change,
  CLAIM,
  DIRTY,
  event,
  holding,
  ledgerOf,
  lock,
  OTHER_JOB,
  planned,
  stack,
  STAMP,
  tasksIn,
} from "./parts.js";

const CLAIMED = planned({ used: "claimed" });
const applying = (facts) => holding({ record: CLAIMED, lock: { dirty: DIRTY, claim: CLAIM }, ...facts });
const finished = (...results) => event({ kind: "finished", claim: "claim", results });
const APPLIED = { stack: "app", outcome: "applied" };

test("a result goes to the plan that was claimed on that state", () => {
  const stacks = [stack(CLAIMED, "db"), stack({ key: "app" }, "twin"), stack(CLAIMED)];
  const ledger = applying({ pull: { stacks } });
  finish(ledger, finished(APPLIED));
  expect(ledger.changes["#1"].stacks.map(({ plan }) => plan.used)).toEqual(["claimed", undefined, "applied"]);
});

test("an apply to an environment is recorded as a deployment", () => {
  const ledger = applying({ record: { ...CLAIMED, environment: "prod" } });
  finish(ledger, finished(APPLIED));
  expect(tasksIn(ledger)).toEqual(["#1 record-deployment"]);
});

test("a claim that has ended cannot be interrupted", () => {
  const ledger = applying();
  interrupt(ledger, event({ claim: "earlier" }));
  expect(ledger).toEqual(applying());
});

test.each([
  ["a whole apply", {}, [APPLIED], { inputs: "new" }],
  ["a targeted one", { inputs: UNKNOWN_INPUTS }, [APPLIED], undefined],
  ["a sandbox's", { holder: "sandbox:#1" }, [APPLIED], undefined],
  [
    "one that failed beside another",
    {},
    [
      { ...APPLIED, outcome: "failed" },
      { ...APPLIED, stack: "db" },
    ],
    undefined,
  ],
])("the code that a state is noted to match after %s", (_, claim, results, matched) => {
  const ledger = ledgerOf();
  keepStats(applying({ lock: { claim: { ...CLAIM, ...claim } } }), ledger, finished(...results));
  expect(ledger.stats?.app?.matched).toEqual(matched);
});

test("a closed pull request begins no layer", () => {
  expect(beginLayer(holding({ pull: { state: "closed" } }), event())).toEqual({ kind: "moved" });
});

test.each([
  [["db"], ["#1 wake"]],
  [[], []],
])("after the layer %j, a stack that is ready asks for %j", (layer, tasks) => {
  const stacks = [stack(planned({ used: "applied" }), "db"), stack()];
  const ledger = holding({ pull: { stacks, layeredApply: { stacks: ["db", "app"], layer, run: 1 } } });
  endLayer(ledger, event());
  expect(tasksIn(ledger)).toEqual(tasks);
});

describe("a drift issue's apply", () => {
  const holder = "drift:main:app";
  const begun = (more) => ({ changes: { [holder]: change("drift", { lease: { job: STAMP.job }, ...more }) } });

  test.each([
    ["nothing is in its way", {}, undefined],
    ["a check has found another plan", { drift: { [holder]: { found: { fingerprint: "g" } } } }, "needs-plan-id"],
    ["there is a freeze", { freeze: {} }, "frozen"],
    ["another job is at it", begun(), "taken"],
    ["a pull request has the lock", { locks: { app: lock("#1") } }, "taken"],
    ["its own earlier try has the lock", { locks: { app: lock(holder, { dirty: DIRTY }) } }, undefined],
    ["a pull request has applied upstream", { locks: { db: lock("#1", { dirty: DIRTY }) } }, "taken"],
    ["a pull request has only locked upstream", { locks: { db: lock("#1") } }, undefined],
    ["its own earlier try has applied upstream", { locks: { db: lock(holder, { dirty: DIRTY }) } }, undefined],
  ])("its refusal where %s", (_, facts, refusal) => {
    const ledger = ledgerOf({ drift: { [holder]: { found: { fingerprint: "f" } } }, ...facts });
    expect(beginDrift(ledger, event({ holder, fingerprint: "f", stack: stack({ upstream: ["db"] }) }))?.kind).toBe(
      refusal,
    );
  });

  test.each([
    ["its job has ended", begun(), STAMP.at],
    ["another job has the lease", begun({ lease: { job: OTHER_JOB } }), undefined],
    ["its claim is open", { ...begun(), locks: { app: lock(holder, { claim: CLAIM }) } }, undefined],
    ["it had closed before", begun({ state: "closed", closedAt: 5 }), 5],
  ])("when it closes where %s", (_, facts, closedAt) => {
    const ledger = ledgerOf(facts);
    endDrift(ledger, event({ holder, lessee: STAMP.job }));
    expect(ledger.changes[holder].closedAt).toBe(closedAt);
  });
});

test("drift is marked by each changed attribute, or by the object that is gone", () => {
  const objects = [
    { address: "a.gone", kind: "deleted", attributes: [] },
    { address: "a.edited", kind: "changed", attributes: [{ path: "size" }] },
  ];
  expect(marksOf({ objects })).toEqual([attributeMark("a.gone"), attributeMark("a.edited", "size")]);
});

test("drift that was put right long ago is remembered only while it is back", () => {
  const ledger = ledgerOf({ drift: { issue: { checkedAt: 0, mended: { back: 0, gone: 0 } } } });
  const finding = { kind: "drifted", marks: ["back"] };
  const check = { holder: "issue", key: "app", upstream: [], counters: {}, finding };
  recordChecks(ledger, event({ began: STAMP.at, gone: [], checks: [check] }));
  expect(ledger.drift.issue.mended).toEqual({ back: 0 });
});

describe("the audit log", () => {
  const logged = (more, before, after = before) =>
    parseAuditBody(auditMessage(event(more), before, after).split("\n\n")[1]);
  const lines = (...args) => logged(...args).stacks.map(({ stack, what }) => `${stack} ${what}`);
  const exception = { kind: "break-glass", reason: "outage" };

  test.each([
    [{ kind: "claimed", exception }, "break-glass: outage"],
    [{ kind: "frozen", reason: "an incident" }, "an incident"],
    [{ kind: "locked" }, undefined],
  ])("gives %j the reason %j", (more, reason) => {
    expect(logged(more, ledgerOf()).reason).toBe(reason);
  });

  test("names only the plan that was approved", () => {
    const stacks = [stack(), stack(planned({ fingerprint: "other" }), "db"), stack({ plan: undefined }, "dns")];
    expect(lines({ kind: "approved", plans: ["f1f2f3f4"] }, holding({ pull: { stacks } }))).toEqual(["app approved"]);
  });

  test("names only the stacks of the claim that ended", () => {
    const locks = { db: lock("#2", { claim: { ...CLAIM, id: "other", stack: "db" } }, "db") };
    expect(lines(finished(APPLIED), applying({ locks }))).toEqual(["app applied"]);
  });

  test("names only the stacks that a waiter newly waits for", () => {
    const waiting = (wants) => holding({ queue: [{ holder: "#1", wants }] });
    const after = waiting({ app: "app", db: "db", dns: "dns" });
    expect(lines({ kind: "locked" }, waiting({ db: "db" }), after)).toEqual(["dns queued"]);
  });
});
