// What may be parked, what the schedules ask for, and which windows hold.
import { parseConfig } from "../../../src/core/domain/config/parse.js";
import {
  dueBySchedule,
  givenUpBy,
  isWithinSchedule,
  mayBringNewCode,
  newSchedules,
  restorableAmong,
  whyUnparkable,
} from "../../../src/core/domain/rules/parking.js";
import { goesOnUnreviewed, runsDue } from "../../../src/core/domain/rules/schedules.js";
import { windowsFor } from "../../../src/core/domain/rules/windows.js";
import { change, DIRTY, ledgerOf, lock, stack as record } from "../ledger/guards/parts.js";

const configOf = (settings) => parseConfig(".github/planlock.yml", Buffer.from(JSON.stringify(settings)));
const NIGHTS = { tag_query: "dev", down: "0 20 * * *", up: "0 6 * * *" };
const rules = configOf({ schedules: [NIGHTS] });
const [NOON, DOWN, NIGHT] = [12, 20, 23].map((hour) => Date.UTC(2030, 0, 1, hour));
const stack = (name, more) => ({
  name,
  lockKey: name,
  dir: name,
  tags: ["dev"],
  ruledAs: [],
  dependsOn: [],
  inputs: "new",
  ...more,
});
const parked = (more) => ({ applies: 0, parked: { commit: "friday", scheduled: true, ...more } });

test.each([
  ["at night", NIGHT, {}, "park"],
  ["by day", NOON, {}, undefined],
  ["at night, brought back early", NIGHT, { parkedAt: DOWN }, undefined],
  ["at night, parked", NIGHT, parked(), undefined],
  ["by day, parked", NOON, parked(), "restore"],
  ["by day, parked by a person", NOON, parked({ scheduled: undefined }), undefined],
])("a stack %s", (_, now, app, expected) => {
  expect(dueBySchedule(rules, ledgerOf({ states: { app } }), stack("app"), now)).toBe(expected);
});

const reader = (holder, upstream) => ({ [holder]: change("pull-request", { stacks: [record({ upstream }, "web")] }) });

test.each([
  ["nothing", {}, [], undefined],
  ["a lock", { locks: { app: lock("#1") } }, [], "locked #1"],
  ["a waiter", { queue: [{ holder: "#1", wants: { app: "app" } }] }, [], "locked #1"],
  ["a dirty lock", { locks: { app: lock("#1", { dirty: DIRTY }) } }, [], "dirty #1"],
  ["its own lock", { locks: { app: lock("own") } }, [], undefined],
  [
    "an unmerged reader",
    { locks: { web: lock("#1", { dirty: DIRTY }) }, changes: reader("#1", ["app"]) },
    [],
    "dirty #1",
  ],
  ["an unapplied reader", { locks: { web: lock("#1") }, changes: reader("#1", ["app"]) }, [], undefined],
  [
    "its own dirty reader",
    { locks: { web: lock("own", { dirty: DIRTY }) }, changes: reader("own", ["app"]) },
    [],
    undefined,
  ],
  ["another dirty stack", { locks: { web: lock("#1", { dirty: DIRTY }) }, changes: reader("#1", []) }, [], undefined],
  [
    "an unapplied reader beside a dirty stack",
    { locks: { db: lock("#1", { dirty: DIRTY }) }, changes: reader("#1", ["app"]) },
    [],
    undefined,
  ],
  ["a reader", {}, [stack("web", { dependsOn: ["app"] })], "read web"],
  ["a parked reader", { states: { web: parked() } }, [stack("web", { dependsOn: ["app"] })], undefined],
  ["a stack on the same state", {}, [stack("web", { lockKey: "app" })], "read web"],
])("parking a stack that has %s", (_, parts, others, expected) => {
  const app = stack("app");
  const refusal = whyUnparkable(
    { ledger: ledgerOf(parts), stacks: [app, ...others], readersElsewhere: new Map(), holder: "own" },
    [app],
    app,
  );
  expect(refusal && `${refusal.why} ${refusal.by}`).toBe(expected);
});

const CHAIN = [stack("net", { githubEnvironment: "network" }), stack("app", { dependsOn: ["net"] })];
const drifted = { drift: { "drift:main:app": { found: {} } } };

