import { assignPlans, replan, stillUnchanged } from "../../../../src/core/domain/ledger/assigning.js";
import { waitsForPerson } from "../../../../src/core/domain/ledger/interruptions.js";
import { approve, recordPlans, recordPublished } from "../../../../src/core/domain/ledger/recording.js";
import { areReviewsSpent } from "../../../../src/core/domain/ledger/spent-approvals.js";
import { change, DIRTY, event, holding, NOW, plan, planned, PROBLEM, stack, STAMP, tasksIn } from "./parts.js";

function assigned(facts, more) {
  const ledger = holding(facts);
  assignPlans(ledger, "#1", ledger.changes["#1"], { ticket: "t", variables: "variables", ...more }, STAMP);
  return ledger.changes["#1"].stacks[0];
}

const UNSAVED = { record: planned({ speculative: "no-key" }) };
const NO_KEY = { variables: undefined };
const unsure = (more) => ({ record: { presence: "deleted", unsure: true, ...more } });

// prettier-ignore
test.each([
  ["has a usable plan", {}, {}, false],
  ["comes under a schedule, and has no list of its objects", { record: { newSchedule: {} } }, {}, true],
  ["comes under a schedule, and has that list", { record: { newSchedule: {}, ...planned({ listsObjects: true }) } }, {}, false],
  ["has a usable plan, and is named", {}, { stacks: ["app"] }, true],
  ["has a usable plan, while another is named", {}, { stacks: ["db"] }, false],
  ["is named in a change with a problem", { pull: { problem: PROBLEM } }, { stacks: ["app"] }, false],
  ["is named, and is for another job", {}, { stacks: ["app"], among: ["db"] }, false],
  ["is named while it is applied", { record: planned({ used: "claimed" }) }, { stacks: ["app"] }, false],
  ["was planned with other variables", {}, { variables: "other" }, true],
  ["has variables that this job cannot judge", {}, NO_KEY, false],
  ["has a targeted plan", { record: { options: { target: ["a.b"] } } }, {}, true],
  ["has a denied plan", { record: planned({ denied: true }) }, {}, true],
  ["has an errored plan", { record: planned({ outcome: "errored" }) }, {}, true],
  ["failed to apply", { record: planned({ used: "failed" }) }, {}, true],
  ["has an unsaved plan, which this job could save", UNSAVED, {}, true],
  ["has an unsaved plan, which a later job could save", UNSAVED, { ...NO_KEY, elsewhere: true }, true],
  ["has an unsaved plan, and still no key", UNSAVED, NO_KEY, false],
  ["has an unsaved plan in a draft", { ...UNSAVED, pull: { draft: true } }, {}, false],
  ["has an unsaved plan for a train", { ...UNSAVED, pull: { mode: "train" } }, {}, false],
  ["has an unsaved plan, and waits", { ...UNSAVED, queue: [{ holder: "#1", wants: {} }] }, {}, false],
  ["is deleted", { record: { presence: "deleted" } }, { stacks: ["app"] }, false],
  ["is to be destroyed", { record: { presence: "deleted" } }, { stacks: ["app"], destroy: true }, true],
  ["may only have moved", unsure(), {}, true],
  ["may only have moved, while another is named", unsure(), { stacks: ["db"] }, true],
  ["may only have moved, and is planned on a command", unsure({ autoplan: false }), {}, false],
  ["may only have moved, and is abandoned", unsure({ fate: "abandon" }), {}, false],
])("whether a run plans a stack that %s", (_, facts, more, expected) => {
  expect(assigned(facts, more).planning !== undefined).toBe(expected);
});

test.each([
  ["was never made", undefined, { replace: ["a.b"], target: ["c.d"] }],
  ["was not applied", plan(), { replace: ["a.b"] }],
  ["was rolled back", plan({ used: "rolled-back" }), undefined],
])("the options that are owed after a plan that %s", (_, earlier, expected) => {
  const record = { plan: earlier, options: { replace: ["a.b"], target: ["c.d"] } };
  expect(assigned({ record }, { stacks: ["app"], options: "owed" }).options).toEqual(expected);
});

test.each([
  [{}, undefined],
  [{ state: "closed" }, "moved"],
  [{ head: "pushed" }, "moved"],
])("planning again for a pull request that now has %j is refused as %s", (pull, refusal) => {
  expect(replan(holding({ pull }), event({ replan: { ticket: "t" } }))?.kind).toBe(refusal);
});

