// Freezes and windows.
import { claim } from "../../../../src/core/domain/ledger/claims.js";
import { beginDrift } from "../../../../src/core/domain/ledger/drift-apply.js";
import { endDueFreezes, freeze, unfreeze, widenFreeze } from "../../../../src/core/domain/ledger/freezes.js";
import { freezesIn, isPause, passesWindows, pauseOn, wakeUnpaused } from "../../../../src/core/domain/ledger/pauses.js";
import { viewOf } from "../../../../src/core/domain/ledger/view.js";
import { unpausedLine } from "../../../../src/core/domain/rules/train.js";
import { HOUR } from "../events.js";
import { change, event, holding, ledgerOf, NOW, planned, pull, stack, STAMP, tasksIn } from "./parts.js";

/** `NOW` is midnight. */
const allowing = (cron) => [[{ effect: "allow", cron, duration: HOUR, timezone: "UTC" }]];
const [OPEN, CLOSED, NEVER] = [
  allowing("0 0 * * *"),
  allowing("0 9 * * *"),
  [...allowing("0 9 * * *"), ...allowing("0 12 * * *")],
];
const frozen = (names, more) => ({
  by: "maya",
  reason: "why",
  at: NOW,
  stacks: names && Object.fromEntries(names.map((name) => [name, name])),
  selector: names && { words: names },
  ...more,
});
const frozenIn = (ledger) =>
  freezesIn(ledger).map(({ stacks, until }) => `${stacks ? Object.keys(stacks) : "all"}${until ? " for now" : ""}`);

test.each([
  ["nothing", {}, undefined, undefined],
  ["a freeze of all", { freeze: frozen() }, undefined, { kind: "frozen", freeze: frozen() }],
  ["a freeze that has ended", { freeze: frozen(undefined, { until: NOW }) }, undefined, undefined],
  [
    "its own freeze",
    { freezes: [frozen(["app", "db"])] },
    CLOSED,
    { kind: "frozen", freeze: { ...frozen(["app", "db"]), stacks: { app: "app" } } },
  ],
  ["another's freeze", { freezes: [frozen(["db"])] }, undefined, undefined],
  ["an open window", {}, OPEN, undefined],
  ["a closed window", {}, CLOSED, { kind: "outside-window", stacks: ["app"], opens: NOW + 9 * HOUR }],
  ["windows that never meet", {}, NEVER, { kind: "outside-window", stacks: ["app"] }],
])("a stack under %s", (_, parts, windows, expected) => {
  expect(pauseOn(ledgerOf(parts), stack({ windows }), NOW)).toEqual(expected);
});

test("only freezes and windows are pauses", () => {
  expect(["frozen", "outside-window", "moved"].map((kind) => isPause({ kind }))).toEqual([true, true, false]);
});

test.each([
  ["break-glass", undefined, true],
  ["safe-rollback", true, true],
  ["safe-rollback", undefined, false],
  ["rollback", true, false],
])("the exception %s, unasked: %s, passes a window: %s", (kind, unasked, expected) => {
  expect(passesWindows({ unasked }, { kind })).toBe(expected);
});

test.each([
  [{}, undefined, "outside-window"],
  [{}, { kind: "break-glass", reason: "why" }, undefined],
  [{ freezes: [frozen(["app"])] }, { kind: "break-glass", reason: "why" }, "frozen"],
])("a claim outside its window, with %j and %j, is refused as %s", (parts, exception, expected) => {
  const plans = [{ stack: "app", bundle: "sealed", approvers: [], touched: [] }];
  expect(claim(holding({ record: { windows: CLOSED }, ...parts }), event({ plans, exception }))?.kind).toBe(expected);
});

test("a drift issue takes no lock outside its window", () => {
  const ledger = ledgerOf({ drift: { "#1": { found: { fingerprint: "f" } } } });
  expect(beginDrift(ledger, event({ fingerprint: "f", stack: stack({ windows: CLOSED }) })).kind).toBe(
    "outside-window",
  );
});

test.each([
  ["is added to another", frozen(["db"]), ["db", "app for now"]],
  ["is added to another that is later", frozen(["db"], { at: NOW + 1 }), ["db", "app for now"]],
  ["replaces the same one", frozen(["app"]), ["app for now"]],
  ["leaves a later one", frozen(["app"], { at: NOW + 1 }), ["app"]],
  [
    "is added to the same command's in another scope",
    frozen(["db"], { selector: { words: ["app"] } }),
    ["db", "app for now"],
  ],
  ["is added to another command's", frozen(["app"], { selector: { words: ["a*"] } }), ["app", "app for now"]],
])("a freeze of some stacks %s", (_, earlier, expected) => {
  const ledger = ledgerOf({ freezes: [earlier] });
  expect(freeze(ledger, event(frozen(["app"], { until: NOW + 1 })))).toBeUndefined();
  expect(frozenIn(ledger)).toEqual(expected);
});

test("too many stacks cannot be frozen by name", () => {
  const names = Array.from({ length: 201 }, (_, index) => `s${index}`);
  expect(freeze(ledgerOf(), event(frozen(names)))).toEqual({ kind: "too-many-frozen", most: 200 });
});

