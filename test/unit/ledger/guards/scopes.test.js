import { recordSteps, scopesIn, unlocksAsked } from "../../../../src/core/domain/ledger/lock-records.js";
import { retire } from "../../../../src/core/domain/ledger/retiring.js";
import { shownTagOf, splitTag } from "../../../../src/core/domain/ledger/scopes.js";
import { takeSeat } from "../../../../src/core/domain/ledger/seating.js";
import { otherScopes, seatedName } from "../../../../src/core/domain/ledger/seats.js";
import {
  contestsOf,
  isRuledOut,
  refuseContested,
  siblingsNeeded,
  wakeOutdated,
} from "../../../../src/core/domain/ledger/siblings.js";
import { recordGroupVerdict } from "../../../../src/core/domain/ledger/groups.js";
import { digestOfView, viewOf } from "../../../../src/core/domain/ledger/view.js";
import { CLAIM, event, holding, ledgerOf, NOW, pull, stack, tasksIn } from "./parts.js";

const [A, B, C] = ["0000000a", "0000000b", "0000000c"];
const NO_INPUTS = { varFiles: [], backendMarks: [] };
const scope = (tag, more) => ({ ...NO_INPUTS, tag, id: tag, workflows: [], deployed: true, ...more });
const FIRST = scope(A, { first: true });

/** As the run of scope `tag` sees it. `theirs` are the changes of the others. */
const seenFrom = (tag, theirs, facts) =>
  holding({
    scopes: [FIRST, scope(B), scope(C)],
    seat: { tag, elsewhere: { changes: theirs, branches: {}, gone: [] } },
    ...facts,
  });
const inB = (more) => ({ [`#1~${B}`]: pull(more) });

test("only a later scope's names have a tag", () => {
  expect([FIRST, scope(B)].map(shownTagOf)).toEqual([undefined, B]);
  expect(["#1", `#1~${B}`].map(splitTag)).toEqual([{ name: "#1" }, { name: "#1", tag: B }]);
  expect([seenFrom(B, {}), ledgerOf()].map((ledger) => seatedName(ledger, "#1"))).toEqual([`#1~${A}`, "#1"]);
  expect(otherScopes(ledgerOf({ scopes: [FIRST] }))).toEqual([]);
});

test.each([
  ["the first scope alone", A, [FIRST], false],
  ["the first of two", A, [FIRST, scope(B)], true],
  ["a later scope that is left alone", B, [scope(B)], true],
])("whether the view of %s names its scope", (_, tag, scopes, expected) => {
  expect(viewOf(seenFrom(tag, {}, { scopes }), "#1", NOW).shared !== undefined).toBe(expected);
});

test.each([
  ["says that it is unaffected", { effects: [{ tag: A, affected: false }] }, true],
  ["says that it is affected", { effects: [{ tag: A, affected: true }] }, false],
  ["says nothing", {}, false],
  ["saw another base branch", { effects: [{ tag: A, affected: false }], baseRef: "release" }, false],
])("whether a scope is ruled out where another %s", (_, theirs, expected) => {
  expect(isRuledOut(seenFrom(A, inB(theirs)), "#1", { head: "head", baseRef: "main" })).toBe(expected);
});

test.each([
  ["has seen this head, and has no stacks", { stacks: [] }, {}, [B]],
  ["has a closed sibling here", {}, { state: "closed" }, []],
])("the scopes that a gate needs where one %s", (_, theirs, own, tags) => {
  expect(siblingsNeeded(seenFrom(A, inB(theirs), { pull: own }), "#1").map((each) => each.scope.tag)).toEqual(tags);
});

test("a state is contested only by a scope that has seen this head", () => {
  const theirs = { ...inB({ head: "earlier" }), [`#1~${C}`]: pull({ stacks: [] }) };
  expect(contestsOf(seenFrom(A, theirs), "#1", NOW)).toEqual([]);
  expect(refuseContested(seenFrom(A, inB()), event({ plans: [{ stack: "app" }] }))).toMatchObject({
    kind: "contested",
  });
});

test.each([
  ["ends on its state", {}, {}, [`#1~${B} wake`]],
  ["begins on its state", {}, { kind: "claimed" }, []],
  ["ends on another state", {}, { claim: "other" }, []],
  ["ends before it has a plan", { plan: undefined }, {}, []],
])("what another scope is asked for when an apply %s", (_, record, more, tasks) => {
  const ledger = seenFrom(A, inB({ stacks: [stack(record)] }), { lock: { claim: CLAIM } });
  wakeOutdated(ledger, ledger, event({ kind: "finished", claim: "claim", ...more }));
  expect(tasksIn(ledger)).toEqual(tasks);
});

test("a verdict on a merge group replaces only that scope's verdict on that commit", () => {
  const kept = [
    { head: "earlier", tag: A, passed: false },
    { head: "head", tag: B, passed: false },
  ];
  const ledger = seenFrom(A, {}, { groups: [...kept, { head: "head", tag: A, passed: false }] });
  recordGroupVerdict(ledger, event({ passed: true }));
  expect(ledger.groups).toEqual([...kept, { head: "head", tag: A, passed: true }]);
});

