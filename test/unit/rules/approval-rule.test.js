import { describeException } from "../../../src/core/domain/ledger/stack-record.js";
import { markOf } from "../../../src/core/domain/ledger/view.js";
import {
  exceptionOf,
  judgeApproval,
  matchSources,
  withinCommand,
} from "../../../src/core/domain/rules/approval-rule.js";
import { fingerprintOf, kindsOf } from "./facts.js";
import { people } from "./rulebook.js";

const SHOWN = 10;

/** `named` have approved the plan by its id. */
const recordOf = ({ named, ...plan } = {}) => ({
  name: "app",
  plan: { outcome: "changes", fingerprint: "f", ...plan },
  shown: { since: SHOWN, approvers: named },
});

function rules({ count = 1, ...more } = {}) {
  const quorums = count > 0 ? [{ count, from: [] }] : [];
  const requirements = new Map([["app", { quorums, checks: [], completedReviews: false, impossible: [] }]]);
  return { requirements, mode: "before-merge", people: people(), checks: [], awaited: [], ...more };
}

const yes = (login, at = SHOWN + 1) => ({ login, approved: true, at });
const no = (login) => ({ login, approved: false, at: SHOWN + 1 });

const reviewed = (latest, { decision = null, ...more } = {}) => ({
  ...rules(more),
  pull: { author: "mira", diff: { by: "pia", since: 1 } },
  reviews: { decision, latest },
});
const byId = (more) => ({ ...rules(more), authors: ["mira"] });

/** The kinds of the refusals or, where there are none, the approvers. */
function judged(approval, record = recordOf()) {
  const { approvers, refusals } = judgeApproval(approval, record);
  return refusals.length > 0 ? kindsOf(refusals).join() : approvers;
}

// prettier-ignore
test.each([
  ["an approval after the plan was shown", reviewed([yes("tomas")]), ["tomas"]],
  ["no review", reviewed([]), "needs-approval"],
  ["an approval from before the plan", reviewed([yes("tomas", SHOWN)]), "needs-approval"],
  ["the author's and the pusher's approvals", reviewed([yes("mira"), yes("pia")]), "needs-approval"],
  ["one approval of two", reviewed([yes("tomas")], { count: 2 }), "needs-approval"],
  ["an objection, although no approval is needed", reviewed([no("ines")], { count: 0 }), "changes-requested"],
  ["GitHub wants more reviews", reviewed([yes("tomas")], { decision: "REVIEW_REQUIRED" }), "review-required"],
  ["only GitHub wants a review", reviewed([], { decision: "REVIEW_REQUIRED", count: 0 }), []],
  ["only GitHub wants a review, and a train is to merge", reviewed([], { decision: "REVIEW_REQUIRED", count: 0, mode: "train" }), "review-required"],
  ["a stack that this job does not find", reviewed([yes("tomas")], { requirements: new Map() }), "moved"],
])("by reviews: %s", (_, evidence, expected) => {
  expect(judged({ kind: "reviews", evidence })).toEqual(expected);
});

test("by reviews: an empty plan needs only an approval of the diff", () => {
  const evidence = reviewed([yes("tomas", SHOWN)]);
  expect(judged({ kind: "reviews", evidence }, recordOf({ outcome: "empty" }))).toEqual(["tomas"]);
});

test.each([
  ["somebody named the plan", undefined, ["tomas"], ["tomas"]],
  ["nobody did", undefined, undefined, "needs-approval"],
  ["its author did", undefined, ["Mira"], "needs-approval"],
  ["a drift issue's approvers replace the record's", { fingerprint: "f", approvers: ["ines"] }, ["tomas"], ["ines"]],
  ["a drift issue's approvers saw another plan", { fingerprint: "g", approvers: ["ines"] }, ["tomas"], "needs-plan-id"],
])("by plan id: %s", (_, only, named, expected) => {
  expect(judged({ kind: "plan-id", only, evidence: byId() }, recordOf({ named }))).toEqual(expected);
});

const [SAFE, UNSAFE] = [recordOf({ safe: true }), recordOf()];

test.each([
  ["break-glass for any plan", { kind: "break-glass" }, []],
  ["break-glass for this plan", { kind: "break-glass", fingerprints: ["g", "f"] }, []],
  ["break-glass for another plan", { kind: "break-glass", fingerprints: ["g"] }, "unreviewed"],
  ["break-glass for no plan", { kind: "break-glass", fingerprints: [] }, "unreviewed"],
  ["a sandbox", { kind: "exempt", reason: "sandbox", stacks: [UNSAFE] }, []],
  ["a wholly safe rollback", { kind: "exempt", reason: "safe rollback", stacks: [SAFE, SAFE] }, []],
  ["a partly safe rollback", { kind: "exempt", reason: "safe rollback", stacks: [SAFE, UNSAFE] }, "unreviewed"],
  ["a partly planned rollback", { kind: "exempt", reason: "safe rollback", stacks: [SAFE, {}] }, "unreviewed"],
])("without approvals: %s", (_, approval, expected) => {
  expect(judged(approval, SAFE)).toEqual(expected);
});

