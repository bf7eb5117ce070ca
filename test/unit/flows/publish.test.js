// Whichever write fails, the gate is green only once people can see why.
import { setImmediate as turn } from "node:timers/promises";
import { decide } from "../../../src/core/domain/ledger/decide.js";
import { emptyLedger } from "../../../src/core/domain/ledger/state.js";
import { viewOf } from "../../../src/core/domain/ledger/view.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { publish } from "../../../src/core/flows/sync/publish.js";
import * as make from "../ledger/events.js";

/** A pull request whose one stack has a plan with this outcome. */
function viewWith(outcome) {
  const after = (ledger, event, run) => decide(ledger, { ...event, ...make.stamp(run, make.START) }).ledger;
  const seen = after(emptyLedger(), make.observed("#1", [make.affected("app")], { replan: make.replan("t") }), 1);
  const plan = make.planResult(seen, "#1", seen.changes["#1"].stacks[0], { outcome });
  return viewOf(after(seen, make.planned("#1", "t", [plan]), 2), "#1", make.START);
}

/** The writes that publishing makes, in order, up to the one that fails. */
async function writesOf(view, failing) {
  const writes = [];
  const write = async (what) => {
    // Each write takes time, and the check run's takes longest.
    for (let turns = what === "check" ? 5 : 1; turns > 0; turns--) await turn();
    if (what === failing) throw new Error(`The ${what} failed.`);
    writes.push(what);
  };
  const ports = {
    artifacts: { fetchAhead() {}, retrieve: async () => ({ kind: "missing" }) },
    checks: { setGate: ({ state }) => write(`${state} gate`) },
    token: { readsIssues: true },
    comments: { planShown: async () => undefined, showPlan: () => write("comment") },
    ...{ defaultBranch: "main", links: { log: "log", run: String }, notes: new Map(), now: () => make.START },
    ...{ rules: { automerge: { enabled: false } }, scrubber: new Scrubber() },
  };
  await publish(ports, view, { more: () => write("check") }).catch((error) => writes.push(error.message));
  return writes;
}

test.each([
  ["a green gate comes last", "empty", undefined, ["comment", "check", "success gate"]],
  ["a comment that fails leaves no green gate", "empty", "comment", ["check", "The comment failed."]],
  ["nor does a check run that fails", "empty", "check", ["comment", "The check failed."]],
  ["a gate is shut although the comment fails", "changes", "comment", ["pending gate", "check", "The comment failed."]],
])("%s", async (_, outcome, failing, expected) => {
  expect(await writesOf(viewWith(outcome), failing)).toEqual(expected);
});