test("a run cannot retire its own scope", () => {
  const ledger = seenFrom(A, {});
  retire(ledger, event({ tag: A }));
  expect(ledger).toEqual(seenFrom(A, {}));
});

describe("taking a seat", () => {
  const ranFrom = (commit) => ({ workflows: [{ file: "a.yml", commit }] });
  const NEW = expect.not.stringMatching(/^0000000[abc]$/);

  // prettier-ignore
  test.each([
    ["a drift check, before any scope", undefined, { role: "checks-drift" }, undefined],
    ["a drift check, in the one scope", [FIRST], { role: "checks-drift" }, A],
    ["a drift check with other inputs than two scopes", [FIRST, scope(B)], { role: "checks-drift" }, NEW],
    ["a step without inputs", [FIRST], { role: "assists" }, A],
    ["a step with a workspace", [FIRST], { role: "assists", inputs: { workspace: "prod" } }, NEW],
    ["a step with a var file", [FIRST], { role: "assists", inputs: { varFiles: ["prod.tfvars"] } }, NEW],
    ["a new workflow without inputs", [FIRST], {}, NEW],
    ["a run in the place of an earlier release's changes", [scope(A, { id: undefined })], {}, A],
    ["a run in another place", [scope(A, { id: undefined, workspace: "prod" })], {}, NEW],
    ["an edit of a matrix", [scope(A, ranFrom("old")), scope(B, ranFrom("old"))], {}, NEW],
  ])("the scope of %s", async (_, scopes, run, tag) => {
    expect((await seatOf(scopes, run)).seat?.tag).toEqual(tag);
  });

  test.each([
    ["an edit that is merged", {}, "new", "tip"],
    ["an edit that is not merged", { deployed: false }, A, "old"],
    ["a pull request's run with the same inputs", { deployed: false, inputs: { id: A } }, A, "tip"],
    ["a drift check with the same inputs", { role: "checks-drift", inputs: { id: A } }, A, "old"],
  ])("what is stored of a scope after %s", async (_, run, id, commit) => {
    expect((await seatOf([scope(A, ranFrom("old"))], run)).scopes).toMatchObject([{ id, ...ranFrom(commit) }]);
  });

  function seatOf(scopes, { role = "works", inputs, deployed = true }) {
    const run = { role, inputs: { ...NO_INPUTS, id: "new", ...inputs }, workflow: { file: "a.yml", commit: "tip" } };
    return takeSeat(ledgerOf({ scopes }), run, { isDeployed: async () => deployed, differsFrom: async () => true });
  }
});

describe("lock records", () => {
  const record = (more) => ({ id: 1, holder: "#1", serial: 5, state: "open", stacks: {}, ...more });
  const SEVERAL = [FIRST, scope(B)];

  test("only closing this scope's current record asks for an unlock", () => {
    const ledger = seenFrom(A, {}, { lockRecords: { "#1": 5, [`#1~${B}`]: 5 } });
    const closed = [{}, { id: 2, serial: 4 }, { id: 3, holder: `#1~${B}` }].map((more) =>
      record({ state: "closed", ...more }),
    );
    expect(unlocksAsked(ledger, closed).map(({ id }) => id)).toEqual([1]);
  });

  test.each([
    ["is current", undefined, {}, []],
    ["is outdated", undefined, { serial: 4 }, ["show over 1"]],
    ["is newer than the ledger", undefined, { serial: 6 }, []],
    ["was rewritten by a run with a newer ledger", undefined, { written: 6, queue: [] }, []],
    ["has a queue that is gone", undefined, { queue: [] }, ["show over 1"]],
    ["has a queue that is gone, and asks for an unlock", undefined, { queue: [], state: "closed" }, []],
    ["is another holder's", undefined, { holder: "#2" }, ["show", "retire"]],
    ["was retired", undefined, { state: "retired" }, ["show", "retire"]],
    ["names no scope, where there is one", [FIRST], {}, []],
    ["names no scope, where there are several", SEVERAL, {}, ["show over 1"]],
    ["names no scope, and asks for an unlock", SEVERAL, { state: "closed" }, []],
    ["names its scope", SEVERAL, { scope: {} }, []],
  ])("the steps for a record that %s", (_, scopes, more, expected) => {
    const steps = recordSteps(holding({ sequence: 5, lockRecords: { "#1": 5 }, scopes }), [record(more)]);
    expect(steps.map(({ kind, outdated }) => (outdated ? `${kind} over ${outdated.id}` : kind))).toEqual(expected);
  });

  test("a later scope is named even when it is left alone", () => {
    const [{ holding: shown }] = recordSteps(ledgerOf({ lockRecords: { [`#1~${B}`]: 5 }, scopes: [scope(B)] }), []);
    expect(shown.scope).toEqual({ id: B });
  });

  test("a rebuild finds the scopes that records name", () => {
    expect(scopesIn([record()])).toBeUndefined();
    expect(scopesIn([record(), record({ holder: `#1~${B}`, scope: { id: B } })])).toMatchObject([{ tag: B, id: B }]);
  });
});

