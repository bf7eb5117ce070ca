// Which key a state has in the ledger.
import { isAsRead, keysOf, leftBehindBy, recordOpenings } from "../../../../src/core/domain/ledger/openings.js";
import { mergeKeys, moveRoute } from "../../../../src/core/domain/ledger/rekeying.js";
import {
  rebuiltKeys,
  standingOf,
  underStateKey,
  underStateKeys,
} from "../../../../src/core/domain/ledger/state-keys.js";
import { isAskedForRoutes } from "../../../../src/core/domain/ledger/shared-states.js";
import {
  CLAIM,
  DIRTY,
  event,
  holdersIn,
  holding,
  ledgerOf,
  lock,
  planned,
  pull,
  stack,
  STAMP,
  tasksIn,
} from "./parts.js";

const PLAIN = { route: "s3", key: "s3", identity: "s3" };

test.each([
  ["as its code says", {}, {}, [], true],
  ["by a route that only `init` can follow", {}, { route: "route:app" }, [], false],
  ["under another key", {}, { key: "app" }, [], false],
  ["by a route that has led elsewhere", { other: { routes: ["s3"] } }, {}, [], false],
  ["to compare it with a deleted stack", {}, {}, ["old"], false],
])("whether a state that was opened %s needs no record", (_, states, more, compared, expected) => {
  expect(isAsRead({ states }, { openings: [{ ...PLAIN, ...more }], compared })).toBe(expected);
});

// prettier-ignore
test.each([
  ["its identity as an earlier release wrote it", { identity: "plain" }, { identity: "s3", plain: "plain" }, true],
  ["that identity, under another stack's key", { identity: "plain" }, { identity: "s3", plain: "plain", key: "db" }, false],
  ["that identity, from this release", { identity: "plain", routes: [] }, { identity: "s3", plain: "plain" }, false],
  ["another identity", { identity: "gcs" }, { identity: "s3", plain: "plain" }, false],
  ["an identity that this job cannot see, and its lineage", { identity: "s3", lineage: "a", routes: [] }, { lineage: "a" }, true],
  ["its identity as the key", {}, { identity: "app" }, true],
  ["its route, and an earlier lineage", { routes: ["route:app"], lineage: "a" }, { lineage: "b" }, true],
  ["no lineage", {}, {}, false],
])("whether the state that was opened is the one with %s", (_, state, more, expected) => {
  const opening = { route: "route:app", key: "app", ...more };
  expect(keysOf(ledgerOf({ states: { app: state } }), opening)).toEqual(expected ? ["app"] : []);
});

test.each([
  ["has another identity", { identity: "gcs" }, { identity: "s3" }, "app"],
  ["has the same identity", { identity: "s3" }, { identity: "s3" }, undefined],
  ["had a lineage, and now none is found", { lineage: "a" }, {}, "app"],
  ["had a lineage, and now only an identity is found", { lineage: "a" }, { identity: "s3" }, undefined],
])("the key that a route leaves behind where its state %s", (_, state, opening, expected) => {
  expect(leftBehindBy(ledgerOf({ states: { app: state } }), { route: "r", ...opening }, () => "app")).toBe(expected);
});

const opened = (more) => event({ ticket: "t", openings: [], compared: [], living: [], ...more });
const known = (applies) => ({ applies, identity: "s3", routes: [] });

test.each([
  ["is dirty", { locks: { b: lock("#2", { dirty: DIRTY }) }, states: { a: known(2), b: known(1) } }],
  ["has had more applies", { states: { a: known(1), b: known(2) } }],
])("of two keys for one state, the one stays that %s", (_, parts) => {
  const ledger = ledgerOf(parts);
  recordOpenings(ledger, opened({ openings: [{ route: "route:a", key: "a", identity: "s3" }] }));
  expect(Object.keys(ledger.states)).toEqual(["b"]);
});

test.each([
  ["opens another state", "gcs", [], ["r"], ["r"]],
  ["opens its state", "s3", [], ["r"], undefined],
  ["opens its state again", "s3", ["r"], ["r"], undefined],
])("the state of a route that %s", (_, identity, before, routes, strayed) => {
  const ledger = ledgerOf({ states: { app: { ...known(1), routes: ["r"], strayed: before } } });
  recordOpenings(ledger, opened({ openings: [{ route: "r", key: "app", identity }] }));
  expect(ledger.states).toEqual({ app: { ...known(1), routes, strayed } });
});

