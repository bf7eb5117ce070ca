import { addedIn, standInFor, withDeclared } from "../../../../src/core/domain/ledger/declared.js";
import { modeOf } from "../../../../src/core/domain/ledger/modes.js";
import { hasTakenOn, readersIn } from "../../../../src/core/domain/ledger/readers.js";
import { retire } from "../../../../src/core/domain/ledger/retiring.js";
import {
  askForRoutes,
  statesContested,
  recordRoutes,
  volunteersRoutes,
} from "../../../../src/core/domain/ledger/shared-states.js";
import {
  announceMerge,
  contestsOf,
  lacksEffects,
  siblingsNeeded,
  wakeReaders,
} from "../../../../src/core/domain/ledger/siblings.js";
import { viewOf } from "../../../../src/core/domain/ledger/view.js";
import { sharedGateOf } from "../../../../src/core/domain/rules/shared-gate.js";
import { event, holding, NOW, pull, stack, tasksIn } from "./parts.js";

const [A, B, OF_A, OF_B, MORE] = ["0000000a", "0000000b", "000000ea", "000000eb", "000000ec"];
const NO_INPUTS = { varFiles: [], backendMarks: [] };
const runBy = (file, entry) => ({ workflows: [{ file, commit: "old", entry }] });
const scope = (tag, more) => ({ ...NO_INPUTS, tag, id: tag, workflows: [], deployed: true, ...more });
const OWN = scope(A, { first: true, ...runBy("a.yml") });
const [IN_A, IN_B] = [
  { file: "a.yml", entry: OF_A },
  { file: "b.yml", entry: OF_B },
];
const STAND_IN = standInFor(IN_B, "old");

/** As the run of scope A sees it. `theirs` is the pull request in scope B. */
const seen = (scopes, facts, theirs) =>
  holding({
    scopes,
    seat: {
      tag: A,
      isNews: false,
      elsewhere: { changes: theirs ? { [`#1~${B}`]: pull(theirs) } : {}, branches: {}, gone: [] },
    },
    ...facts,
  });