test("a view shows which scopes its gate has been waiting for, and no others", () => {
  const digestWith = (effects) => digestOfView(viewOf(holding({ pull: { effects } }), "#1", NOW));
  expect(digestWith([{ tag: B, affected: false }])).toBe(digestWith(undefined));
  expect(digestWith([{ tag: B, affected: true }])).not.toBe(digestWith(undefined));
});

test.each([
  [1, undefined],
  [2, 1],
])("a first drift check, where the workflow files have %s scopes", async (length, count) => {
  const declared = Array.from({ length }, () => ({}));
  const run = { inputs: { ...NO_INPUTS, id: A }, workflow: { file: "drift.yml" }, role: "checks-drift", declared };
  expect((await takeSeat(ledgerOf(), run, {})).scopes?.length).toBe(count);
});

describe("a drift check whose inputs no scope has", () => {
  const ranBy = (file, entry) => ({ workflows: [{ file, commit: "old", entry }] });
  const scopes = [scope(A, ranBy("a.yml", "a")), scope(B, ranBy("b.yml", "b"))];
  const edited = { file: "b.yml", entry: "edited", inputs: NO_INPUTS };
  const untouched = { file: "a.yml", entry: "a", inputs: NO_INPUTS };

  test.each([
    ["works in the scope whose workflow has been edited", {}, true],
    ["works in the scope that its own entry has run", { entries: [{ ...edited, entry: "b", id: "new" }] }, true],
    ["works there too if the edit gives its very inputs", { entries: [{ ...edited, id: "new" }] }, true],
    ["is no edit of a workflow that is unchanged", { entries: [{ ...edited, entry: "b" }] }, false],
    ["is no edit of one with other var files", { entries: [{ ...edited, inputs: { varFiles: ["x"] } }] }, false],
    ["is no edit of one whose inputs are hidden", { entries: [{ ...edited, inputs: undefined }] }, false],
    ["is no edit of a workflow that declares two scopes", { entries: [edited, { ...edited, entry: "more" }] }, false],
    ["is no edit of a workflow that has run two scopes", { more: [scope(C, ranBy("b.yml", "c"))] }, false],
    ["differs from another workflow's run, which starts a scope", { role: "works" }, false],
  ])("%s", async (_, { entries = [edited], more = [], role = "checks-drift" }, isInB) => {
    const [inputs, workflow] = [
      { ...NO_INPUTS, id: "new" },
      { file: "drift.yml", commit: "tip" },
    ];
    const run = { inputs, workflow, role, declared: [untouched, ...entries] };
    const { seat } = await takeSeat(ledgerOf({ scopes: [...scopes, ...more] }), run, { isDeployed: async () => true });
    expect(seat.tag === B).toBe(isInB);
  });
});

describe("a workflow that has had only a drift check, or only an edited run", () => {
  const entry = { file: "a.yml", entry: "a", id: "old" };
  const unrun = (more) => scope(A, { id: "old", workflows: [], deployed: false, ...more });
  const seatOf = ({ known = unrun(), declared = [entry], isDeployed = false, role = "works", id = "edited" }) => {
    const run = {
      inputs: { ...NO_INPUTS, workspace: "x", id },
      workflow: { file: "a.yml", commit: "tip" },
      role,
      declared,
    };
    const file = { isDeployed: async () => isDeployed, differsFrom: async () => false };
    return takeSeat(ledgerOf({ scopes: [scope(B, { id: "other" }), known] }), run, file);
  };

  test.each([
    ["takes the check's scope for its edited inputs", {}, true],
    ["does not if its inputs are merged", { isDeployed: true }, false],
    ["does not if it declares two scopes", { declared: [entry, { ...entry, entry: "more" }] }, false],
    ["does not take a scope with other inputs", { known: unrun({ id: "another" }) }, false],
    [
      "does not take one whose inputs are unknown",
      { known: unrun({ id: undefined }), declared: [{ ...entry, id: undefined }] },
      false,
    ],
    ["does not take one that another workflow runs", { known: unrun({ workflows: [{ file: "c.yml" }] }) }, false],
    [
      "is found by a check with the inputs from before the edit",
      {
        role: "checks-drift",
        id: "old",
        declared: [entry, {}],
        known: unrun({ id: "edited", workflows: [{ file: "a.yml", entry: "a" }] }),
      },
      true,
    ],
  ])("%s", async (_, given, isInA) => {
    expect((await seatOf(given)).seat.tag === A).toBe(isInA);
  });

  test("is on record for that scope from then on", async () => {
    expect((await seatOf({})).scopes[1].workflows).toEqual([{ file: "a.yml", commit: "tip" }]);
  });
});
