import { claim } from "../../../../src/core/domain/ledger/claims.js";
import { change, CLAIM, DIRTY, event, holding, lock, planned, PROBLEM } from "./parts.js";

const asked = (more) => [{ stack: "app", bundle: "sealed", approvers: [], touched: [], ...more }];
const BREAK_GLASS = { exception: { kind: "break-glass" } };
const ROLLBACK = { changes: { "rollback:#1": change("rollback") } };
const twin = (identity) => ({ locks: { db: lock("#2", {}, "db") }, states: { db: { applies: 0, identity } } });

// prettier-ignore
test.each([
  ["a ready plan", {}, {}, undefined],
  ["a closed pull request", { pull: { state: "closed" } }, {}, "closed"],
  ["another head", {}, { head: "earlier" }, "moved"],
  ["a change with a problem", { pull: { problem: PROBLEM } }, {}, "moved"],
  ["a train whose member has left", { changes: { "train:main": change("train", { members: [{ holder: "#1", head: "head" }] }) } }, { holder: "train:main" }, "moved"],
  ["a plan in a freeze", { freeze: {} }, BREAK_GLASS, "frozen"],
  ["a denied plan", { record: planned({ denied: true }) }, {}, "not-ready"],
  ["a denied plan, by breaking glass", { record: planned({ denied: true }) }, BREAK_GLASS, undefined],
  ["a stale plan, by breaking glass", { record: planned({ inputs: "older" }) }, BREAK_GLASS, "not-ready"],
  ["a stack that the change lacks", {}, { plans: asked({ stack: "db" }) }, "moved"],
  ["a plan that has been replaced", {}, { plans: asked({ bundle: "earlier" }) }, "moved"],
  ["a stack that another holder has", { lock: { holder: "#2" } }, {}, "lock-lost"],
  ["a stack that is being applied", { lock: { claim: CLAIM } }, BREAK_GLASS, "not-ready"],
  ["a holder that waits for another stack", { queue: [{ holder: "#1", wants: { db: "db" } }] }, {}, "lock-lost"],
  ["a rollback of a dirty stack", { ...ROLLBACK, lock: { dirty: DIRTY } }, { holder: "rollback:#1" }, undefined],
  ["a rollback of a clean stack", ROLLBACK, { holder: "rollback:#1" }, "lock-lost"],
  ["a state that its own key names", { record: planned({ identity: "s3" }), states: { app: { applies: 0, identity: "s3" } } }, {}, undefined],
  ["a state that is locked under another key", { record: planned({ identity: "s3" }), ...twin("s3") }, {}, "state-shared"],
  ["a state beside another that is locked", { record: planned({ identity: "s3" }), ...twin("gcs") }, {}, undefined],
  ["one plan twice", {}, { plans: [...asked(), ...asked()] }, "lock-lost"],
])("the refusal of a claim on %s", (_, facts, more, refusal) => {
  expect(claim(holding(facts), event({ claim: "new", plans: asked(), ...more }))?.kind).toBe(refusal);
});