describe("the default branch's workflows", () => {
  const reading = (ledger, declared, { deployed = true, disabled = false, follows = true } = {}) =>
    withDeclared(ledger, {
      isDestination: (branch) => branch === "main",
      ...{ declared, commit: "tip", file: "a.yml" },
      ...{ isDeployed: async () => deployed, isDisabled: async () => disabled, follows: async () => follows },
    });
  const row = (entry, workingDirectory) => ({ file: "a.yml", entry, inputs: { ...NO_INPUTS, workingDirectory } });
  const MATRIX = [row(MORE, "other"), row(OF_A)];
  const GUEST = { ...OWN, ...runBy("other.yml") };

  // prettier-ignore
  test.each([
    ["only this one", [OWN], [IN_A], {}, []],
    ["another", [OWN], [IN_A, IN_B], {}, [OF_B]],
    ["another that is disabled", [OWN], [IN_A, IN_B], { disabled: true }, []],
    ["another that has run", [OWN, scope(B, runBy("b.yml", OF_B))], [IN_B], {}, []],
    ["another with a known scope's inputs", [OWN], [{ ...IN_B, id: A }], {}, []],
    ["another with the inputs of a drift check", [OWN, scope(B)], [{ ...IN_B, id: B }], {}, [OF_B]],
    ["a matrix", [OWN], MATRIX, {}, [MORE]],
    ["a matrix whose first job is this one", [{ ...OWN, ...runBy("a.yml", MORE) }], MATRIX, {}, [OF_A]],
    ["a matrix that a pull request edits", [OWN], MATRIX, { deployed: false }, [MORE, OF_A]],
    ["a matrix that an expression fills", [OWN], [{ ...IN_A, unlisted: true }], {}, [OF_A]],
    ["a matrix of var files", [OWN], [{ ...row(MORE), inputs: { ...NO_INPUTS, varFiles: ["dev"] } }, row(OF_A)], {}, [MORE]],
    ["only this one, for a guest", [GUEST], [IN_A], {}, []],
    ["a matrix, for a guest", [GUEST], MATRIX, {}, [MORE, OF_A]],
    ["this one, which others await, for a guest", [GUEST, standInFor(IN_A, "old")], [IN_A], {}, [OF_A]],
    ["this one, which others await and a pull request edits", [OWN, standInFor(IN_A, "old")], [IN_A], { deployed: false }, []],
    ["one that is gone", [OWN, STAND_IN], [], {}, []],
    ["one that is newer than this run", [OWN, STAND_IN], [], { follows: false }, [OF_B]],
    ["one that is awaited already", [OWN, STAND_IN], [IN_B], { follows: false }, [OF_B]],
  ])("what is awaited with %s", async (_, scopes, declared, facts, tags) => {
    const ledger = await reading(seen(scopes), declared, facts);
    expect(ledger.scopes.flatMap(({ unseen, tag }) => (unseen ? tag : []))).toEqual(tags);
  });

  test("a ledger without a seat stays as it is", async () => {
    expect(await reading(holding({}), [IN_B])).toEqual(holding({}));
  });

  test("a ledger stays as it is where no file declares anything", async () => {
    const ledger = seen([{ ...OWN, ...runBy("a.yml", OF_A) }]);
    expect(await reading(ledger, [])).toBe(ledger);
  });

  test("a new file with other inputs, or hidden ones, is no renamed one", () => {
    const other = { ...IN_B, id: B };
    expect([addedIn([other], [{ ...IN_A, id: A }]), addedIn([IN_B], [IN_A])]).toEqual([[other], [IN_B]]);
  });

  test.each([
    ["this head", {}, [B]],
    ["an earlier head", { head: "earlier" }, [B, OF_B]],
  ])("what the gate needs once an added workflow has run for %s", (_, theirs, tags) => {
    const scopes = [OWN, scope(B, { ...runBy("b.yml"), workingDirectory: "app" })];
    const ledger = seen(scopes, { pull: { effects: [{ adds: STAND_IN }] } }, theirs);
    expect(siblingsNeeded(ledger, "#1").map((each) => each.scope.tag)).toEqual(tags);
  });

  test("a scope takes over what waited for its stand-in", async () => {
    const facts = { pull: { effects: [{ tag: OF_B }, { tag: MORE }], stacks: [stack({ mayShare: [OF_B] })] } };
    const scopes = [OWN, scope(B, { ...runBy("b.yml"), deployed: false }), STAND_IN];
    expect(await reading(seen(scopes, facts), [{ ...IN_B, id: B }])).toMatchObject({
      ...{ scopes: [{ tag: A }, { tag: B, deployed: true }], seat: { isNews: true } },
      changes: { "#1": { effects: [{ tag: B }, { tag: MORE }], stacks: [{ mayShare: [B] }] } },
    });
  });

  test("a retired workflow is not awaited again, until it has been removed and added", async () => {
    const ledger = seen([OWN, STAND_IN]);
    retire(ledger, event({ tag: OF_B }));
    expect((await reading(ledger, [IN_B])).scopes).toHaveLength(1);
    expect((await reading(await reading(ledger, [IN_A]), [IN_B])).scopes).toHaveLength(2);
  });

  test.each([
    ["is gone", OF_B, [IN_A], true],
    ["has been edited", MORE, [IN_B], undefined],
    ["was never read", undefined, [IN_A], undefined],
  ])("whether a scope is removed if its file %s", async (_, entry, declared, removed) => {
    expect((await reading(seen([OWN, scope(B, runBy("b.yml", entry))]), declared)).scopes[1].removed).toBe(removed);
  });

  test.each([
    ["a new file", [IN_A, IN_B], [IN_B]],
    ["an edit", [{ ...IN_A, entry: MORE }], []],
    ["a new name", [{ ...IN_B, id: A }], []],
    ["a new job", [IN_A, row(MORE)], [row(MORE)]],
  ])("what a pull request adds by %s", (_, proposed, added) => {
    expect(addedIn(proposed, [{ ...IN_A, id: A }])).toEqual(added);
  });

  test.each([
    ["another file", IN_B, [OF_B]],
    ["this file, with hidden inputs", IN_A, []],
    ["this file, with these inputs", row(OF_A), []],
    ["this file, with other inputs", row(MORE, "other"), [MORE]],
  ])("what the gate needs where a pull request adds %s", (_, added, tags) => {
    const ledger = seen([OWN], { pull: { effects: [{ adds: standInFor(added, "head") }] } });
    expect(siblingsNeeded(ledger, "#1").map((each) => each.scope.tag)).toEqual(tags);
  });

  test.each([
    [{}, {}, true],
    [{ problem: { kind: "conflict" } }, {}, false],
    [{}, { deployed: false }, false],
    [{ effects: [{ tag: B }] }, {}, false],
    [{ effects: [{ tag: MORE }, { tag: B, adds: {} }] }, {}, true],
  ])("whether %j lacks its effect on a scope with %j", (own, other, expected) => {
    expect(lacksEffects(seen([OWN, scope(B, other)]), pull(own))).toBe(expected);
  });

  test("a merge wakes no stand-in", () => {
    const ledger = seen([OWN, scope(B), STAND_IN]);
    announceMerge(ledger, "#1", event({}));
    expect(tasksIn(ledger)).toEqual([`#1~${B} wake`]);
  });
});

