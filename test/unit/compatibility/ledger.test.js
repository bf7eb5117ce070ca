// Adding an optional field or a kind to the ledger needs no change here. Renaming or removing one does.
import { parseLedger, serialiseLedger } from "../../../src/core/domain/ledger/format.js";
import { stored, storedAs } from "./formats.js";
import { fieldsIn, kindOf } from "./ledger-fields.js";

/** What `LedgerRef` does between reading `state.json` and pushing the next. */
const rewritten = (text) => serialiseLedger(parseLedger(text));

const paths = storedAs(/\/ledger-/);
const ledgers = storedAs(/^1\/ledger-/).map((path) => JSON.parse(stored(path)));
const distinct = (values) => [...new Set(values)].sort();

/** Each value that is no list or map, as `path=value`. */
const factsIn = (value, path = "") =>
  typeof value === "object"
    ? Object.entries(value).flatMap(([key, part]) => factsIn(part, `${path}/${key}`))
    : [`${path}=${value}`];

const RENAMED = {
  ...{ pulls: "changes", errands: "outbox", records: "lockRecords", figures: "stats", unproven: "lastApplyIncomplete" },
  ...{ worker: "lease", vouches: "freshAtHead", seat: "trainEntry", delivery: "merge", left: "leftovers" },
  ...{ order: "layeredApply", wave: "layer", visited: "environmentsDone", surveyed: "lastDiscovered" },
  ...{ riders: "members", sandbox: "spec" },
};

/** Where format 2 has the other facts of format 1. An empty replacement marks a filler that says nothing. */
const MOVED = [
  ["/format=1", "/format=2"],
  ["/stage=queued", "/stage=waiting"],
  ["/stage=reached", "/stage=taken"],
  ["/kind=tell-rider", "/kind=tell-member"],
  [/^(\/changes\/sandbox:#\d+)\/(?:author|diff\/by)=(?=.)/, "$1/authors/0="],
  [/^\/changes\/\w+:[^/]+\/(author=|draft=false|diff\/\w+=)$/, ""],
  [/^.*\/remedy=$/, ""],
  [/\/problem\/(?=cause|remedy)/, "/problem/problem/"],
  [/\/outstanding\/(\d+)\/(?=cause|remedy)/, "/outstanding/$1/problem/"],
  [/\/flags\/(\d+)=-(target|replace)=/, "/options/$2/$1="],
  [/\/flags\/\d+=-refresh-only/, "/options/refreshOnly=true"],
  ["/exception=break-glass: ", "/exception/reason="],
  ["/exception=safe rollback", "/exception/kind=safe-rollback"],
  ["/exception=", "/exception/kind="],
  ["/task/heading=Held back", "/task/state=held"],
  ["/task/heading=Out of the train", "/task/state=removed"],
  [/^.*\/task\/problems\/\d+\/cause=(It is planned again after this train|When that is dealt with).*/, ""],
  [/\/task\/problems\/(\d+)\//, "/task/reasons/$1/problem/"],
];

const inFormat2 = (fact) =>
  MOVED.reduce(
    (moved, [from, to]) => moved.replace(from, to),
    fact.replace(/(?<=\/)\w+(?=[/=])/g, (name) => RENAMED[name] ?? name),
  );

test.each(paths)("%s loses no fact on its way to format 2, and is then written back as it is read", (path) => {
  const text = stored(path).toString();
  const migrated = rewritten(text);
  const kept = new Set(factsIn(JSON.parse(migrated)));
  const expected = factsIn(JSON.parse(text)).map(inFormat2);
  expect(expected.filter((fact) => fact && !kept.has(fact))).toEqual([]);
  expect(rewritten(migrated)).toBe(migrated);
});

test("the samples of format 1 hold every field and fixed value of fields.txt, and no other", () => {
  expect(distinct(ledgers.flatMap(fieldsIn))).toEqual(stored("fields.txt").toString().trim().split("\n"));
});

test("the samples of format 1 hold every kind of holder", () => {
  const holders = ledgers.flatMap(({ pulls }) => Object.keys(pulls));
  expect(distinct(holders.map(kindOf))).toEqual(["branch", "drift", "pull", "rollback", "sandbox", "train"]);
});

test("the samples of format 1 hold every kind of outbox task", () => {
  expect(distinct(ledgers.flatMap(({ errands }) => errands.map(({ task }) => task.kind)))).toEqual([
    "record-deployment",
    "report-dirty",
    "report-forced",
    "report-outstanding",
    "resolve-dirty",
    "tell-interrupted",
    "tell-requeued",
    "tell-rider",
    "wake",
    "warn-idle",
  ]);
});