describe("by the source pull requests", () => {
  const same = (holders, plan) => ({
    kind: "same",
    plans: holders.map((holder) => ({ holder, record: recordOf(plan) })),
  });
  const DIFFERS = { kind: "differs", differences: [] };

  /** #1 and #2 are approved, and #3 is not. */
  function version({ denied = [], ...more } = {}) {
    const pull = (...latest) => ({ ...reviewed(latest, more), denied: new Map([["app", denied]]) });
    const pulls = { "#1": pull(yes("tomas")), "#2": pull(yes("ines")), "#3": pull() };
    return { pulls: new Map(Object.entries(pulls)), byId: byId(more) };
  }

  // prettier-ignore
  test.each([
    ["each is approved", { match: same(["#1", "#2"]) }, ["tomas", "ines"]],
    ["one is not approved", { match: same(["#1", "#3"]) }, "needs-approval"],
    ["nothing is known of one", { match: same(["#1", "#4"]) }, "unreviewed"],
    ["none showed a plan", { match: undefined }, "unreviewed"],
    ["no plan accounts for it", { match: same([]) }, "unreviewed"],
    ["the plan differs", { match: DIFFERS }, "differs"],
    ["a policy denied the reviewed plan", { match: same(["#1"], { denied: true }) }, "not-ready"],
    ["whoever merged may not apply", { evidence: version({ denied: [{ kind: "not-permitted" }] }) }, "not-permitted"],
    ["the new plan is used", { plan: { used: "failed", named: ["ada"] } }, "unreviewed"],
    ["the new plan failed", { plan: { outcome: "errored" } }, "unreviewed"],
    ["the plan differs, and somebody names its id", { match: DIFFERS, plan: { named: ["ada"] } }, ["ada"]],
    ["the plan differs, and its author names its id", { match: DIFFERS, plan: { named: ["mira"] } }, "needs-approval"],
    ["the reviews suffice, and its author names its id", { plan: { named: ["mira"] } }, ["tomas"]],
  ])("%s", (_, facts, expected) => {
    const { match, evidence, plan } = { match: same(["#1"]), evidence: version(), ...facts };
    const approval = { kind: "source-pull-requests", matches: new Map([["app", match]]), evidence };
    expect(judged(approval, recordOf(plan))).toEqual(expected);
  });
});

describe("matchSources", () => {
  const source = (holder, closedAt, ...made) => ({ holder, pull: { closedAt }, fingerprint: fingerprintOf(...made) });
  const [A, B, BOTH] = [source("#1", 10, "a"), source("#2", 20, "b"), source("#3", 30, "a", "b")];
  const NEXT = fingerprintOf("a", "b");

  test.each([
    ["two merges together", NEXT, [A, B], {}, "branch", ["#1", "#2"]],
    ["a branch's newest merge alone", NEXT, [A, BOTH], {}, "branch", ["#3"]],
    ["never a train's last member alone", NEXT, [A, BOTH], {}, "train", "differs"],
    ["not a merge that was rolled back", NEXT, [A, B], { rolledBack: 10 }, "branch", "differs"],
    ["nothing, once all are rolled back", NEXT, [A, B], { rolledBack: 20 }, "branch", undefined],
    ["an open member, after a rollback", NEXT, [{ ...BOTH, pull: {} }], { rolledBack: 40 }, "train", ["#3"]],
    ["what a failed apply left", fingerprintOf("a"), [BOTH], { touched: [markOf("b")] }, "branch", ["#3"]],
    ["nothing, without a fingerprint", undefined, [BOTH], {}, "branch", undefined],
  ])("finds %s", (_, next, plans, dirty, kind, expected) => {
    const match = matchSources(next, plans, dirty, kind);
    expect(match?.plans?.map(({ holder }) => holder) ?? match?.kind).toEqual(expected);
  });
});

const changed = (name) => new Map([[name, []]]);

test.each([
  [[], {}, []],
  [[], { shownLater: ["db"], changed: changed("db") }, []],
  [[], { shownLater: ["app"] }, ["shown-later"]],
  [["needs-approval"], { shownLater: ["app"] }, ["needs-approval"]],
  [["needs-approval"], { shownLater: ["app"], changed: changed("app") }, ["differs"]],
  [[], { denied: [{ kind: "not-permitted" }] }, ["not-permitted"]],
  [[], { denied: [{ kind: "not-permitted" }], changed: changed("app") }, ["not-permitted", "differs"]],
])("the refusals %j, within a command's limits %p, are %j", (kinds, limits, expected) => {
  const review = { approvers: ["tomas"], refusals: kinds.map((kind) => ({ kind })) };
  const limited = withinCommand(review, recordOf(), { denied: [], shownLater: [], changed: new Map(), ...limits });
  expect([limited.approvers, kindsOf(limited.refusals)]).toEqual([["tomas"], expected]);
});

test.each([
  [{ kind: "reviews" }, "pull-request", undefined],
  [{ kind: "source-pull-requests" }, "train", undefined],
  [{ kind: "plan-id" }, "drift", undefined],
  [{ kind: "plan-id" }, "rollback", "rollback"],
  [{ kind: "exempt", reason: "safe rollback" }, "rollback", "safe rollback"],
  [{ kind: "exempt", reason: "sandbox" }, "sandbox", "sandbox"],
  [{ kind: "break-glass", reason: "outage" }, "rollback", "break-glass: outage"],
])("%j on a %s is recorded as the exception %j", (rule, kind, expected) => {
  const exception = exceptionOf(rule, kind);
  expect(exception && describeException(exception)).toBe(expected);
});

test.each([
  ["a plan that was named", { named: ["tomas"] }, ["tomas"]],
  ["one that was not", {}, "unreviewed"],
  ["an empty one", { outcome: "empty" }, []],
])("by plan id, where no approval is needed: %s", (_, record, expected) => {
  expect(judged({ kind: "plan-id", evidence: byId({ count: 0 }) }, recordOf(record))).toEqual(expected);
});
