// With a job for each environment, a stack may be in no job's `stacks`.
import { conclude, noteStacksWithoutJob } from "../../../src/core/domain/ledger/concluding.js";
import { event, ledgerOf, NOW, pull, stack } from "./guards/parts.js";

const HOLDER = "branch:main";
const merged = (record) =>
  ledgerOf({ changes: { "#1": pull(), [HOLDER]: { kind: "branch", state: "open", stacks: [record] } } });

test.each([
  ["is left when its run has succeeded", { plan: undefined }, {}, [7], [["app"], []]],
  ["is left while its run goes on", { plan: undefined }, {}, [8], [undefined, undefined]],
  ["was planned by some job", { plan: { used: "failed" } }, {}, [7], [[], undefined]],
  ["is on the issue already", { plan: undefined }, { outstanding: [] }, [7], [undefined, []]],
  ["waits for its own run, with split jobs", { plan: undefined }, { environment: "dev" }, [7], [undefined, undefined]],
])("a stack that %s", (_, record, more, succeeded, expected) => {
  const ledger = merged(stack(record));
  conclude(ledger, event({ holder: HOLDER, job: { run: 7 }, ...more }));
  noteStacksWithoutJob(ledger, succeeded, NOW);
  const { withoutJob, outstanding } = ledger.changes[HOLDER];
  expect([withoutJob, outstanding]).toEqual(expected);
});