test.each([
  ["a chain", NIGHT, {}, false, ["park net,app"]],
  ["a chain across environments", NIGHT, {}, true, ["park app, then sweep"]],
  ["a chain whose reader is locked", NIGHT, { locks: { app: lock("#1") } }, false, ["locked", "read"]],
  [
    "a chain that a run has",
    NIGHT,
    { changes: { run: change("run", { spec: { scheduled: true }, stacks: [record(), record({}, "net")] }) } },
    false,
    [],
  ],
  ["a frozen chain", NIGHT, { freeze: {} }, false, ["frozen"]],
  ["code in doubt", NIGHT, drifted, false, ["unapplied", "read"]],
  [
    "drift in applied code",
    NIGHT,
    { ...drifted, stats: { app: { matched: { inputs: "new" } } } },
    false,
    ["park net,app"],
  ],
  [
    "a parked chain",
    NOON,
    { ...drifted, states: { net: parked(), app: parked() } },
    false,
    ["restore net,app at friday"],
  ],
  [
    "one parked at two commits",
    NOON,
    { states: { net: parked({ commit: "later" }), app: parked() } },
    false,
    ["restore net at later, then sweep"],
  ],
  [
    "one whose upstream stays parked",
    NOON,
    { states: { net: parked({ scheduled: undefined }), app: parked() } },
    false,
    ["parked"],
  ],
  ["one whose upstream is up", NOON, { states: { app: parked() } }, false, ["restore app at friday"]],
  [
    "one whose reader is locked",
    NOON,
    { states: { net: parked(), app: parked() }, locks: { app: lock("#1") } },
    false,
    ["restore net at friday, then sweep"],
  ],
  [
    "one that was parked under another name",
    NOON,
    { states: { app: parked({ stack: "old" }) } },
    false,
    ["restore old at friday"],
  ],
])("the sweep, for %s", (_, now, parts, isSplit, expected) => {
  const { specs, refusals } = runsDue(
    rules,
    { ledger: ledgerOf(parts), stacks: CHAIN, readersElsewhere: new Map(), parkedElsewhere: new Map() },
    "main",
    { now, isSplit },
  );
  const told = specs.map(
    ({ stacks, destroy, commit, isAwaited }) =>
      `${destroy ? `park ${stacks}` : `restore ${stacks} at ${commit}`}${isAwaited ? ", then sweep" : ""}`,
  );
  expect([...told, ...refusals.map(({ kind, why }) => why ?? kind)]).toEqual(expected);
});

test.each([
  ["present", { create: 2, outputs: 1, update: 0 }, true],
  ["present", { create: 2, update: 1 }, false],
  ["present", undefined, false],
  ["deleted", { delete: 2 }, true],
])("a schedule may apply a %s stack's plan of %j unreviewed: %s", (presence, counts, expected) => {
  expect(isWithinSchedule({ presence, plan: { counts } })).toBe(expected);
});

const REPLACE = { options: { replace: ["a.b"] } };

test.each([
  ["changed", {}, undefined, true],
  ["changed", { destroy: true }, undefined, false],
  ["applied", {}, { replace: 0, create: 1 }, false],
  ["unrecorded", {}, undefined, false],
  ["unrecorded", REPLACE, { replace: 1, outputs: 1, update: 0 }, false],
  ["unrecorded", REPLACE, { replace: 2 }, true],
  ["unrecorded", REPLACE, { replace: 1, update: 1 }, true],
])("%s code, in a run of %j that plans %j, may be new: %s", (code, spec, counts, expected) => {
  expect(mayBringNewCode(code, spec, counts)).toBe(expected);
});

test.each([
  ["no schedule", configOf({}), ["app"]],
  ["the same schedule", rules, []],
  ["other times", configOf({ schedules: [{ ...NIGHTS, down: "0 22 * * *" }] }), ["app"]],
])("the stacks that a change brings under a schedule, after %s", (_, config, expected) => {
  const stacks = [stack("app"), stack("prod", { tags: [] })];
  expect([...newSchedules({ config, stacks }, { config: rules, stacks }).keys()]).toEqual(expected);
});

const withWindow = configOf({ windows: [{ tag_query: "dev", deny: "0 9 * * *", duration: "1h" }] });
const DENIED = [[{ effect: "deny", cron: "0 9 * * *", duration: 3_600_000, timezone: "UTC" }]];

test.each([
  ["its tag", withWindow, {}, DENIED],
  ["no tag", withWindow, { tags: [] }, undefined],
  ["the tag on the default branch", withWindow, { tags: [], ruledAs: [stack("app")] }, DENIED],
  [
    "the tag under earlier rules",
    rules,
    { earlierRules: [{ kind: "lost" }, { kind: "known", rules: withWindow, stack: stack("app") }] },
    DENIED,
  ],
  ["a sandbox", withWindow, { sandbox: "up" }, undefined],
])("the windows of a stack with %s", (_, config, more, expected) => {
  expect(windowsFor(config, stack("app", more))).toEqual(expected);
});

