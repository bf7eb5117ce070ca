// Forecasts in the ledger: their approvals, their statuses, and when they are made again.
import { assignPlans, awaiting } from "../../../src/core/domain/ledger/assigning.js";
import {
  asBasis,
  forecastsToWake,
  makesForecasts,
  outdateForecasts,
  upstreamReports,
} from "../../../src/core/domain/ledger/forecasts.js";
import { isPreview, statusesOf } from "../../../src/core/domain/ledger/stack-status.js";
import * as make from "./events.js";
import { Playing } from "./playing.js";

const CHAIN = [make.affected("net"), make.affected("db", { after: ["net"] }), make.affected("dns", { after: ["db"] })];
const FORECAST = { forecast: { assumed: true }, bundle: undefined };
const EARLY = { forecast: { incomplete: true }, basis: {} };

class Chain extends Playing {
  constructor(plans = { db: FORECAST, dns: FORECAST }, more = {}) {
    super();
    Object.assign(this, { holder: "#1", more });
    this.record(this.assign(), plans);
  }

  /** Returns the ticket. */
  assign(replan, stacks = CHAIN) {
    const ticket = `ticket${this.ledger.sequence}`;
    this.commit(make.observed(this.holder, stacks, { replan: make.replan(ticket, replan), ...this.more }));
    return ticket;
  }

  /** As one job, which plans each stack on the plans of those before it. */
  record(ticket, plans = {}) {
    const bases = new Map(this.ledger.changes[this.holder].stacks.map(({ name, plan }) => [name, asBasis(plan)]));
    const results = awaiting(this.ledger, this.holder, ticket).map((record) => {
      const { foreseen, ...plan } = plans[record.name] ?? {};
      const known = record.dependsOn.flatMap((name) =>
        bases.get(name) === undefined ? [] : [[name, bases.get(name)]],
      );
      const basis = record.presence === "present" ? Object.fromEntries(known) : undefined;
      const result = make.planResult(this.ledger, this.holder, record, { basis, ...plan });
      bases.set(record.name, asBasis(result.plan));
      return { ...result, foreseen };
    });
    this.commit(make.planned(this.holder, ticket, JSON.parse(JSON.stringify(results))));
  }

  again = (plans) => this.record(this.assign({ stacks: Object.keys(plans) }), plans);
  due(...args) {
    const ticket = this.assign(...args);
    return awaiting(this.ledger, this.holder, ticket).map(({ name }) => name);
  }

  publish = () => this.commit(make.published([], [make.publication(this.ledger, this.holder, make.START)]));
  stack = (name) => this.view(this.holder).stacks.find(({ record }) => record.name === name);
  toWake = () => forecastsToWake(this.ledger, this.holder, make.START);
  wakes = () => this.tasks().filter((task) => task.endsWith("wake"));
}

const OUTDATED = { kind: "stale", why: "forecast" };

test.each([
  [{ forecast: { assumed: true } }, "whole"],
  [{ forecast: {} }, "whole"],
  [{ forecast: { assumed: true, incomplete: true } }, "partial"],
  [{ forecast: { incomplete: true } }, "none"],
  [{ forecast: {}, outcome: "errored" }, "none"],
  [{}, undefined],
])("a dependent with the plan %j has the forecast %s", (plan, forecast) => {
  expect(new Chain({ db: plan }).stack("db").status).toEqual({ kind: "upstream", on: ["net"], forecast });
});

test("where the merge applies, only a dependent's plan is a forecast", () => {
  const fresh = { freshAtHead: "head#1" };
  const it = new Chain({ net: { forecast: {}, ...fresh }, db: { ...FORECAST, ...fresh } }, { mode: "after-merge" });
  expect(["net", "db"].map((name) => it.stack(name).status)).toEqual([
    { kind: "on-merge" },
    { kind: "on-merge", forecast: "whole" },
  ]);
});

test.each(["changes", "empty"])("a forecast with %s is stale once its upstream has nothing to apply", (outcome) => {
  const it = new Chain({ db: { ...FORECAST, outcome } });
  it.again({ net: { outcome: "empty" } });
  expect(it.stack("db").status).toEqual(OUTDATED);
  expect(it.due()).toEqual(["db", "dns"]);
});

test("a plan that was given no planned outputs stands once its upstream has nothing to apply", () => {
  const it = new Chain({ net: { outcome: "empty" }, db: { ...EARLY, outcome: "empty" }, dns: EARLY });
  expect([it.stack("dns").status.kind, it.wakes(), it.toWake()]).toEqual(["ready", [], undefined]);
});

