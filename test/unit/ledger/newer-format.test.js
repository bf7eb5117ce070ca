import { parseLedger, serialiseLedger } from "../../../src/core/domain/ledger/format.js";
import { sentence } from "../../../src/core/domain/text/prose.js";
import { stored } from "../compatibility/formats.js";

const current = () => JSON.parse(serialiseLedger(parseLedger(stored("1/ledger-pull.json").toString())));

/** What a user is told about the sample ledger after an edit. */
function refusalAfter(edit) {
  const ledger = current();
  edit(ledger);
  try {
    parseLedger(JSON.stringify(ledger));
  } catch (error) {
    return sentence(error.problem);
  }
}

const objectsIn = (value, path = []) =>
  typeof value === "object"
    ? [
        ...(Array.isArray(value) ? [] : [path]),
        ...Object.entries(value).flatMap(([key, part]) => objectsIn(part, [...path, key])),
      ]
    : [];

const NEWER = /^The ledger was written by a newer planlock: [^]*\. Use the newer version of planlock[^.]*\.$/;
const due = (task) => ({ id: "a", holder: "#1", run: 1, at: 0, task });

test.each([
  ["format 3", (ledger) => (ledger.format = 3)],
  ["`outbox.0.task.kind`", (ledger) => ledger.outbox.unshift(due({ kind: "sing" }))],
  ["`outbox.0.task.tune`", (ledger) => ledger.outbox.unshift(due({ kind: "wake", tune: [] }))],
  ["`changes.#1.kind`", (ledger) => (ledger.changes["#1"].kind = "convoy")],
  [
    "`changes.#1.problem.problem.remedy.parts.0.kind`",
    (ledger) =>
      (ledger.changes["#1"].problem = {
        kind: "problem",
        problem: { cause: "", remedy: { kind: "either", parts: [{ kind: "hum" }] } },
      }),
  ],
  ["`changes.#1.state`", (ledger) => (ledger.changes["#1"].state = "parked")],
])("a ledger whose %s is unknown is refused as a newer version's", (named, edit) => {
  expect(refusalAfter(edit)).toMatch(NEWER);
  expect(refusalAfter(edit)).toContain(named);
});

test("an unknown field is refused as a newer version's at any depth", () => {
  // The keys of a map are not fields.
  const MAPS = ["locks", "lockRecords", "states", "stats", "drift", "branches", "changes", "counters"];
  const paths = objectsIn(current()).filter((path) => !MAPS.includes(path.at(-1)));
  expect(paths.length).toBeGreaterThan(10);
  for (const path of paths) {
    const refusal = refusalAfter((ledger) => (path.reduce((part, key) => part[key], ledger).novel = true));
    expect(refusal).toMatch(NEWER);
    expect(refusal).toContain([...path, "novel"].join("."));
  }
});

test.each([
  ["lacks its locks", (ledger) => delete ledger.locks],
  ["has a number for a commit", (ledger) => (ledger.changes["#1"].head = 7)],
  ["has a change of no kind", (ledger) => delete ledger.changes["#1"].kind],
])("a ledger that %s is damaged", (_, edit) => {
  expect(refusalAfter(edit)).toContain("is damaged");
});

test("a value that the format does not declare is never written", () => {
  const ledger = parseLedger(JSON.stringify(current()));
  ledger.changes["#1"].scratch = "for this run only";
  expect(JSON.parse(serialiseLedger(ledger))).toEqual(current());
});
