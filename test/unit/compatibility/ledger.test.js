import { parseLedger, serialiseLedger } from "../../../src/core/domain/ledger/format-v1.js";
import { stored, storedAs } from "./formats.js";
import { fieldsIn, kindOf } from "./ledger-fields.js";

/** What `LedgerRef` does between reading `state.json` and pushing the next. */
const rewritten = (text) => serialiseLedger(parseLedger(text));

const paths = storedAs(/\/ledger-/);
const ledgers = paths.map((path) => JSON.parse(stored(path)));
const distinct = (values) => [...new Set(values)].sort();

test.each(paths)("%s is written back as it was read", (path) => {
  const text = stored(path).toString();
  expect(JSON.parse(rewritten(text))).toEqual(JSON.parse(text));
});

test("the samples hold every field and fixed value of fields.txt, and no other", () => {
  expect(distinct(ledgers.flatMap(fieldsIn))).toEqual(stored("fields.txt").toString().trim().split("\n"));
});

test("the samples hold every kind of holder", () => {
  const holders = ledgers.flatMap(({ pulls }) => Object.keys(pulls));
  expect(distinct(holders.map(kindOf))).toEqual(["branch", "drift", "pull", "rollback", "sandbox", "train"]);
});

test("the samples hold every kind of outbox task", () => {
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