test.each([
  [FORECAST, true, true],
  [FORECAST, false, false],
  [{}, true, false],
])("after the plan %j, a real one that is foreseen (%s) keeps the approvals: %s", (first, foreseen, keeps) => {
  const it = new Chain({ db: first, dns: FORECAST });
  it.publish();
  it.apply("#1", "net");
  it.tasks();
  it.again({ db: { fingerprint: "real", foreseen } });
  expect(it.stack("db").record.shown).toMatchObject({ since: keeps ? make.START : undefined, forecast: undefined });
  expect([it.wakes(), it.toWake()]).toEqual(keeps ? [[], undefined] : [["#1 wake"], ["dns"]]);
});

test.each([
  ["failed", true, true],
  ["failed", false, false],
  [undefined, true, false],
])(
  "after an apply that has %s, a plan that is its remainder (%s) keeps the approvals: %s",
  (outcome, remainder, keeps) => {
    const it = new Chain();
    it.publish();
    if (outcome) {
      it.commit(make.claimed("#1", "head#1", "claim", [it.stack("net").record]));
      it.commit(make.finished("claim", ["net"], outcome));
    }
    it.again({ net: { fingerprint: "rest", remainder } });
    expect([it.stack("net").record.shown.since, it.toWake()]).toEqual(
      keeps ? [make.START, undefined] : [undefined, ["db", "dns"]],
    );
  },
);

test("a push makes the forecasts after a changed stack again, and no others", () => {
  const edited = (name) => CHAIN.map((stack) => (stack.name === name ? { ...stack, inputs: "newer" } : stack));
  expect(new Chain().due({}, edited("net"))).toEqual(["net", "db", "dns"]);
  expect(new Chain({}).due({}, edited("db"))).toEqual(["db", "dns"]);
  expect(new Chain().due()).toEqual([]);
});

test("a deleted stack is neither planned again nor outdated for the stacks that used it", () => {
  const stacks = [CHAIN[0], make.affected("old", { after: ["net"], presence: "deleted" })];
  const it = new Chain();
  it.record(it.assign({ stacks: ["old"], destroy: true }, stacks));
  const ticket = it.assign({}, [{ ...stacks[0], inputs: "newer" }, stacks[1]]);
  it.record(ticket);
  expect(it.stack("old").record.plan).toMatchObject({ report: { file: expect.not.stringContaining(ticket) } });
  expect(it.stack("old").record.plan.forecast).toBeUndefined();
});

test("another plan of the upstream alone outdates the forecasts, and wakes the pull request for those", () => {
  const it = new Chain();
  it.again({ net: {} });
  expect(it.wakes()).toEqual([]);
  it.again({ net: { fingerprint: "other" } });
  expect([it.stack("dns").status, it.wakes(), it.toWake()]).toEqual([OUTDATED, ["#1 wake"], ["db", "dns"]]);
  it.again({ db: FORECAST, dns: FORECAST });
  expect([it.stack("dns").status.forecast, it.wakes(), it.toWake()]).toEqual(["whole", [], []]);
});

test.each([
  ["has failed", { outcome: "errored" }],
  ["was empty", { outcome: "empty" }],
])("an upstream that returns to its shown plan outdates what was planned while its plan %s", (_, between) => {
  const it = new Chain();
  it.again({ net: between, db: {}, dns: FORECAST });
  expect(it.wakes()).toEqual([]);
  it.again({ net: {} });
  expect(it.toWake()).toEqual(["db", "dns"]);
});

test.each([
  ["has failed", { outcome: "errored" }],
  ["is for other code", { fingerprint: "other", inputs: "older" }],
  ["has been used", { fingerprint: "other", used: "failed" }],
])("an upstream's plan that %s outdates nothing", (_, net) => {
  const it = new Chain();
  it.again({ net });
  expect(it.wakes()).toEqual([]);
});

test("a preview from before forecasts is left as it is", () => {
  const it = new Chain({ db: { basis: undefined } });
  expect([it.stack("db").status.kind, it.wakes()]).toEqual(["upstream", []]);
});

test("a wake-up for another reason plans everything, whether it comes first or last", () => {
  const wake = make.swept({ wake: ["#1"] });
  const last = new Chain({ db: EARLY });
  last.commit(wake);
  const first = new Chain();
  first.assign({ stacks: ["net"] });
  first.commit(wake);
  first.record(first.stack("net").record.planning.ticket, { net: { fingerprint: "other" } });
  expect([last.toWake(), first.toWake()]).toEqual([undefined, undefined]);
});

test.each([
  ["applied", ["db", "dns"]],
  ["failed", undefined],
])("a dependent whose plan has been %s, and an upstream that changes again", (used, due) => {
  const it = new Chain({ db: { used }, dns: FORECAST });
  it.again({ net: { fingerprint: "other" } });
  expect(it.toWake()).toEqual(due);
});

test("a forecast that another job's plan came too late for is made again, with all after it", () => {
  const it = new Chain({ db: EARLY, dns: { forecast: { incomplete: true } } });
  expect([it.wakes(), it.toWake()]).toEqual([["#1 wake"], ["db", "dns"]]);
});

