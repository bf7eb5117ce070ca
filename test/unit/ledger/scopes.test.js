// Several scopes on one ledger, each run seeing it from its own seat.
import { parseLedger, serialiseLedger } from "../../../src/core/domain/ledger/format.js";
import { scopeFrom, takeSeat } from "../../../src/core/domain/ledger/seating.js";
import { asStored } from "../../../src/core/domain/ledger/seats.js";
import { sharedGateOf } from "../../../src/core/domain/rules/shared-gate.js";
import * as make from "./events.js";
import { Playing } from "./playing.js";

const inputsOf = (more) => scopeFrom({ varFiles: [], backendConfig: [], ...more }, (text) => text);
const [APP, DB] = [make.affected("app"), make.affected("db")];

class Scopes extends Playing {
  /** Stores the ledger, and reads it as a run for that directory would. A commit's name is its workflow's version. */
  async as(dir, { file = `${dir}.yml`, commit = "deployed", role = "works" } = {}) {
    const run = { inputs: inputsOf({ workingDirectory: dir }), workflow: { file, commit }, role };
    const workflow = { isDeployed: async () => commit === "deployed", differsFrom: async (other) => other !== commit };
    this.ledger = await takeSeat(parseLedger(serialiseLedger(asStored(this.ledger))), run, workflow);
    return this.ledger.seat?.tag;
  }

  gate(holder = "#1") {
    const { state, holdup } = sharedGateOf(this.view(holder));
    return holdup ? `${state} ${holdup.kind}` : state;
  }
}

async function twoScopes() {
  const it = new Scopes();
  const tags = { b: await it.as("b"), a: await it.as("a") };
  return { it, tags };
}

test.each([
  ["a directory's spelling", { workingDirectory: "./app/" }, true],
  ["the engine", { engine: "tofu" }, true],
  ["who signs in", { backendConfig: ["password=secret", "role_arn=planner"] }, true],
  ["the directory", { workingDirectory: "db" }, false],
  ["the workspace", { workspace: "prod" }, false],
  ["a var file", { varFiles: ["prod.tfvars"] }, false],
  ["the state's key", { backendConfig: ["key=prod"] }, false],
  ["a backend's file", { backendConfig: ["prod.hcl"] }, false],
])("whether two runs that differ in %s have one scope", (_, more, same) => {
  const [one, other] = [{}, more].map((inputs) => inputsOf({ workingDirectory: "app", ...inputs }));
  expect(one.id === other.id).toBe(same);
});

test("a scope keeps no part of `backend-config`", () => {
  expect(JSON.stringify(inputsOf({ backendConfig: ["conn_str=hunter2", "hunter2"] }))).not.toContain("hunter2");
});

test("one scope is stored without tags", async () => {
  const it = new Scopes();
  await it.as("a");
  it.plan("#1", [APP]);
  expect(serialiseLedger(asStored(it.ledger))).not.toContain("~");
});

test("the first scope to finish cannot pass the gate, and the last does", async () => {
  const { it, tags } = await twoScopes();
  it.plan("#1", [], { effects: [{ tag: tags.b, affected: true }] });
  expect(it.gate()).toBe("pending unseen");
  await it.as("b");
  it.plan("#1", [DB]);
  await it.as("a");
  expect([it.gate(), it.ledger.changes["#1"].stacks]).toEqual(["pending shut", []]);
  await it.as("b");
  it.apply("#1", "db");
  expect(it.gate()).toBe("success");
});

test.each([
  ["an earlier head, though this one leaves its files alone", () => ({ head: "next", version: 2, effects: [] })],
  ["a base that has changed its files", (tag) => ({ effects: [{ tag, affected: true, outdatedBase: "base" }] })],
])("a scope does not vouch with what it applied on %s", async (_, seen) => {
  const { it, tags } = await twoScopes();
  await it.as("b");
  it.plan("#1", [DB]);
  it.apply("#1", "db");
  await it.as("a");
  it.plan("#1", [], seen(tags.b));
  expect(it.gate()).toBe("pending unseen");
});

test("scopes share the locks and the queue, and a hand-over wakes the waiter's own scope", async () => {
  const { it, tags } = await twoScopes();
  it.plan("#1", [APP]);
  await it.as("b");
  it.plan("#2", [APP]);
  expect(it.view("#2").wait.holders).toEqual([{ holder: `#1~${tags.a}`, stacks: ["app"], closed: false }]);
  await it.as("a");
  it.commit(make.closed("#1", [APP]));
  expect(it.tasks()).toEqual([`#2~${tags.b} wake`]);
});

/** #1 has `app` in the scope a, and #2 has `db` in the scope b, where #1 waits for it. */
async function crossed() {
  const { it, tags } = await twoScopes();
  it.plan("#1", [APP]);
  await it.as("b");
  it.plan("#2", [DB]);
  it.plan("#1", [DB]);
  return { it, tags };
}