test.each([
  ["saw another base", {}, {}, false],
  ["saw this base", { base: "new" }, {}, true],
  ["has no stacks", { stacks: [] }, {}, true],
  ["applies before the merge after all", { mode: undefined }, {}, true],
  ["shares its mode with this one", {}, { mode: "after-merge" }, true],
])("whether a scope that applies on the merge is current if it %s", (_, theirs, own, expected) => {
  const ledger = seen([OWN, scope(B)], { pull: { base: "new", ...own } }, { mode: "after-merge", ...theirs });
  expect(siblingsNeeded(ledger, "#1")[0].current).toBe(expected);
});

describe("stacks that read across scopes", () => {
  const READERS = [{ stack: "web", of: ["app"] }];
  const READ = {
    pull: {
      effects: [{ tag: B, affected: true, readers: READERS }],
      stacks: [stack({ key: "k" }), stack({ name: "other" })],
    },
  };
  const WEB = stack({ name: "web", key: "web", upstream: ["k"] });
  const TWO = [OWN, scope(B)];

  test("each is found with the keys that it reads", () => {
    expect([A, B].map((tag) => readersIn(seen(TWO, READ), "#1", tag))).toEqual([[], [{ stack: "web", keys: ["k"] }]]);
  });

  test.each([
    ["has it", { stacks: [WEB] }, true],
    ["lacks it", { stacks: [] }, false],
    ["does not know what it reads", { stacks: [{ ...WEB, upstream: [] }] }, false],
    ["would apply it on the merge", { stacks: [WEB], mode: "after-merge" }, false],
    ["has a problem", { stacks: [], problem: { kind: "conflict" } }, true],
  ])("whether a scope that %s has taken a reader on", (_, theirs, expected) => {
    expect(hasTakenOn(pull(theirs), [{ stack: "web", keys: ["k"] }])).toBe(expected);
    expect(siblingsNeeded(seen(TWO, READ, theirs), "#1")[0].current).toBe(expected);
  });

  test("both scopes apply before the merge", () => {
    const reading = seen(TWO, {}, { effects: [{ tag: A, readers: READERS }] });
    const modes = [[seen(TWO), READ.pull.effects], [reading], [seen(TWO)]];
    expect(modes.map(([ledger, effects]) => modeOf(ledger, "#1", "after-merge", effects))).toEqual([
      undefined,
      undefined,
      "after-merge",
    ]);
  });

  test.each([
    ["is new", {}, seen(TWO, READ), 1],
    ["is known", READ, seen(TWO, READ), 0],
    ["is known from an earlier head", { pull: { ...READ.pull, head: "earlier" } }, seen(TWO, READ), 1],
    ["has been taken on", {}, seen(TWO, READ, { stacks: [WEB] }), 0],
    ["was taken on for an earlier head", {}, seen(TWO, READ, { stacks: [WEB], head: "earlier" }), 1],
    ["is a stand-in's", {}, seen([OWN, scope(B, { unseen: "known-inputs" })], READ), 0],
    ["is a closed pull request's", {}, seen(TWO, { pull: { ...READ.pull, state: "closed" } }), 0],
  ])("the runs asked for a reader that %s", (_, before, ledger, count) => {
    wakeReaders(seen(TWO, before), ledger, event({}));
    expect(tasksIn(ledger)).toHaveLength(count);
  });
});