test("only the last of several jobs asks for the outdated forecasts, and no job that has nothing to do with them", () => {
  const stacks = [...CHAIN, make.affected("other")];
  const it = new Chain();
  const [first, second] = [["db"], ["net"]].map((names) => it.assign({ stacks: names }, stacks));
  it.record(first, { db: EARLY });
  expect(it.wakes()).toEqual([]);
  it.record(second);
  expect(it.wakes()).toEqual(["#1 wake"]);
  it.record(it.assign({ stacks: ["other"] }, stacks));
  expect(it.wakes()).toEqual([]);
});

test("a wake-up at a pull request's turn plans everything", () => {
  expect(new Chain({ net: { speculative: "waiting" }, db: EARLY }).toWake()).toBeUndefined();

  const it = new Chain({});
  it.holder = "#2";
  it.record(it.assign(), { net: { speculative: "waiting" }, db: EARLY });
  expect(it.toWake()).toEqual(["db", "dns"]);
});

test("a branch is not woken for an outdated forecast, and makes it again with its next plans", () => {
  const { ledger } = new Chain();
  const change = Object.assign(ledger.changes["#1"], { kind: "branch" });
  change.stacks[0].plan.fingerprint = "other";
  outdateForecasts(ledger, "#1", change.stacks.slice(0, 1), make.stamp(9, make.START));
  expect(statusesOf(ledger, "#1", make.START)[1].status).toEqual({ kind: "upstream", on: ["net"], forecast: "none" });
  expect(ledger.outbox.filter(({ task }) => task.kind === "wake")).toEqual([]);
  assignPlans(ledger, "#1", change, make.replan("next"), make.stamp(10, make.START));
  expect(awaiting(ledger, "#1", "next").map(({ name }) => name)).toEqual(["db", "dns"]);
});

test("plan jobs get the reports of the unapplied stacks before their own", () => {
  const it = new Chain();
  const filesFor = (name) =>
    upstreamReports(it.ledger, "#1", [it.stack(name).record], make.START).map(({ file }) => file.split("/")[1]);
  expect([filesFor("dns"), filesFor("db"), filesFor("net")]).toEqual([["db.json", "net.json"], ["net.json"], []]);
  it.apply("#1", "net");
  expect(filesFor("dns")).toEqual(["db.json"]);
});

test.each([
  [{ kind: "upstream" }, true],
  [OUTDATED, true],
  [{ kind: "stale", why: "age" }, false],
  [{ kind: "errored", why: "forecast" }, false],
])("a failed plan with the status %j may only lack its upstream's outputs: %s", (status, expected) => {
  expect(isPreview(status)).toBe(expected);
});

test("a merge group has forecasts, and a sandbox plans only the stacks that have changed", () => {
  expect(["merge-group", "branch", "train"].map(makesForecasts)).toEqual([true, true, true]);
  const { ledger } = new Chain({});
  const change = Object.assign(ledger.changes["#1"], { kind: "sandbox" });
  change.stacks[0].inputs = "newer";
  assignPlans(ledger, "#1", change, make.replan("next"), make.stamp(9, make.START));
  expect(awaiting(ledger, "#1", "next").map(({ name }) => name)).toEqual(["net"]);
});

test("where the merge applies, a forecast is stale too once its upstream has nothing to apply", () => {
  const fresh = { freshAtHead: "head#1" };
  const it = new Chain({ net: { ...fresh, outcome: "empty" }, db: { ...FORECAST, ...fresh } }, { mode: "after-merge" });
  expect(it.stack("db").status).toEqual(OUTDATED);
});

test("a dependent that its upstream breaks has failed, until that is applied all the same", () => {
  const it = new Chain({ db: { outcome: "errored", forecast: { broken: true } } });
  expect(it.stack("db").status).toEqual({ kind: "errored" });
  it.apply("#1", "net");
  expect(it.stack("db").status.kind).toBe("stale");
});

test("no wake-up is asked for while any stack is being planned", () => {
  const it = new Chain();
  const [first] = [["net"], ["dns"]].map((stacks) => it.assign({ stacks }));
  it.record(first, { net: { fingerprint: "other" } });
  expect([it.stack("db").status, it.wakes()]).toEqual([OUTDATED, []]);
});

test.each([
  ["#2", "wake"],
  ["#1", "update-comment"],
])("the task of %s to %s does not stand for a wake-up", (holder, kind) => {
  const it = new Chain();
  const ticket = it.assign({ stacks: ["net"] });
  it.ledger.outbox.push({ id: "other", holder, run: 1, at: make.START, task: { kind } });
  it.record(ticket, { net: { fingerprint: "other" } });
  expect(it.wakes()).toContain("#1 wake");
});

test("an outdated preview stands again once its upstream has nothing to apply", () => {
  const it = new Chain({ db: EARLY });
  it.again({ net: { outcome: "empty" } });
  expect(it.stack("db").status.kind).toBe("ready");
});
