// The model in `train` mode. For a longer search, set MODEL_RUNS and MODEL_SEED.
import { check } from "./model/check.js";
import * as product from "./model/product.js";
import { RoundTrip } from "./model/round-trip.js";
import * as model from "./model/trains/histories.js";
import { FairTurn, NoDeadEnd, NoFalseGreen, OneWriter, ReviewedIsApplied } from "./model/trains/oracles.js";

const runs = Number(process.env.MODEL_RUNS ?? 30);

test("random histories of trains keep every promise, and at rest the base is what is live", () => {
  const seen = new Set();
  const afterEach = ({ log, merged }) => {
    for (const { event, decision } of log)
      if (decision === "accepted") seen.add(event.kind).add(event.state).add(event.holder);
    if (merged.length > 1) seen.add("merges");
  };
  const oracles = [OneWriter, FairTurn, ReviewedIsApplied, NoFalseGreen, RoundTrip, NoDeadEnd];
  const objection = check(product, oracles, { runs, afterEach, model });
  if (objection) throw objection;
  expect([...seen]).toEqual(
    expect.arrayContaining([
      "train-left",
      "held",
      "removed",
      "applied",
      "merges",
      "interrupted",
      "rollback:train:main",
    ]),
  );
});
