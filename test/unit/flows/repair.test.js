// A flow runs in memory on the few ports that it names.
import { decide } from "../../../src/core/domain/ledger/decide.js";
import { emptyLedger } from "../../../src/core/domain/ledger/state.js";
import { endDeadClaims } from "../../../src/core/flows/sync/repair.js";
import * as make from "../ledger/events.js";

const jobOf = (run) => make.stamp(run).job;

/** Run N is applying the Nth stack, for pull request N. */
async function ledgerApplying(stacks) {
  let [ledger, count] = [emptyLedger(), 0];
  async function commit(event, run = 9) {
    const decision = decide(ledger, { ...event, ...make.stamp(run, make.START), id: `event${++count}` });
    ledger = decision.ledger;
    return decision;
  }
  for (const [index, name] of stacks.entries()) {
    const holder = `#${index + 1}`;
    const records = () => ledger.changes[holder].stacks;
    await commit(make.observed(holder, [make.affected(name)], { replan: make.replan(name) }));
    await commit(make.planned(holder, name, [make.planResult(ledger, holder, records()[0])]));
    await commit(make.claimed(holder, `head${holder}`, name, records()), index + 1);
  }
  return { current: async () => ledger, commit };
}

test.each([
  ["every job is alive", { ended: [] }, []],
  ["one job has ended", { ended: [2] }, ["db"]],
  ["both have ended", { ended: [1, 2] }, ["app", "db"]],
  ["both have ended, and one is chosen", { ended: [1, 2], isChosen: (_, holder) => holder === "#1" }, ["app"]],
  ["an earlier step of this job made a claim", { ended: [], job: jobOf(1) }, ["app"]],
  ["another job of this run made a claim", { ended: [], job: { ...jobOf(1), runner: "another" } }, []],
])("the claims that are ended where %s", async (_, { ended, job = jobOf(9), isChosen = () => true }, expected) => {
  const ledger = await ledgerApplying(["app", "db"]);
  const runs = { hasEnded: async ({ run }) => ended.includes(run) };

  expect(await endDeadClaims({ job, ledger, runs }, isChosen)).toBe(expected.length);

  const { locks, outbox } = await ledger.current();
  expect(Object.values(locks).flatMap(({ stack, claim, dirty }) => (dirty && !claim ? stack : []))).toEqual(expected);
  expect(outbox.flatMap(({ task }) => (task.kind === "tell-interrupted" ? task.stacks : []))).toEqual(expected);
});