test("a route that strays leaves its state's other routes alone", () => {
  const ledger = ledgerOf({ states: { app: { ...known(1), routes: ["r", "twin"] } } });
  recordOpenings(ledger, opened({ openings: [{ route: "r", key: "app", identity: "gcs" }] }));
  expect(ledger.states.app.strayed).toEqual(["r"]);
});

test("a route that opens its state again brings the lineage up to date", () => {
  const ledger = ledgerOf({ states: { app: { ...known(1), routes: ["r"], lineage: "a" } } });
  recordOpenings(ledger, opened({ openings: [{ route: "r", key: "app", identity: "s3", lineage: "b" }] }));
  expect(ledger.states.app.lineage).toBe("b");
});

test("a state that is known by its route's name, and has no route to keep, does not hold the route back", () => {
  const ledger = ledgerOf({ states: { r: known(1) } });
  recordOpenings(ledger, opened({ openings: [{ route: "r", key: "r", identity: "gcs" }] }));
  expect(ledger.states.gcs.routes).toEqual(["r"]);
});

describe("a deleted stack with a living stack's key", () => {
  function after(routes) {
    const old = stack({ presence: "deleted", key: "app", route: "route:old", baseInputs: ["moved"] }, "old");
    const stacks = [old, stack({ route: "route:app" }), stack({ baseInputs: ["own"] }, "db")];
    const ledger = holding({ pull: { stacks }, states: { app: { applies: 0, routes } } });
    recordOpenings(ledger, opened());
    return ledger.changes["#1"].stacks.map(({ name, baseInputs }) => `${name}: ${baseInputs}`);
  }

  test("has moved once both have opened that state", () => {
    expect(after(["route:old", "route:app"])).toEqual(["app: old,moved", "db: own"]);
  });

  test("stays while the key is only a guess", () => {
    expect(after(["route:app"])).toEqual(["old: moved", "app: old", "db: own"]);
  });
});

test("openings leave alone the locks of a change in which nothing has moved", () => {
  const ledger = holding({ pull: { stacks: [] } });
  recordOpenings(ledger, opened());
  expect(holdersIn(ledger)).toEqual(["#1 app"]);
});

test.each([
  ["that this run compared", {}, ["app"], undefined],
  ["that this run did not compare", {}, [], true],
  ["that another run is awaited for", { planning: { ticket: "later" } }, ["app"], true],
  ["whose route is not known", { route: undefined }, ["app"], true],
])("whether a deleted stack %s may still have moved", (_, more, compared, unsure) => {
  const record = { presence: "deleted", unsure: true, route: "s3", planning: { ticket: "t" }, ...more };
  const ledger = holding({ record });
  recordOpenings(ledger, opened({ compared }));
  expect(ledger.changes["#1"].stacks[0].unsure).toBe(unsure);
});

test.each([
  [undefined, undefined, true],
  [CLAIM, undefined, true],
  [undefined, CLAIM, true],
  [CLAIM, CLAIM, false],
])("a holder's two dirty keys become one, unless each has a claim (%#)", (first, second, expected) => {
  const locks = { db: lock("#1", { dirty: DIRTY, claim: second }, "db") };
  expect(mergeKeys(holding({ lock: { dirty: DIRTY, claim: first }, locks }), "db", "app", STAMP)).toBe(expected);
});

test("a stack's upstream follows a key that is merged", () => {
  const ledger = holding({ record: { upstream: ["db", "dns"] } });
  mergeKeys(ledger, "db", "s3", STAMP);
  expect(ledger.changes["#1"].stacks[0].upstream).toEqual(["s3", "dns"]);
});

describe("a route that leads to another key", () => {
  const [ROUTED, TWIN] = [stack({ route: "r" }), stack({ key: "app" }, "twin")];
  const USER = stack({ dependsOn: ["app"], upstream: ["dns", "app"] }, "user");
  const WAKE = ["#1 wake"];

  test.each([
    ["is locked", [], {}, ["#1 s3"], ["dns", "s3"], []],
    ["is not locked", [], null, [], ["dns", "s3"], []],
    ["is dirty", [], { dirty: DIRTY }, ["#1 app", "#1 s3"], ["dns", "s3"], WAKE],
    ["is dirty, and another stack's too", [TWIN], { dirty: DIRTY }, ["#1 app", "#1 s3"], ["dns", "app", "s3"], []],
  ])("where the old key %s", (_, more, held, holders, upstream, tasks) => {
    const ledger = holding({ pull: { stacks: [ROUTED, USER, ...more] }, lock: held });
    moveRoute(ledger, "r", "s3", STAMP);
    expect([holdersIn(ledger), ledger.changes["#1"].stacks[1].upstream, tasksIn(ledger)]).toEqual([
      holders,
      upstream,
      tasks,
    ]);
  });

  test("changes nothing where it led there before", () => {
    const facts = { pull: { stacks: [TWIN, ROUTED] }, lock: { stack: "twin" } };
    const ledger = holding(facts);
    moveRoute(ledger, "r", "app", STAMP);
    expect(ledger).toEqual(holding(facts));
  });
});