test("a freeze is widened only by its own selector", () => {
  const ledger = ledgerOf({ freezes: [frozen(["app"]), frozen(["db"])] });
  widenFreeze(ledger, { selector: { words: ["db"] }, stacks: { new: "new" } });
  expect(frozenIn(ledger)).toEqual(["app", "db,new"]);
});

test.each([
  [undefined, { freeze: frozen(), freezes: [frozen(["app"])] }, []],
  [["app"], { freezes: [frozen(["app", "db"]), frozen(["net"])] }, ["db", "net"]],
  [["app"], { freezes: [frozen(["db"])] }, "not-frozen"],
  [["app"], { freezes: [frozen(["app"], { until: NOW })] }, "not-frozen"],
  [["app"], { freeze: frozen() }, "frozen"],
])("unfreezing %j under %j leaves %j", (names, parts, expected) => {
  const ledger = ledgerOf(parts);
  expect(unfreeze(ledger, event({ stacks: frozen(names).stacks }))?.kind ?? frozenIn(ledger)).toEqual(expected);
  expect(ledger.freezes).not.toEqual([]);
});

test.each([
  [{ freeze: frozen(undefined, { until: NOW }), freezes: [frozen(["app"])] }, ["app"], ["branch:main wake"]],
  [{ freeze: frozen(), freezes: [frozen(["app"], { until: NOW })] }, ["all"], ["branch:main wake"]],
  [{ freeze: frozen() }, ["all"], []],
])("the sweep ends what is due of %j", (parts, left, tasks) => {
  const ledger = ledgerOf({ ...parts, branches: { main: {} }, changes: { "branch:main": change("branch") } });
  endDueFreezes(ledger, STAMP);
  expect([frozenIn(ledger), tasksIn(ledger)]).toEqual([left, tasks]);
});

const WAITS = [{ kind: "outside-window", stacks: ["app"] }];

test.each([
  ["a merge whose window has opened", "branch", {}, true],
  ["a run whose window has opened", "run", {}, true],
  ["a run whose freeze is gone", "run", { outstanding: [{ kind: "frozen", freeze: frozen() }] }, true],
  ["a run whose own freeze is gone", "run", { outstanding: [{ kind: "frozen", freeze: frozen(["app"]) }] }, true],
  [
    "a run that waited for another stack's freeze",
    "run",
    { outstanding: [{ kind: "frozen", freeze: frozen(["db"]) }] },
    false,
  ],
  ["a merge whose window is closed", "branch", { stacks: [stack({ windows: CLOSED }), stack({}, "db")] }, false],
  ["a merge that waits for an approval", "branch", { outstanding: [{ kind: "unreviewed", stacks: ["app"] }] }, false],
  ["a closed run", "run", { state: "closed" }, false],
  ["a train", "train", {}, false],
])("whether the sweep wakes %s", (_, kind, more, expected) => {
  const ledger = ledgerOf({ changes: { it: change(kind, { outstanding: WAITS, ...more }) } });
  wakeUnpaused(ledger, STAMP);
  expect(tasksIn(ledger)).toEqual(expected ? ["it wake"] : []);
});

const inReview = { pull: { mode: "after-merge" }, record: planned({ freshAtHead: "head" }) };

test.each([
  ["a ready stack's freeze", { freeze: frozen() }, "frozen"],
  ["no freeze of a stack that is only in review", { ...inReview, freeze: frozen() }, undefined],
  ["the window of such a stack", { ...inReview, record: { ...inReview.record, windows: CLOSED } }, "outside-window"],
  ["no window of an unplanned stack", { record: { plan: undefined, windows: CLOSED } }, undefined],
  [
    "no freeze of a settled stack in line",
    { pull: { trainEntry: { state: "waiting" } }, record: planned({ outcome: "empty" }), freeze: frozen() },
    undefined,
  ],
  [
    "the freeze of a stack in line",
    { ...inReview, pull: { mode: "train", trainEntry: { state: "waiting" } }, freeze: frozen() },
    "frozen",
  ],
])("a comment shows %s", (_, parts, expected) => {
  expect(viewOf(holding(parts), "#1", NOW).pause?.kind).toBe(expected);
});

test("a paused member keeps those behind it on its stacks waiting, and no others", () => {
  const member = (place, ...names) =>
    pull({ trainEntry: { state: "waiting", place }, stacks: names.map((name) => stack({}, name)) });
  const changes = {
    "#1": member(1, "app", "db"),
    "#2": member(2, "db"),
    "#3": member(3, "net"),
    "#4": member(4, "net"),
  };
  const line = unpausedLine(ledgerOf({ changes, freezes: [frozen(["app"])] }), "main", NOW);
  expect(line.map(([holder]) => holder)).toEqual(["#3", "#4"]);
});

test("a comment shows the pause of any stack that is due", () => {
  const ledger = holding({ pull: { stacks: [stack(), stack({ windows: CLOSED }, "db")] } });
  expect(viewOf(ledger, "#1", NOW).pause.stacks).toEqual(["db"]);
});
