import { expect, test } from "@jest/globals";
import { decide } from "../../../src/core/domain/ledger/decide.js";
import { emptyLedger } from "../../../src/core/domain/ledger/state.js";
import * as make from "../ledger/events.js";

const HOLDER = "#1";
const HEAD = "head#1";
const ALL = ["network", "dns", "app"];

/** Run 7 has been given `network` and `dns`. `app` depends on the first. */
function firstLayer({ stacks = ALL, preview = "changes" } = {}) {
  let [ledger, count] = [emptyLedger(), 0];
  const commit = (event, run = 7) => {
    const decision = decide(ledger, { ...event, ...make.stamp(run, make.START), id: `event${++count}` });
    ledger = decision.ledger ?? ledger;
    return decision;
  };
  const pull = () => ledger.changes[HOLDER];
  const affectedStacks = ALL.map((name) => make.affected(name, { after: name === "app" ? ["network"] : [] }));
  commit(make.observed(HOLDER, affectedStacks, { replan: make.replan("t") }));
  const planOf = (record) => make.planResult(ledger, HOLDER, record, record.name === "app" ? { outcome: preview } : {});
  commit(make.planned(HOLDER, "t", pull().stacks.map(planOf)));
  commit({ kind: "layer-begun", holder: HOLDER, head: HEAD, stacks, layer: ["network", "dns"] });

  const apply = (name, outcome) => {
    const records = pull().stacks.filter((record) => record.name === name);
    expect(commit(make.claimed(HOLDER, HEAD, name, records)).kind).toBe("accepted");
    commit(make.finished(name, [name], outcome));
  };
  const end = (outcomes, run) => {
    for (const [name, outcome] of Object.entries(outcomes)) apply(name, outcome);
    commit({ kind: "layer-ended", holder: HOLDER }, run);
    return { left: pull().layeredApply?.stacks, tasks: ledger.outbox.map(({ task }) => task) };
  };
  return { commit, end, affectedStacks };
}

const BOTH = { network: "applied", dns: "applied" };

test("a layer that is applied in full asks for the next", () => {
  expect(firstLayer().end(BOTH)).toEqual({ left: ["app"], tasks: [{ kind: "wake", next: "layer" }] });
});

test.each([
  ["failed", { network: "applied", dns: "failed" }],
  ["was cancelled, rejected or lost before it began", { network: "applied" }],
])("a job that %s ends the apply", (_, outcomes) => {
  expect(firstLayer().end(outcomes)).toEqual({ left: undefined, tasks: [] });
});

test.each([
  ["was not chosen", { stacks: ["network", "dns"] }],
  ["has no preview to compare with", { preview: "errored" }],
])("a dependent that %s is only planned again", (_, options) => {
  expect(firstLayer(options).end(BOTH)).toEqual({ left: undefined, tasks: [{ kind: "wake" }] });
});

test("another run's end does not move the apply on", () => {
  expect(firstLayer().end(BOTH, 8)).toEqual({ left: ALL, tasks: [] });
});

test("a push ends the apply, and none begins for the old head", () => {
  const { commit, affectedStacks } = firstLayer();
  const { ledger } = commit(make.observed(HOLDER, affectedStacks, { head: "pushed", version: 2 }));
  expect(ledger.changes[HOLDER]).toMatchObject({ head: "pushed" });
  expect(ledger.changes[HOLDER].layeredApply).toBeUndefined();
  expect(commit({ kind: "layer-begun", holder: HOLDER, head: HEAD, stacks: ALL, layer: ALL }).refusal).toEqual({
    kind: "moved",
  });
});
