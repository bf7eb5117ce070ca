// Shows that the model of trains bites: each rule is broken on purpose, and the oracle of its promise must object.
import { check } from "./model/check.js";
import { mutant } from "./model/mutant.js";
import * as model from "./model/trains/histories.js";
import { FairTurn, NoDeadEnd, NoFalseGreen, OneWriter, ReviewedIsApplied } from "./model/trains/oracles.js";

// prettier-ignore
const MUTANTS = [
  [NoFalseGreen, "a train entry is applied whatever became of its train", "trains.ts", 'if (!stands) pull.trainEntry.state = "waiting";', "", /not live/],
  [NoFalseGreen, "any train entry may merge", "trains.ts", 'entryOf(ledger, member)?.state === "applied"', "!!entryOf(ledger, member)", /the base gets/],
  [OneWriter, "any run may make up a train", "observing.ts", ' || details.kind === "train";', ";", /two runs/],
  [OneWriter, "a train is clean before its merges", "needs.ts", "!baseInputs.includes(matches)", "false", /is free/],
  [ReviewedIsApplied, "a train claims for a member that has left", "claims.ts", "lacksMember(ledger, holder)", "false", /unasked/],
  [ReviewedIsApplied, "a push keeps the train entry", "observing.ts", "keepsItsPlace ? atSameHead.trainEntry : undefined", 'known?.state === "open" ? known.trainEntry : undefined', /unasked/],
  [ReviewedIsApplied, "a member may leave during the apply", "trains.ts", "train && isDirty(ledger, train)", "false", /left a train/],
  [ReviewedIsApplied, "any plan rejoins", "trains.ts", "pull.trainEntry.plans !== plansOf(pull)", "false", /another plan/],
  [FairTurn, "asking again loses the place", "trains.ts", "pull.trainEntry?.place ?? ledger.sequence", "ledger.sequence", /the places/],
  [NoDeadEnd, "nothing wakes those held back", "branches.ts", 'enqueue(ledger, held, { kind: "wake" }, event)', "", /is held/],
  [NoDeadEnd, "a rollback does not call the next train", "trains.ts", "isDirty(before, holder) &&", "false &&", /is waiting/],
  [NoDeadEnd, "a call outlives the lease that cancelled it", "branches.ts", "{ at: known.at, first: known.first }", "{ at: known.at, called: known.called }", /is waiting/],
];

test.each(MUTANTS.map(([oracle, ...rest]) => [oracle.promise, ...rest, oracle]))(
  "%s fails if %s",
  async (promise, _, file, from, to, objection, oracle) => {
    const found = check(await mutant(`ledger/${file}`, from, to), [oracle], { runs: 1000, shrink: false, model });
    expect(found?.message).toMatch(new RegExp(`^${promise}: `));
    expect(found.message.split("\n")[0]).toMatch(objection);
  },
);