test("of two pull requests that would wait for each other across scopes, the later gives its lock up", async () => {
  const { it, tags } = await crossed();
  await it.as("a");
  it.plan("#2", [APP]);
  expect(it.held().sort()).toEqual(["#1 app", `#1~${tags.b} db`]);
  expect(it.ledger.queue.map(({ holder }) => holder)).toEqual(["#2", `#2~${tags.b}`]);
  expect(it.view("#2").cycle).toBeUndefined();
});

test("a wait cycle across scopes is refused where the later pull request has applied already", async () => {
  const { it } = await crossed();
  it.apply("#2", "db");
  await it.as("a");
  it.plan("#2", [APP]);
  expect(it.view("#2").cycle).toEqual(["#2", "#1"]);
});

test("a dirty stack of another scope's open pull request cannot be adopted", async () => {
  const { it } = await twoScopes();
  it.plan("#1", [APP]);
  it.apply("#1", "app");
  await it.as("b");
  it.plan("#2", []);
  expect(it.commit(make.adopted("#2", ["app"])).refusal).toMatchObject({ kind: "moved" });
});

test("a state that moves to another scope is not destroyed, and `abandon` hands it over", async () => {
  const { it } = await twoScopes();
  it.plan("#1", [{ ...APP, presence: "deleted" }], { replan: { destroy: true } });
  await it.as("b");
  it.plan("#1", [APP], { outcome: "empty" });
  await it.as("a");
  const destroy = make.claimed("#1", "head#1", "claim", it.ledger.changes["#1"].stacks);
  expect([it.gate(), it.commit(destroy).refusal.kind]).toEqual(["failure contested", "contested"]);
  it.commit(make.abandoned("#1", ["app"]));
  expect(it.gate()).toBe("success");
});

test("a deleted stack is not destroyed while another scope has its state, affected or not", async () => {
  const { it, tags } = await twoScopes();
  const effects = [{ tag: tags.b, affected: false, keeps: ["app"] }];
  it.plan("#1", [{ ...APP, presence: "deleted" }], { replan: { destroy: true }, effects });
  const destroy = make.claimed("#1", "head#1", "claim", it.ledger.changes["#1"].stacks);
  expect(it.commit(destroy).refusal).toMatchObject({ kind: "contested", deleted: "app" });
});

test("an apply asks for new plans of another scope that it has outdated", async () => {
  const { it, tags } = await twoScopes();
  it.plan("#1", [APP], { outcome: "empty" });
  await it.as("b");
  it.plan("#2", [APP]);
  it.apply("#2", "app");
  expect(it.tasks()).toEqual([`#1~${tags.a} wake`]);
});

test("retiring a scope waits for its apply, and reports what it leaves dirty", async () => {
  const { it, tags } = await twoScopes();
  await it.as("b");
  it.plan("#1", [DB]);
  it.commit(make.claimed("#1", "head#1", "claim", it.ledger.changes["#1"].stacks));
  await it.as("a");
  const retired = { kind: "retired", tag: tags.b, reason: "it is gone" };
  expect(it.commit(retired).refusal).toMatchObject({ kind: "live-claim" });
  it.commit(make.interrupted("claim"));
  it.commit(retired);
  await it.as("a");
  expect([it.held(), it.tasks(), it.ledger.scopes.length]).toEqual([[], ["#1 report-forced"], 1]);
});

test.each([
  ["another file", "b", { file: "b.yml" }, 2],
  ["the same version of its file, as in a matrix", "b", { file: "a.yml", commit: "old" }, 2],
  ["a pull request's edit of its file", "b", { file: "a.yml", commit: "proposed" }, 1],
  ["a merged edit of its file", "b", { file: "a.yml" }, 1],
  ["a drift check", "b", { role: "checks-drift" }, 1],
  ["a last step without inputs", undefined, { file: "a.yml", commit: "old", role: "assists" }, 1],
])("how many scopes there are once other inputs come from %s", async (_, dir, run, count) => {
  const it = new Scopes();
  await it.as("a", { commit: "old" });
  it.plan("#1", [APP]);
  await it.as(dir, run);
  expect([it.ledger.scopes.length, "#1" in it.ledger.changes]).toEqual([count, count === 1]);
});

test("no gate waits for a workflow that only another pull request has", async () => {
  const it = new Scopes();
  await it.as("a");
  await it.as("b", { commit: "proposed" });
  expect(it.ledger.scopes.map(({ deployed }) => deployed)).toEqual([true, false]);
  await it.as("b");
  expect([it.ledger.scopes[1].deployed, it.ledger.seat.isNews]).toEqual([true, true]);
});

test("each directory of a ledger without scopes keeps its pull requests and locks", async () => {
  const it = new Scopes();
  it.plan("#1", [APP], { scope: { workingDirectory: "./a" } });
  it.plan("#2", [DB], { scope: { workingDirectory: "b" } });
  for (const [dir, holder, stack] of [
    ["b", "#2", "db"],
    ["a", "#1", "app"],
  ]) {
    await it.as(dir);
    expect(Object.keys(it.ledger.changes)).toEqual([holder]);
    expect(it.view(holder)).toMatchObject({ held: [stack], stacks: [{ status: { kind: "ready" } }] });
  }
  expect(it.ledger.scopes).toHaveLength(2);
});
