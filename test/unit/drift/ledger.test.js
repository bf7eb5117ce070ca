import { expect, test } from "@jest/globals";
import { decide } from "../../../src/core/domain/ledger/decide.js";
import { emptyLedger } from "../../../src/core/domain/ledger/state.js";
import * as make from "../ledger/events.js";

const HOLDER = "drift:main:app";
const KEY = make.keyOf("app");
const REPORT = { run: 1, artifact: 1, file: "app.json", sha256: "sha" };

/** A ledger on which each event comes an hour after the one before. */
function history() {
  let run = 0;
  const it = { ledger: emptyLedger(), now: make.START };
  it.commit = (event, { by, job } = {}) => {
    const stamp = make.stamp(++run, (it.now += make.HOUR), by);
    const decision = decide(it.ledger, { ...event, ...stamp, job: job ?? stamp.job });
    it.ledger = decision.ledger;
    return decision;
  };
  /** The result of a check that begins now, to be committed later. */
  it.begin = (finding) => ({
    ...{ kind: "drift-checked", began: it.now, head: "tip", scope: "", refreshOnly: false, scheduled: true, gone: [] },
    checks: [
      {
        holder: HOLDER,
        key: KEY,
        inputs: "app-base",
        counters: { [KEY]: it.ledger.states[KEY]?.applies ?? 0 },
        finding,
      },
    ],
  });
  it.check = (finding) => it.commit(it.begin(finding));
  it.apply = (holder, outcome) => {
    it.commit({
      kind: "replanning",
      holder,
      head: it.ledger.changes[holder].head,
      replan: make.replan("t", { stacks: ["app"], options: "kept" }),
    });
    const plan = make.planResult(it.ledger, holder, it.ledger.changes[holder].stacks[0], { at: it.now });
    it.commit(make.planned(holder, "t", [plan]));
    const { head, stacks } = it.ledger.changes[holder];
    expect(it.commit(make.claimed(holder, head, "c", stacks)).kind).toBe("accepted");
    it.commit({ kind: "finished", claim: "c", results: [{ stack: "app", outcome }] });
  };
  it.applyOnIssue = (outcome) => {
    const stack = make.affected("app", { inputs: "app-base" });
    it.commit({
      kind: "drift-begun",
      holder: HOLDER,
      fingerprint: "f",
      stack,
      head: "tip",
      baseRef: "main",
      scope: {},
    });
    it.apply(HOLDER, outcome);
    it.commit({ kind: "drift-ended", holder: HOLDER, lessee: it.ledger.changes[HOLDER].lease.job });
  };
  it.known = () => it.ledger.drift?.[HOLDER];
  return it;
}

const drifted = (marks = ["size"], fingerprint = "f") => ({ kind: "drifted", marks, report: REPORT, fingerprint });

test("a failed check keeps what was found and since when, and a clean one ends both", () => {
  const it = history();
  it.check(drifted());
  const { found } = it.known();
  it.check({ kind: "failed" });
  expect(it.known()).toMatchObject({ found, failingSince: it.now });
  it.check(drifted());
  expect([it.known().found.since, it.known().failingSince]).toEqual([found.since, undefined]);
  it.check({ kind: "clean" });
  expect(it.known().found).toBeUndefined();
});

test("a result is discarded if an apply, or a check that began later, overtook it", () => {
  const it = history();
  it.check(drifted());
  const [beforeCheck] = [it.begin({ kind: "clean" }), it.commit({ kind: "frozen", reason: "time passes" })];
  it.check(drifted());
  expect(it.commit(beforeCheck).kind).toBe("unchanged");

  it.commit({ kind: "unfrozen" });
  const beforeApply = it.begin(drifted(["zone"]));
  it.applyOnIssue("applied");
  expect(it.ledger.locks).toEqual({});
  expect(it.commit(beforeApply).kind).toBe("unchanged");
});

test("what a pull request has applied and not merged is no drift", () => {
  const it = history();
  it.commit(make.observed("#1", [make.affected("app")]));
  it.apply("#1", "applied");
  expect(it.check(drifted()).kind).toBe("unchanged");
});

test("an attribute counts as put right only after an apply or a check without it, and for 90 days", () => {
  const it = history();
  it.check(drifted(["size", "zone"]));
  it.check(drifted(["size"]));
  expect(Object.keys(it.known().mended)).toEqual(["zone"]);
  it.applyOnIssue("applied");
  it.check(drifted(["size"]));
  expect(Object.keys(it.known().mended)).toEqual(["zone", "size"]);

  it.check({ kind: "clean" });
  it.now += 91 * 24 * make.HOUR;
  it.check({ kind: "clean" });
  expect(it.ledger.drift).toBeUndefined();
});

test("approvals add up for one plan, and do not pass to another", () => {
  const it = history();
  const approve = (by) => it.commit({ kind: "drift-approved", holder: HOLDER, stack: "app", fingerprint: "f" }, { by });
  it.check(drifted());
  approve("tomas");
  it.check(drifted());
  approve("ines");
  expect(it.known().found.approvers).toEqual(["tomas", "ines"]);
  it.check(drifted(["size"], "another"));
  expect(it.known().found.approvers).toEqual([]);
  expect(approve("tomas").refusal).toEqual({ kind: "needs-plan-id" });
});

test("a failed apply keeps the lock, until a pull request adopts it or a plan is empty", () => {
  const [adopting, replanning] = [history(), history()];
  for (const it of [adopting, replanning]) {
    it.check(drifted());
    it.applyOnIssue("failed");
    expect(it.ledger.locks[KEY]).toMatchObject({ holder: HOLDER, dirty: {} });
  }
  adopting.commit(make.observed("#1", [make.affected("app")]));
  adopting.commit({ kind: "adopted", holder: "#1", stacks: ["app"] });
  expect(adopting.ledger.locks[KEY]).toMatchObject({ holder: "#1", dirty: {} });
  replanning.check({ kind: "clean" });
  expect(replanning.ledger.locks).toEqual({});
});

test("a wait counts against the stack that was contended, not those that came with it", () => {
  const it = history();
  it.commit(make.observed("#1", [make.affected("app")]));
  it.commit(make.observed("#2", [make.affected("app"), make.affected("dns")]));
  it.commit(make.closed("#1", [make.affected("app")]));
  expect(it.ledger.stats).toEqual({ [KEY]: { waits: [{ at: it.now, ms: make.HOUR }] } });
});
