import { isMergeUnapplied, statusesOf } from "../../../../src/core/domain/ledger/stack-status.js";
import { CLAIM, holding, lock, NOW, plan, planned, stack } from "./parts.js";

const statusIn = (facts) => statusesOf(holding(facts), "#1", NOW).at(-1).status;
const TARGETED = { options: { target: ["a.b"] } };

/** `app` comes after `db`, which is ready. */
const afterDb = (record, pull) => ({
  pull: { stacks: [stack({}, "db"), stack({ dependsOn: ["db"], ...record })], ...pull },
});

// prettier-ignore
test.each([
  ["a fresh, saved plan", {}, "ready"],
  ["a claim", { lock: { claim: CLAIM } }, "applying"],
  ["a job that plans it again", { record: { planning: {} } }, "planning"],
  ["a state that was not saved", { states: { app: { applies: 0, unsaved: {} } } }, "unsaved"],
  ["an apply on another base", { record: { presence: "stranded" }, lock: { dirty: { baseRef: "dev" } } }, "stranded"],
  ["an apply of code that is lost", { record: { presence: "stranded" }, states: { app: { applies: 0, unsaved: {} } } }, "code-lost"],
  ["a destroy whose upstream was destroyed next", { record: { presence: "deleted", fate: "destroy", upstream: ["db"], ...planned({ used: "applied" }) }, locks: { db: lock("#2", { claim: CLAIM }) } }, "applied"],
  ["no code", { record: { presence: "deleted" } }, "deleted"],
  ["no code, and a plan to destroy it", { record: { presence: "deleted", fate: "destroy" } }, "ready"],
  ["an upstream stack that is being applied", { record: { upstream: ["db"] }, locks: { db: lock("#2", { claim: CLAIM }) } }, "stale"],
  ["an expired plan", { record: planned({ expires: NOW }) }, "stale"],
  ["an applied plan that has expired since", { record: planned({ expires: NOW, used: "applied" }) }, "applied"],
  ["an interrupted apply", { record: planned({ used: "interrupted" }) }, "interrupted"],
  ["a used plan whose claim is gone", { record: planned({ used: "claimed" }) }, "interrupted"],
  ["a rollback", { record: planned({ used: "rolled-back" }) }, "rolled-back"],
  ["an empty plan on an upstream's old outputs", afterDb(planned({ outcome: "empty" })), "upstream"],
  ["an errored plan", { record: planned({ outcome: "errored" }) }, "errored"],
  ["a denied plan", { record: planned({ denied: true }) }, "denied"],
  ["a denied plan that was applied", { record: planned({ denied: true, used: "applied" }) }, "applied"],
  ["a plan that was not saved", { record: planned({ speculative: "draft" }) }, "speculative"],
])("the status of a stack with %s", (_, facts, kind) => {
  expect(statusIn(facts).kind).toBe(kind);
});

describe("where the merge applies", () => {
  const pull = { mode: "after-merge" };
  const reviewed = (more) => ({ plan: plan({ freshAtHead: "head", speculative: "on-merge", ...more }) });

  // prettier-ignore
  test.each([
    ["a sound plan", { pull, record: reviewed() }, { kind: "on-merge" }],
    ["a plan that only the base has outdated", { pull, record: reviewed({ inputs: "older" }) }, { kind: "on-merge" }],
    ["a plan that a push has outdated", { pull, record: reviewed({ inputs: "older", freshAtHead: "earlier" }) }, { kind: "stale", why: "inputs" }],
    ["a plan that was applied", { pull, record: reviewed({ used: "applied" }) }, { kind: "applied" }],
    ["an empty plan", { pull, record: reviewed({ outcome: "empty", fingerprint: undefined }) }, { kind: "unchanged" }],
    ["an errored plan", { pull, record: reviewed({ outcome: "errored" }) }, { kind: "errored" }],
    ["an errored plan to destroy", { pull, record: { ...reviewed({ outcome: "errored" }), presence: "deleted", fate: "destroy" } }, { kind: "errored", deleted: true }],
    ["an errored plan after another stack", afterDb(reviewed({ outcome: "errored" }), pull), { kind: "errored", upstream: ["db"] }],
    ["an empty plan after another stack", afterDb(reviewed({ outcome: "empty" }), pull), { kind: "on-merge" }],
    ["a denied plan", { pull, record: reviewed({ denied: true }) }, { kind: "denied" }],
    ["a targeted plan", { pull, record: { ...reviewed(), ...TARGETED } }, { kind: "partial" }],
    ["a plan without a fingerprint", { pull, record: reviewed({ fingerprint: undefined }) }, { kind: "speculative", why: "no-key" }],
  ])("the status of a stack with %s", (_, facts, status) => {
    expect(statusIn(facts)).toEqual(status);
  });

  test.each([
    ["was applied", [{ stack: "app", outcome: "applied" }], {}, "applied"],
    ["was rolled back", [{ stack: "app", outcome: "applied", undoes: true }], {}, "rolled-back"],
    ["needed nothing more after a failure", [{ stack: "app", outcome: "failed" }], {}, "unchanged"],
    ["was not among those applied", [{ stack: "db", outcome: "applied" }], {}, "unchanged"],
    ["was abandoned", [], { fate: "abandon" }, "abandoned"],
  ])("the status of a stack of a finished merge that %s", (_, history, record, kind) => {
    expect(statusIn({ pull: { merge: { stage: "done" }, history }, record }).kind).toBe(kind);
  });

  test("a merge is unapplied until it is done", () => {
    const merges = [undefined, { stage: "waiting" }, { stage: "taken" }, { stage: "done" }];
    expect(merges.map((merge) => isMergeUnapplied({ merge }))).toEqual([false, true, true, false]);
  });
});
