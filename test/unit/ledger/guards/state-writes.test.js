import { expect, test } from "@jest/globals";
import { UNREAD } from "../../../../src/core/domain/ledger/contents.js";
import { isAsRecorded, judgeWrite } from "../../../../src/core/domain/ledger/state-writes.js";
import { markOf } from "../../../../src/core/domain/ledger/view.js";
import { digestOfContents, identityOf } from "../../../../src/core/domain/plan/inventory.js";
import { rivalsOf } from "../../../../src/core/domain/rules/owners.js";
import { keysOf, known, NEW, OLD, seen } from "./contents.js";

const marks = (names) => names.map((name) => markOf(`vm.${name}`));
const during = (...names) => ({ pending: { adds: marks(names), drops: marks(names) } });
const BACKED_UP = { backups: [{ digest: digestOfContents(seen({ a: 0 })[0]), lineage: "one", serial: 3 }] };

const lostKey = (lineage, serial = 3) => ({ backups: [{ digest: "gone:1f", lineage, serial }] });
const LOST_KEY = lostKey("one");

// prettier-ignore
test.each([
  ["a serial that jumps",             known({ a: 1 }),                 seen({ a: 1 }, { serial: 9 }),                     undefined],
  ["a data source",                   known({ a: 1 }),                 seen({ a: 1, read: 1 }),                           undefined],
  ["a new lineage of an empty state", known({}),                       seen({}, { lineage: "two" }),                      undefined],
  ["a first object",                  known({}),                       seen({ a: 1 }, { lineage: "two" }),                "outside: create vm.a"],
  ["an edit under the same serial",   known({ a: 1 }),                 seen({ a: 2 }),                                    "outside: update vm.a"],
  ["an output",                       known({}),                       seen({}, { outputs: { o: { value: 1 } } }),        "outside: create output.o"],
  ["another lineage",                 known({ a: 1 }),                 seen({ a: 1 }, { lineage: "two" }),                "outside replaced: "],
  ["no object left",                  known({ a: 1 }),                 seen({}),                                          "outside emptied: delete vm.a"],
  ["a backup, pushed",                known({ a: 1 }, BACKED_UP),      seen({ a: 0 }, { serial: 4 }),                     "restored: update vm.a"],
  ["the same by an apply",            known({ a: 1 }, BACKED_UP),      seen({ a: 0 }, { serial: 6 }),                     "outside: update vm.a"],
  ["a backup in an empty backend",    known({}, BACKED_UP),            seen({ a: 0 }, { lineage: "two", serial: 1 }),     "restored: create vm.a"],
  ["its contents in another state",   known({ a: 1 }, BACKED_UP),      seen({ a: 0 }, { lineage: "two", serial: 2 }),     "outside replaced: update vm.a"],
  ["a new key before the old",        known({ a: 1 }),                 seen({ a: 2 }, { ring: `${NEW} ${OLD}` }),         "outside: update vm.a"],
  ["only a new key",                  known({ a: 1 }),                 seen({ a: 1 }, { ring: NEW }),                     undefined],
  ["the same, and a new serial",      known({ a: 1 }),                 seen({ a: 2, b: 1 }, { ring: NEW, serial: 6 }),    "outside partly: create vm.b"],
  ["a killed apply's own changes",    known({ a: 1 }, during("b")),    seen({ a: 2, b: 1 }),                              "unsure: update vm.a, create vm.b"],
  ["a stranger after a kill",         known({ a: 1 }, during("b")),    seen({ a: 1, b: 1, c: 1 }),                        "outside: create vm.c"],
  ["no state after a killed destroy", known({ a: 1 }, during("a")),    seen({}, { lineage: "two" }),                      "outside emptied: delete vm.a"],
  ["a new output after a kill",       known({}, during()),             seen({}, { outputs: { o: { value: 1 } } }),        "unsure: create output.o"],
  ["only a new key, on no object",    known({}),                       seen({}, { ring: NEW, serial: 0 }),                undefined],
  ["a killed update, and no object",  known({ a: 1 }, { pending: { adds: marks(["a"]), drops: [] } }), seen({}),          "outside emptied: delete vm.a"],
  ["a backup under a key that is gone", known({ a: 1 }, LOST_KEY),     seen({ a: 0 }, { serial: 4 }),                     "restored partly: update vm.a"],
  ["a lower serial than that backup's", known({ a: 1 }, LOST_KEY),     seen({ a: 0 }, { serial: 2 }),                     "outside: update vm.a"],
  ["its serial after a kill",         known({ a: 1 }, { ...LOST_KEY, ...during() }), seen({ a: 0 }, { serial: 4 }),       "unsure: update vm.a"],
  ["its serial in another state",     known({ a: 1 }, lostKey("two")), seen({ a: 0 }, { serial: 4, lineage: "two" }),     "outside replaced: update vm.a"],
  ["a first state after a rotation",  known({}, lostKey("one", 1)),    seen({ a: 0 }, { serial: 1, lineage: "two" }),     "outside: create vm.a"],
  ["other contents under its serial", known({ a: 1 }, BACKED_UP),      seen({ a: 2 }, { serial: 4 }),                     "outside: update vm.a"],
  ["a copy of another state",         known({}),                       seen({ z: 1 }),                                    "restored: create vm.z"],
  ["the same over an emptied state",  known({}, BACKED_UP),            seen({ z: 1 }),                                    "outside: create vm.z"],
  ["the same over objects",           known({ a: 1 }),                 seen({ z: 1 }),                                    "outside: delete vm.a, create vm.z"],
  ["a state that was never read",     { inventory: UNREAD },           seen({ a: 1 }),                                    undefined],
  ["a killed destroy",                known({ a: 1 }, during("a")),    seen({}),                                          "unsure: delete vm.a"],
  ["more than that destroyed",        known({ a: 1, b: 1 }, during("a")), seen({}),                                       "outside emptied: delete vm.a, delete vm.b"],
])("%s", (_, contents, now, expected) => {
  const found = judgeWrite(contents, now, [known({ z: 1 })]);
  const verdict = found && [found.kind, found.leaves, found.partly && "partly"].filter(Boolean).join(" ");
  expect(found && `${verdict}: ${found.changes.map(({ action, address }) => `${action} ${address}`).join(", ")}`).toBe(expected);
});

