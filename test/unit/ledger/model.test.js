// For a longer search, set MODEL_RUNS and MODEL_SEED.
import { readFileSync } from "node:fs";
import { parseLedger } from "../../../src/core/domain/ledger/format-v1.js";
import { check } from "./model/check.js";
import { FairTurn } from "./model/fair-turn.js";
import { NoDeadEnd } from "./model/no-dead-end.js";
import { NoFalseGreen } from "./model/no-false-green.js";
import { OneWriter } from "./model/one-writer.js";
import * as product from "./model/product.js";

const runs = Number(process.env.MODEL_RUNS ?? 50);

/** A new kind of event must join this model, or be listed here with the tests that it has instead. */
const ELSEWHERE = {
  "trains.test.js": ["turn-taken", "turn-ended", "delivered", "discarded", "queued", "dequeued", "seated"],
  "../drift": ["drift-checked", "drift-approved", "drift-begun", "drift-ended"],
  "the scenarios": ["checked", "approved", "ordered", "wave-ended", "examined"],
};

test("random histories of pull requests keep One writer, Fair turn and No false green, and reach no dead end", () => {
  const accepted = new Set();
  const afterEach = ({ log, ledger }) => {
    for (const { event, decision } of log) if (decision === "accepted") accepted.add(event.kind);
    expect(parseLedger(JSON.stringify(ledger))).toEqual(ledger);
  };
  const objection = check(product, [OneWriter, FairTurn, NoFalseGreen, NoDeadEnd], { runs, afterEach });
  if (objection) throw objection;

  const source = readFileSync(new URL("../../../src/core/domain/ledger/decide.ts", import.meta.url), "utf8");
  const kinds = [...source.matchAll(/case "([\w-]+)":/g)].map(([, kind]) => kind);
  expect([...accepted, ...Object.values(ELSEWHERE).flat()].sort()).toEqual(kinds.sort());
});