test.each([
  ["is not known", { unopened: true }, undefined, { lockKey: "guess", unopened: true }],
  ["is the guess", { unopened: true }, "guess", { lockKey: "guess" }],
  ["is another", {}, "s3", { lockKey: "s3" }],
])("a stack whose state's key %s", (_, more, key, expected) => {
  expect(underStateKey({ lockKey: "guess", ...more }, () => key)).toEqual(expected);
});

const REBUILT = { dirty: { ...DIRTY, good: undefined } };

test.each([
  ["came from a lock record", { lock: REBUILT }, 1],
  ["was applied since", { lock: { dirty: DIRTY } }, 0],
  ["was opened since", { lock: REBUILT, states: { app: { identity: "s3" } } }, 0],
  ["is another scope's", { lock: { ...REBUILT, holder: "#1~0000000b" }, scopes: [{ tag: "0000000b" }] }, 0],
])("whether a key that %s is known by its stack's name alone", (_, facts, count) => {
  expect(rebuiltKeys(holding(facts)).size).toBe(count);
});

const found = (name, more) => ({ name, guess: name, lockKey: name, route: `route:${name}`, unopened: true, ...more });
const [APP, OLD_APP] = [found("app"), found("app", { plainKey: "plain" })];
const routed = (key, name) => ({ states: { [key]: { routes: [`route:${name}`] } } });
const heldFor = (name, stacks = []) => ({
  locks: { plain: lock("#1", {}, name) },
  changes: { "#1": pull({ stacks }) },
});
const OWNER = found("root", { guess: "plain", lockKey: "plain" });

// prettier-ignore
test.each([
  ["that nobody has opened", [APP], {}, "app"],
  ["whose name is on a rebuilt lock", [APP], { locks: { lost: lock("#1", REBUILT) } }, "lost"],
  ["whose name is on a rebuilt lock, and that was opened since", [APP], { locks: { lost: lock("#1", REBUILT) }, ...routed("s3", "app") }, "s3"],
  ["whose earlier key is free", [OLD_APP], {}, "app"],
  ["whose earlier key is locked", [OLD_APP], heldFor("db"), "plain"],
  ["whose earlier key has an unsaved state", [OLD_APP], { states: { plain: { unsaved: {} } } }, "plain"],
  ["whose earlier key is locked for the stack that owns it", [OLD_APP, OWNER], heldFor("root", [stack()]), "app"],
  ["whose earlier key is locked for both", [OLD_APP, OWNER], heldFor("root", [stack({ key: "plain" })]), "plain"],
  ["whose name a moved stack's state has kept", [APP, found("moved")], routed("app", "moved"), "route:app"],
  ["that shares its state with a moved stack", [APP, found("moved")], { states: { app: { routes: ["route:app", "route:moved"] } } }, "app"],
  ["whose guess an opened stack shares", [APP, found("twin", { guess: "app" })], routed("app", "twin"), "app"],
])("the key of a stack %s", (_, stacks, parts, key) => {
  expect(underStateKeys({ stacks, excluded: [] }, ledgerOf(parts)).stacks[0].lockKey).toBe(key);
});

test.each([
  [["route:app"], "unknown"],
  [[], "alone"],
])("beside the living routes %j, a route that nobody has opened is %s", (living, expected) => {
  expect(standingOf(ledgerOf(), living)("route:old")).toBe(expected);
});

test.each([
  [true, true],
  [undefined, false],
])("whether a scope that hides its states is asked, where `hadObjects` is %s", (hadObjects, expected) => {
  const changes = { "#1~0000000b": pull({ stacks: [stack({ mayHide: ["own"], ...planned({ hadObjects }) })] }) };
  expect(isAskedForRoutes(ledgerOf({ seat: { tag: "own", elsewhere: { changes } } }))).toBe(expected);
});
