import { approvedOnlyBy, askerOf } from "../../../src/core/domain/rules/self-review.js";
import { ledgerOf, pull } from "../ledger/guards/parts.js";

const merged = (by, stage = "waiting") => pull({ state: "merged", merge: { by, stage } });
const queued = (by, state = "waiting") => pull({ trainEntry: { by, state } });

test.each([
  ["one person's merges", [merged("mira"), merged("mira", "taken"), merged("tomas", "done")], undefined, "mira"],
  ["two people's merges", [merged("mira"), merged("tomas")], undefined, undefined],
  ["a train", [queued("mira"), queued("tomas", "held")], undefined, "mira"],
  ["a later layer", [pull({ layeredApply: { by: "tomas" } }), pull({ layeredApply: { by: "mira" } })], 2, "mira"],
])("the person that a wake-up applies for, with %s", (_, pulls, number, asker) => {
  const changes = Object.fromEntries(pulls.map((each, index) => [`#${index + 1}`, each]));
  expect(askerOf(ledgerOf({ changes }), number)?.login).toBe(asker);
});

test("a wake-up applies for nobody where nothing is due, and otherwise names what is", () => {
  const changes = { "#1": pull(), "#2": { ...queued("tomas"), state: "closed" } };
  expect(askerOf(ledgerOf({ changes }))).toBeUndefined();
  expect(askerOf(ledgerOf({ changes: { ...changes, "#3": queued("mira") } }))).toEqual({ login: "mira", pulls: [3] });
});

test("somebody else's approval counts only for its own environment", () => {
  const approvals = [
    ["dev", "mira"],
    ["dev", "tomas"],
    ["prod", "Mira"],
  ].map(([environment, by]) => ({ environment, by }));
  expect(approvedOnlyBy("mira", approvals)).toEqual(["prod"]);
});