describe("a deleted stack whose state another scope may have", () => {
  const deleted = (more, tag = B) => ({
    stacks: [stack({ route: "s3:1", presence: "deleted", mayShare: [tag], ...more })],
  });
  const ANSWERED = { answered: [B] };

  test.each([
    ["has not answered", deleted(), [], false, ["unasked"]],
    ["has lost its answer", deleted(ANSWERED), undefined, false, ["unasked"]],
    ["has it", deleted(ANSWERED), ["s3:1"], false, ["certain"]],
    ["has another", deleted(ANSWERED), ["s3:2"], false, []],
    ["has a stack that it never opened", deleted(ANSWERED), ["route:1"], false, ["unopened"]],
    ["has yet to see the change", deleted(ANSWERED), ["s3:2"], true, ["behind"]],
    ["is left the state", deleted({ fate: "abandon" }), [], false, []],
    ["is ruled out", deleted({}, MORE), [], false, []],
    ["is asked by a closed change", { ...deleted(), state: "closed" }, [], false, []],
  ])("where that scope %s", (_, own, routes, isBehind, expected) => {
    const contests = statesContested(seen([OWN, scope(B, { routes })], { pull: own }), "#1", () => isBehind);
    expect(contests.map(({ undecided }) => undecided ?? "certain")).toEqual(expected);
  });

  test.each([
    ["is new, and the other scope has no part in the change", "present", [], 1],
    ["is new, and the other scope changes another", "present", [stack({}, "db")], 1],
    ["is new, and the other scope changes it too", "present", [stack()], 0],
    ["is deleted, and the other scope changes it too", "deleted", [stack()], 1],
  ])("where the stack %s", (_, presence, stacks, count) => {
    const ledger = seen(
      [OWN, scope(B, { routes: ["s3:1"] })],
      { pull: deleted({ ...ANSWERED, presence }) },
      { stacks },
    );
    expect(statesContested(ledger, "#1", () => false)).toHaveLength(count);
  });

  test.each([
    ["a new question", {}, deleted(), {}, 1],
    ["an old one", deleted(), deleted(), {}, 0],
    ["one that is answered", {}, deleted(ANSWERED), {}, 0],
    ["a stand-in", {}, deleted(), { unseen: "known-inputs" }, 0],
  ])("the sweeps asked for %s", (_, before, after, other, count) => {
    const [earlier, ledger] = [before, after].map((own) => seen([OWN, scope(B, other)], { pull: own }));
    askForRoutes(earlier, ledger, event({}));
    expect(tasksIn(ledger)).toHaveLength(count);
  });

  test.each([
    ["is open", {}, "pending", "contested"],
    ["has failed", { problem: { kind: "conflict" } }, "failure", undefined],
  ])("the gate of a change that waits for the answer and %s", (_, more, state, kind) => {
    const gate = sharedGateOf(viewOf(seen([OWN, scope(B)], { pull: { ...deleted(), ...more } }), "#1", NOW));
    expect([gate.state, gate.holdup?.kind]).toEqual([state, kind]);
  });

  test.each([
    ["it has yet to see the change", [B], undefined, 1],
    ["it has seen the change", [B], { stacks: [] }, 0],
    ["only a third has yet to see it", [MORE], undefined, 0],
  ])("the contests with a scope that has answered, where %s", (_, tags, theirs, count) => {
    const own = { ...deleted(ANSWERED), effects: tags.map((tag) => ({ tag, affected: true })) };
    const ledger = seen([OWN, scope(B, { routes: [] }), scope(MORE)], { pull: own }, theirs);
    expect(contestsOf(ledger, "#1", NOW)).toHaveLength(count);
  });

  test("a gate that is pending by itself does not speak of another scope's delay", () => {
    const own = { ...deleted({}, MORE), effects: [{ tag: B, affected: true }] };
    expect(sharedGateOf(viewOf(seen([OWN, scope(B)], { pull: own }), "#1", NOW))).toEqual({ state: "pending" });
  });

  test("a run without a scope has nothing to tell", () => {
    const ledger = holding({});
    recordRoutes(ledger, event({ routes: [] }));
    expect(ledger).toEqual(holding({}));
  });

  test("the first answer wakes the scope that asked", () => {
    const ledger = seen([{ ...OWN }, scope(B)], {}, deleted({}, A));
    recordRoutes(ledger, event({ routes: ["s3:1"] }));
    expect(ledger.outbox.splice(0)).toHaveLength(1);
    recordRoutes(ledger, event({ routes: ["s3:2"] }));
    expect([ledger.outbox, ledger.scopes[0].routes]).toEqual([[], ["s3:2"]]);
  });
});

const HIDING = { ...OWN, backendMarks: ["mark"] };

test.each([
  ["has `backend-config`", [HIDING, scope(B)], true],
  ["has hidden inputs", [{ ...OWN, unseen: "hidden-inputs" }, scope(B)], true],
  ["shows its states in its code", [OWN, scope(B)], false],
  ["is only proposed", [{ ...HIDING, deployed: false }, scope(B)], false],
  ["is alone", [HIDING], false],
  ["is not in the ledger", [scope(B)], false],
])("whether a scope that %s tells its routes unasked", (_, scopes, tells) => {
  expect(volunteersRoutes(seen(scopes))).toBe(tells);
});