test.each([
  [{ windows: [{ allow: "0 9 * *", duration: "8h" }] }, "five fields"],
  [{ windows: [{ allow: "0 9 30 2 *", duration: "8h" }] }, "a date that exists"],
  [{ notifications: [{ type: "slack", url_env: "https://hooks.invalid/T0" }] }, "must be the name of a variable"],
  [{ windows: [{ allow: "0 9 * * *", deny: "0 9 * * *", duration: "8h" }] }, "either `allow` or `deny`"],
  [{ windows: [{ allow: "0 9 * * *", duration: "90s" }] }, "whole number of minutes"],
  [{ schedules: [{ ...NIGHTS, timezone: "Berlin" }] }, "IANA time zone"],
  [{ schedules: [{ ...NIGHTS, tag_query: " " }] }, "would destroy every stack"],
  [{ schedules: [{ ...NIGHTS, up: NIGHTS.down }] }, "different times"],
  [{ notifications: [{ type: "webhook", url_env: "URL" }] }, "must have `secret_env`"],
  [{ notifications: [{ type: "slack", url_env: "URL", events: ["failed"] }] }, "`apply-failed`"],
])("%j is refused", (settings, cause) => {
  expect(() => configOf(settings)).toThrow(cause);
});

test("a stack that has left its schedule is not new to one, and is restored", () => {
  const stacks = [stack("app")];
  expect(newSchedules({ config: rules, stacks }, { config: configOf({}), stacks }).size).toBe(0);
  expect(dueBySchedule(configOf({}), ledgerOf({ states: { app: parked() } }), stacks[0], NIGHT)).toBe("restore");
});

test("nothing is restored that reads a parked stack at any depth", () => {
  const stacks = [...CHAIN, stack("web", { dependsOn: ["app"] })];
  const ledger = ledgerOf({ states: { net: parked(), app: parked(), web: parked() } });
  expect(restorableAmong({ parkedElsewhere: new Map(), ledger, stacks }, stacks.slice(1))).toEqual([]);
});

test.each([
  ["that has not begun", {}, false, true],
  ["that has begun another stack, at a wake-up", { net: lock("#1", { dirty: DIRTY }) }, true, true],
  ["that has begun another stack, at a person's `plan`", { net: lock("#1", { dirty: DIRTY }) }, false, false],
  ["whose apply has failed", { app: lock("#1", { dirty: DIRTY }) }, true, false],
])("a schedule's run %s", (_, locks, isWakeUp, expected) => {
  const ledger = ledgerOf({ locks, changes: { "#1": change("run", { spec: {}, stacks: [record()] }) } });
  expect(goesOnUnreviewed(ledger, "#1", isWakeUp, NOON)).toBe(expected);
});

test.each([
  ["a schedule's run", { spec: { scheduled: true } }, 0],
  ["a schedule's run that has finished it", { spec: { scheduled: true }, done: ["app"] }, 1],
  ["a person's run", { spec: {} }, 1],
])("a stack that is due, and is in %s, gets a run or none", (_, run, count) => {
  const ledger = ledgerOf({ changes: { "run:main:1": change("run", { stacks: [record()], ...run }) } });
  const around = { ledger, stacks: [stack("app")], readersElsewhere: new Map(), parkedElsewhere: new Map() };
  expect(runsDue(rules, around, "main", { now: NIGHT }).specs).toHaveLength(count);
});

test.each([
  ["has not begun", {}, []],
  ["has begun with the reader", { app: lock("own", { dirty: DIRTY }) }, ["db", "net"]],
  ["has begun with the stack that is read", { db: lock("own", { dirty: DIRTY }) }, []],
])("where `web` stays up and reads `db`, a parking that %s gives up some stacks or none", (_, locks, givenUp) => {
  const asked = [stack("app", { dependsOn: ["db"] }), stack("db", { dependsOn: ["net"] }), stack("net")];
  const stacks = [...asked, stack("web", { dependsOn: ["db"] })];
  const around = { ledger: ledgerOf({ locks }), stacks, readersElsewhere: new Map(), holder: "own" };
  expect(givenUpBy(around, asked).map(({ name }) => name)).toEqual(givenUp);
});
