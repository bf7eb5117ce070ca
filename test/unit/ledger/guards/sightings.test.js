// Which readings of a state the ledger takes, and what accepting or restoring the state needs.
import { expect, test } from "@jest/globals";
import { blockOf } from "../../../../src/core/domain/ledger/contents.js";
import { decide } from "../../../../src/core/domain/ledger/decide.js";
import { keepBackup, noteClaimed, noteEnded } from "../../../../src/core/domain/ledger/sightings.js";
import { statusesOf } from "../../../../src/core/domain/ledger/stack-status.js";
import { digestOfContents } from "../../../../src/core/domain/plan/inventory.js";
import { known, seen } from "./contents.js";
import { CLAIM, DIRTY, event, holding, NOW, OTHER_JOB, planned, STAMP, tasksIn } from "./parts.js";

const withState = (more, parts) =>
  holding({ states: { app: { applies: 0, contents: known({ a: 1 }, more) } }, ...parts });
const sighting = (objects, more) => ({
  key: "app",
  stack: "app",
  sequence: 0,
  at: NOW,
  inventories: seen(objects),
  ...more,
});
const read = (ledger, ...given) =>
  decide(ledger, event({ kind: "states-read", sightings: [sighting(...given)] })).ledger;
const contentsOf = ({ states }) => states.app.contents;
const kindsIn = (ledger) => contentsOf(ledger).writes?.map(({ kind }) => kind) ?? [];

test.each([
  ["a difference", withState(), ["outside"]],
  ["the first of a state", holding(), []],
  ["one during an apply", withState({}, { lock: { claim: CLAIM } }), []],
  ["one from before the record", withState({ sequence: 1 }), []],
  ["one after a kill", withState({ pending: { adds: [], drops: [] } }), ["unsure"]],
])("a reading: %s", (_, ledger, expected) => {
  const after = read(ledger, { a: 2 });
  expect([kindsIn(after), tasksIn(after).length]).toEqual([expected, expected[0] === "outside" ? 1 : 0]);
});

test.each([
  ["its own edit", { inventories: seen({ a: 2 }) }, []],
  ["an object that it did not plan", { inventories: seen({ a: 1, b: 1 }) }, ["outside"]],
  ["an edit, though its engine wrote nothing", { inventories: seen({ a: 2 }), wroteNothing: true }, ["outside"]],
])("an apply ends with %s", (_, result, expected) => {
  const ledger = withState();
  noteClaimed(ledger, "app", { adds: ["vm.a"], drops: [] }, undefined, STAMP);
  noteEnded(ledger, "app", { stack: "app", ...result }, STAMP);
  expect([kindsIn(ledger), contentsOf(ledger).pending]).toEqual([expected, undefined]);
});

test("an empty state is no backup, and only the latest backups are offered", () => {
  const contents = known({});
  keepBackup(contents, contents.inventory, NOW);
  expect(contents.backups).toBeUndefined();
  for (let size = 0; size < 12; size++) keepBackup(contents, seen({ a: size })[0], NOW, { run: size });
  keepBackup(contents, seen({ a: 11 })[0], NOW);
  expect(contents.backups.map(({ stored }) => stored?.run)).toEqual([...Array(5).fill(undefined), 7, 8, 9, 10, 11]);
});

const RESTORE = { id: "1f", by: "mira", target: digestOfContents(seen({ a: 0 })[0]) };
const RUNNING = { restore: { ...RESTORE, running: { job: OTHER_JOB, approver: "maya" } } };
const BLOCKED = { blocked: "emptied", writes: [{ kind: "outside", changes: [] }] };

test("a blocked state's stack is not ready", () => {
  const statusWith = (more) => statusesOf(withState(more), "#1", NOW)[0].status;
  expect([{}, BLOCKED, RUNNING].map(statusWith)).toEqual([
    { kind: "ready" },
    ...["emptied", "restoring"].map((why) => ({ kind: "unaccepted", why })),
  ]);
});

const [ACCEPT, ASK, BEGIN] = [
  { kind: "states-accepted", keys: ["app"], reason: "known" },
  { kind: "restore-asked", key: "app", restore: RESTORE },
  { kind: "restore-begun", key: "app", restore: "1f" },
];

test.each([
  ["accepting", withState(BLOCKED), ACCEPT, undefined],
  ["accepting no state", holding(), ACCEPT, "unchanged"],
  ["closing a block's issue", withState(BLOCKED), { ...ACCEPT, reason: undefined }, "unchanged"],
  ["closing another issue", withState({ topic: "outside" }), { ...ACCEPT, reason: undefined }, undefined],
  ["accepting during a restore", withState(RUNNING), ACCEPT, "state-busy"],
  ["accepting after its death", withState(RUNNING), { ...ACCEPT, ended: [OTHER_JOB] }, undefined],
  ["asking", withState(), ASK, undefined],
  ["asking for a state that was never read", holding(), ASK, "moved"],
  ["asking during an apply", withState({}, { lock: { claim: CLAIM } }), ASK, "state-busy"],
  ["beginning", withState({ restore: RESTORE }), BEGIN, "restoring"],
  ["beginning another request", withState({ restore: { ...RESTORE, id: "2e" } }), BEGIN, "moved"],
  ["beginning twice", withState(RUNNING), BEGIN, "state-busy"],
])("%s", (_, before, given, expected) => {
  const { kind, refusal, ledger } = decide(before, event(given));
  expect(kind === "accepted" ? blockOf(contentsOf(ledger)) : (refusal?.kind ?? kind)).toBe(expected);
});

test("a restore outdates every plan, and what the state was known to match", () => {
  const { ledger } = decide(
    withState({ restore: RESTORE }, { lock: { dirty: { ...DIRTY, matches: "new" } } }),
    event(BEGIN),
  );
  expect([ledger.states.app.applies, ledger.locks.app.dirty.matches]).toEqual([1, undefined]);
});

test.each([
  ["those of the record", known({ a: 1 }).digest, {}, "ready"],
  ["others", known({ a: 2 }).digest, {}, "stale"],
  ["others, under another key", "other:1f", {}, "ready"],
  ["others, and was applied", known({ a: 2 }).digest, { used: "applied" }, "applied"],
])("a plan that was made on %s", (_, contents, more, expected) => {
  expect(statusesOf(withState({}, { record: planned({ contents, ...more }) }), "#1", NOW)[0].status.kind).toBe(
    expected,
  );
});

test.each([
  ["has pushed", { a: 0 }, {}, [["restored"], undefined, ["#1 wake"]]],
  ["has pushed after a failed apply", { a: 0 }, planned({ used: "failed" }), [["restored"], undefined, []]],
  ["has failed", { a: 1 }, {}, [[], RESTORE, []]],
])("a restore ends that %s", (_, objects, record, expected) => {
  const { ledger } = decide(withState(RUNNING, { record }), event({ kind: "restore-ended", seen: sighting(objects) }));
  expect([kindsIn(ledger), contentsOf(ledger).restore, tasksIn(ledger)]).toEqual(expected);
});

test("the same contents under another serial are another backup", () => {
  const contents = known({});
  for (const serial of [1, 2]) keepBackup(contents, seen({ a: 1 }, { serial })[0], NOW);
  expect(contents.backups.map(({ serial }) => serial)).toEqual([1, 2]);
});

test("closing an issue keeps a request to restore, and accepting ends it", () => {
  const after = (reason) =>
    contentsOf(decide(withState({ restore: RESTORE }), event({ ...ACCEPT, reason })).ledger).restore;
  expect([after(undefined), after("known")]).toEqual([RESTORE, undefined]);
});
