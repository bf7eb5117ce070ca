// For a longer search, set MODEL_RUNS and MODEL_SEED.
import { readFileSync } from "node:fs";
import { parseLedger } from "../../../src/core/domain/ledger/state.js";
import { check } from "./model/check.js";
import { FairTurn } from "./model/fair-turn.js";
import { NoDeadEnd } from "./model/no-dead-end.js";
import { NoFalseGreen } from "./model/no-false-green.js";
import { OneWriter } from "./model/one-writer.js";
import * as product from "./model/product.js";

const runs = Number(process.env.MODEL_RUNS ?? 50);

test("random histories of every kind of event keep One writer, Fair turn and No false green, and reach no dead end", () => {
  const accepted = new Set();
  const afterEach = ({ log, ledger }) => {
    for (const { event, decision } of log) if (decision === "accepted") accepted.add(event.kind);
    expect(parseLedger(JSON.stringify(ledger))).toEqual(ledger);
  };
  const objection = check(product, [OneWriter, FairTurn, NoFalseGreen, NoDeadEnd], { runs, afterEach });
  if (objection) throw objection;

  const source = readFileSync(new URL("../../../src/core/domain/ledger/decide.ts", import.meta.url), "utf8");
  const kinds = [...source.matchAll(/case "([\w-]+)":/g)].map(([, kind]) => kind);
  expect([...accepted].sort()).toEqual(kinds.sort());
});