test.each([
  ["the same", known({ a: 1 }), seen({ a: 1 }), true],
  ["an empty state with any lineage", known({}), seen({}, { lineage: "two" }), true],
  ["no record", undefined, seen({}), false],
  ["an apply since", known({ a: 1 }, during()), seen({ a: 1 }), false],
  ["other contents", known({ a: 1 }), seen({ a: 2 }), false],
  ["another serial", known({ a: 1 }), seen({ a: 1 }, { serial: 6 }), false],
  ["another lineage", known({ a: 1 }), seen({ a: 1 }, { lineage: "two" }), false],
])("whether a reading is as recorded: %s", (_, contents, now, expected) => {
  expect(isAsRecorded(contents, now)).toBe(expected);
});

const taking = (fate, key = "app", lineage = "own") => ({
  key,
  lineage,
  taken: [{ address: "vm.mine", fate, identities: [identityOf(keysOf(OLD)[0], "vm", { id: "a" })] }],
});

test.each([
  ["imports what another holds", [taking("imports")], ["net"]],
  ["destroys it", [taking("destroys")], ["net"]],
  ["forgets it", [taking("forgets")], []],
  ["destroys its own", [taking("destroys", "net")], []],
  ["has a copy of that state", [taking("destroys", "app", "one")], []],
  ["imports what another plan forgets", [taking("imports"), taking("forgets", "net")], []],
])("a plan that %s", (_, plans, holders) => {
  const [rivals] = rivalsOf({ states: { net: { contents: known({ a: 1 }, { stack: "net" }) }, new: {} } }, plans);
  expect(rivals.map(({ holder }) => holder.stack)).toEqual(holders);
});

test("an account's own name for an object tells it from one with the same id", () => {
  const identities = ["arn:1", "arn:2"].map((arn) => identityOf(keysOf(OLD)[0], "role", { id: "deploy", arn }));
  expect(new Set(identities).size).toBe(2);
});