test.each([
  ["pull-request", false],
  ["branch", true],
])("an interrupted stack of a %s is planned only when it is named: %s", (kind, expected) => {
  expect(waitsForPerson(change(kind), stack(planned({ used: "interrupted" })))).toBe(expected);
});

test.each([
  [{}, ["app"]],
  [{ name: "renamed" }, []],
  [{ key: "other" }, []],
])("a wake-up that finds an unchanged stack with %j leaves %j alone", (now, names) => {
  expect(stillUnchanged(holding({ record: planned({ outcome: "empty" }) }), "#1", [stack(now)], NOW)).toEqual(names);
});

describe("recording a plan", () => {
  function recorded(facts, result, ticket = "t") {
    const ledger = holding({ record: { planning: { ticket: "t" } }, ...facts });
    const refusal = recordPlans(ledger, event({ ticket, locking: "keep", plans: [{ stack: "app", ...result }] }));
    return { ledger, refusal, record: ledger.changes["#1"].stacks[0] };
  }

  test("is refused once another run is awaited", () => {
    expect(recorded({}, planned(), "earlier").refusal).toEqual({ kind: "superseded" });
  });

  test.each([
    ["an empty plan", "#1", "empty", "new"],
    ["a plan with changes", "#1", "changes", undefined],
    ["another holder's empty plan", "#2", "empty", undefined],
  ])("what a dirty state is known to match after %s", (_, holder, outcome, matches) => {
    const { ledger } = recorded({ lock: { holder, dirty: DIRTY } }, planned({ outcome }));
    expect(ledger.locks.app.dirty.matches).toBe(matches);
  });

  test.each([
    [{}, true],
    [{ outcome: "errored" }, false],
    [{ fingerprint: undefined }, false],
  ])("a plan with %j is put up for review: %s", (more, expected) => {
    expect(recorded({}, planned(more)).record.shown !== undefined).toBe(expected);
  });

  test.each([
    ["#1", ["#1 wake"]],
    ["#2", []],
  ])("a plan that was outdated before %s had the lock asks for %j", (holder, expected) => {
    const facts = { lock: { holder }, states: { app: { applies: 2 } } };
    expect(tasksIn(recorded(facts, { ...planned(), beforeLock: true }).ledger)).toEqual(expected);
  });
});

test.each([
  ["the plan's id", planned(), "f1f2f3f4", undefined, ["mira"]],
  ["another id", planned(), "00000000", "moved", undefined],
  ["the id of a plan that is gone", { plan: undefined }, "f1f2f3f4", "moved", undefined],
])("a comment with %s", (_, record, id, refusal, approvers) => {
  const ledger = holding({ record: { ...record, shown: {} } });
  expect(approve(ledger, event({ plans: [id] }))?.kind).toBe(refusal);
  expect(ledger.changes["#1"].stacks[0].shown.approvers).toEqual(approvers);
});

test.each([
  ["head", 5],
  ["earlier", undefined],
])("after a publication of %j, the diff counts as shown since %s", (head, since) => {
  const ledger = holding();
  recordPublished(ledger, event({ tasks: [], publications: [{ holder: "#1", head, fingerprints: [], at: 5 }] }));
  expect(ledger.changes["#1"].diff.since).toBe(since);
});

test.each([
  [{}, true],
  [{ stack: "db" }, false],
  [{ outcome: "failed" }, false],
  [{ at: 5 }, false],
])("a later apply with %j uses up a plan's reviews: %s", (more, expected) => {
  const history = [{ stack: "app", outcome: "applied", at: 6, ...more }];
  expect(areReviewsSpent({ history }, stack({ shown: { since: 5 } }))).toBe(expected);
});

test.each([
  ["closed, and shown so", { state: "closed" }, true, []],
  ["closed since it was shown", { state: "closed" }, false, ["#1"]],
  ["reopened since it was shown", {}, true, ["#1"]],
  ["merged, and still to be applied", { state: "merged", merge: { stage: "waiting" } }, true, ["#1"]],
])("what the ledger keeps of a pull request that is %s", (_, pull, closed, kept) => {
  const ledger = holding({ pull, lock: null });
  const publications = [{ holder: "#1", head: "head", fingerprints: [], closed, at: 5 }];
  recordPublished(ledger, event({ tasks: [], publications }));
  expect(Object.keys(ledger.changes)).toEqual(kept);
});

test("a comment that was put off is owed once", () => {
  const ledger = holding();
  for (const at of [1, 2]) recordPublished(ledger, event({ tasks: [], publications: [], deferred: ["#1"], at }));
  expect(tasksIn(ledger)).toEqual(["#1 update-comment"]);
});
