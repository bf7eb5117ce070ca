import { sourcePullsOf } from "../../../../src/core/domain/ledger/branches.js";
import { modeOf } from "../../../../src/core/domain/ledger/modes.js";
import {
  checkTrainEntries,
  joinLine,
  lacksMember,
  leaveLine,
  lineFor,
  mayMergeMember,
  rejoin,
  trainWith,
  updateLine,
} from "../../../../src/core/domain/ledger/trains.js";
import { change, DIRTY, event, holding, planned, stack, STAMP } from "./parts.js";

const MEMBER = { holder: "#1", head: "head" };
const inLine = (state, more) => ({ mode: "train", trainEntry: { state, place: 0, holds: 0 }, ...more });
const UNDER_WAY = { lock: { holder: "train:main", dirty: DIRTY } };

/** #1 is the member of an open train. */
const boarded = ({ train, ...facts } = {}) =>
  holding({
    ...{ lock: null, pull: inLine("waiting"), ...facts },
    changes: { "train:main": change("train", { members: [MEMBER], ...train }) },
  });

test.each([
  [{}, 1],
  [{ state: "closed" }, 0],
  [{ baseRef: "release" }, 0],
])("with a waiting pull request that has %j, the line is %i long", (more, length) => {
  expect(lineFor(holding({ pull: inLine("waiting", more) }), "main")).toHaveLength(length);
});

test.each([
  [{}, undefined],
  [{ state: "closed" }, "moved"],
  [{ head: "pushed" }, "moved"],
  [{ mode: "after-merge" }, "moved"],
])("queueing a pull request that now has %j is refused as %s", (pull, refusal) => {
  expect(joinLine(holding({ pull: { mode: "train", ...pull } }), event())?.kind).toBe(refusal);
});

test.each([
  [{}, "train:main"],
  [{ state: "closed" }, undefined],
  [{ members: [{ ...MEMBER, holder: "#2" }] }, undefined],
  [{ members: [{ ...MEMBER, head: "earlier" }] }, undefined],
])("beside a train with %j, a pull request is in %s", (train, expected) => {
  const ledger = boarded({ train });
  expect(trainWith(ledger, "#1", ledger.changes["#1"])).toBe(expected);
});

test.each([
  ["is not in the line", { pull: {} }, "not-queued"],
  ["is in a train that has applied nothing", {}, undefined],
  ["is in a train that has begun to apply", UNDER_WAY, "under-way"],
])("the refusal to take out a pull request that %s", (_, facts, refusal) => {
  expect(leaveLine(boarded(facts), event())?.kind).toBe(refusal);
});

test.each([
  ["is as it was", inLine("waiting"), true, ["#1"]],
  ["has been pushed to", inLine("waiting", { head: "pushed" }), false, []],
  ["has left the line", {}, false, ["#1"]],
])("whether a train that has applied may merge a member that %s", (_, pull, expected, sources) => {
  const ledger = boarded({ pull });
  updateLine(ledger, event({ state: "applied", members: [MEMBER] }));
  expect(mayMergeMember(ledger, MEMBER)).toBe(expected);
  expect(mayMergeMember(ledger, { ...MEMBER, head: "pushed" })).toBe(false);
  expect(sourcePullsOf(ledger, "train:main").map(([holder]) => holder)).toEqual(sources);
});

test("a train merges no other head than the one that it applied", () => {
  expect(mayMergeMember(boarded({ pull: inLine("applied", { head: "pushed" }) }), MEMBER)).toBe(false);
});

test("a member that has left stops a train only until it has begun to apply", () => {
  expect([{}, UNDER_WAY].map((facts) => lacksMember(boarded({ pull: {}, ...facts }), "train:main"))).toEqual([
    true,
    false,
  ]);
});

test.each([
  ["the same plans", [stack()], "waiting"],
  ["one more empty plan", [stack(), stack(planned({ outcome: "empty" }), "db")], "waiting"],
  ["another plan", [stack(planned({ fingerprint: "other" }))], undefined],
  ["a plan under way", [stack({ planning: {} })], "held"],
])("the entry of a member that was held back, and now has %s", (_, stacks, state) => {
  const ledger = holding({ lock: null, pull: { mode: "train" } });
  joinLine(ledger, event());
  updateLine(ledger, event({ state: "held", members: [MEMBER], reasons: [] }));
  ledger.changes["#1"].stacks = stacks;
  rejoin(ledger, "#1", STAMP);
  expect(ledger.changes["#1"].trainEntry?.state).toBe(state);
});

test.each([
  ["open", "waiting"],
  ["merged", "applied"],
])("once its train has closed, the applied entry of a pull request that is %s is %s", (state, expected) => {
  const ledger = boarded({ pull: inLine("applied", { state }), train: { state: "closed" } });
  checkTrainEntries(ledger, ledger, STAMP);
  expect(ledger.changes["#1"].trainEntry.state).toBe(expected);
});

test.each([
  ["has dirty stacks of its own", "#1", { lock: { dirty: DIRTY } }, undefined],
  ["is in a train that has begun to apply", "#1", UNDER_WAY, "train"],
  ["is in a train that has applied nothing", "#1", {}, "after-merge"],
  ["is new", "#2", UNDER_WAY, "after-merge"],
])("after a change of mode, the mode of a pull request that %s", (_, holder, facts, mode) => {
  expect(modeOf(boarded(facts), holder, "after-merge")).toBe(mode);
});

test.each([
  ["train", true, undefined],
  ["train", false, "train"],
  ["after-merge", true, "after-merge"],
])("in %s mode, the mode of a pull request that affects another scope (%s) is %s", (configured, affected, mode) => {
  expect(modeOf(holding(), "#1", configured, [{ affected }])).toBe(mode);
});
