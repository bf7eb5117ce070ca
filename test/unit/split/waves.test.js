import { expect, test } from "@jest/globals";
import { decide } from "../../../src/core/domain/ledger/decide.js";
import { emptyLedger } from "../../../src/core/domain/ledger/state.js";
import * as make from "../ledger/events.js";

const HOLDER = "#1";
const HEAD = "head#1";
const ALL = ["network", "dns", "app"];

/** Run 7 has been given `network` and `dns`. `app` depends on the first. */
function firstWave({ stacks = ALL, preview = "changes" } = {}) {
  let [ledger, count] = [emptyLedger(), 0];
  const commit = (event, run = 7) => {
    const decision = decide(ledger, { ...event, ...make.stamp(run, make.START), id: `event${++count}` });
    ledger = decision.ledger ?? ledger;
    return decision;
  };
  const pull = () => ledger.pulls[HOLDER];
  const affectedStacks = ALL.map((name) => make.affected(name, { after: name === "app" ? ["network"] : [] }));
  commit(make.observed(HOLDER, affectedStacks, { replan: make.replan("t") }));
  const planOf = (entry) => make.planResult(ledger, HOLDER, entry, entry.name === "app" ? { outcome: preview } : {});
  commit(make.planned(HOLDER, "t", pull().stacks.map(planOf)));
  commit({ kind: "ordered", holder: HOLDER, head: HEAD, stacks, wave: ["network", "dns"] });

  const apply = (name, outcome) => {
    const entries = pull().stacks.filter((entry) => entry.name === name);
    expect(commit(make.claimed(HOLDER, HEAD, name, entries)).kind).toBe("accepted");
    commit(make.finished(name, [name], outcome));
  };
  const end = (outcomes, run) => {
    for (const [name, outcome] of Object.entries(outcomes)) apply(name, outcome);
    commit({ kind: "wave-ended", holder: HOLDER }, run);
    return { left: pull().order?.stacks, tasks: ledger.errands.map(({ task }) => task) };
  };
  return { commit, end, affectedStacks };
}

const BOTH = { network: "applied", dns: "applied" };

test("a wave that is applied in full asks for the next layer", () => {
  expect(firstWave().end(BOTH)).toEqual({ left: ["app"], tasks: [{ kind: "wake", next: "layer" }] });
});

test.each([
  ["failed", { network: "applied", dns: "failed" }],
  ["was cancelled, rejected or lost before it began", { network: "applied" }],
])("a job that %s ends the order", (_, outcomes) => {
  expect(firstWave().end(outcomes)).toEqual({ left: undefined, tasks: [] });
});

test.each([
  ["was not chosen", { stacks: ["network", "dns"] }],
  ["has no preview to compare with", { preview: "errored" }],
])("a dependent that %s is only planned again", (_, options) => {
  expect(firstWave(options).end(BOTH)).toEqual({ left: undefined, tasks: [{ kind: "wake" }] });
});

test("another run's end does not move the order on", () => {
  expect(firstWave().end(BOTH, 8)).toEqual({ left: ALL, tasks: [] });
});

test("a push ends the order, and no order is taken for the old head", () => {
  const { commit, affectedStacks } = firstWave();
  const { ledger } = commit(make.observed(HOLDER, affectedStacks, { head: "pushed", version: 2 }));
  expect(ledger.pulls[HOLDER]).toMatchObject({ head: "pushed" });
  expect(ledger.pulls[HOLDER].order).toBeUndefined();
  expect(commit({ kind: "ordered", holder: HOLDER, head: HEAD, stacks: ALL, wave: ALL }).refusal).toEqual({
    kind: "moved",
  });
});
