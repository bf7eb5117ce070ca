import { whySpeculative } from "../../../src/core/domain/ledger/assigning.js";
import { emptyLedger } from "../../../src/core/domain/ledger/state.js";

const ledger = { ...emptyLedger(), queue: [{ holder: "#2" }, { holder: "branch:release" }] };
const pull = (more) => ({ kind: "pull-request", draft: false, ...more });

test.each([
  ["#1", pull(), true, undefined],
  ["#2", pull(), true, "waiting"],
  ["#2", pull({ draft: true }), true, "draft"],
  ["#2", pull({ draft: true, mode: "train" }), true, "on-merge"],
  ["#2", pull({ draft: true, mode: "after-merge" }), false, "no-key"],
  ["group", { kind: "merge-group" }, true, "on-merge"],
  ["branch:main", { kind: "branch" }, true, undefined],
  ["branch:release", { kind: "branch" }, true, "waiting"],
])("a plan of %s as %j (key: %s) is speculative for the reason %s", (holder, details, hasKey, why) => {
  expect(whySpeculative(ledger, holder, details, hasKey)).toBe(why);
});
