// Each row differs from a plain case in the one fact that a guard looks at. `npm run mutate` shows which guard lacks one.
import { decideApply } from "../../../src/core/domain/rules/apply-decision.js";
import { judgeApproval } from "../../../src/core/domain/rules/approval-rule.js";
import { mayAutomerge, wasShownBy } from "../../../src/core/domain/rules/approvals.js";
import {
  assertComplete,
  assertEnabled,
  assertReadable,
  problemWithRules,
} from "../../../src/core/domain/rules/broken-rules.js";
import { parseCodeowners } from "../../../src/core/domain/rules/codeowners.js";
import { gateStateOf, verdictOf } from "../../../src/core/domain/rules/gate.js";
import { isAmong } from "../../../src/core/domain/rules/people.js";
import { earlierDenials, needsOverride, permitted } from "../../../src/core/domain/rules/permissions.js";
import { requirementsOf, unmet } from "../../../src/core/domain/rules/requirements.js";
import { groupHoldupOf, sharedGateOf } from "../../../src/core/domain/rules/shared-gate.js";
import { holdersToWake } from "../../../src/core/domain/rules/sweep.js";
import { trainObstacles } from "../../../src/core/domain/rules/train.js";
import { kindsOf, ledgerWith, viewWith } from "./facts.js";
import { people, rulesOf, stack } from "./rulebook.js";

const PROBLEM = { kind: "conflict", baseRef: "main", paths: [] };

describe("an apply", () => {
  const one = (status, plan, name = "app") => ({
    record: { name, plan: { outcome: "changes", bundle: {}, ...plan } },
    status: typeof status === "string" ? { kind: status } : status,
  });
  const after = (name) => one({ kind: "upstream", on: [name] }, {}, "db");
  const unsaved = (why) => one({ kind: "speculative", why });
  const contested = (name) => ({ shared: { contests: [{ stack: name }] } });

  // prettier-ignore
  test.each([
    ["a closed pull request", [one("ready")], { state: "closed" }, ["closed"]],
    ["a pull request with a problem", [one("ready")], { problem: PROBLEM }, ["conflict"]],
    ["a stack that another scope would change", [one("ready")], contested("app"), ["contested"]],
    ["a stack beside one that another scope would change", [one("ready")], contested("dns"), "apply app"],
    ["a denied plan that was not saved", [one("denied", { bundle: undefined })], {}, ["not-ready"]],
    ["a stack beside one that was not chosen", [one("ready"), one("ready", {}, "dns")], {}, "apply app"],
    ["a settled stack", [one("applied")], {}, ["nothing-to-apply"]],
    ["a stale plan that failed", [one("stale", { outcome: "errored" })], { diff: { since: 1 } }, ["not-ready"]],
    ["a stale, empty plan of a diff that was shown", [one("stale", { outcome: "empty" })], { diff: { since: 1 } }, "replan app"],
    ["a stale, empty plan of a diff that was not", [one("stale", { outcome: "empty" })], {}, ["not-ready"]],
    ["a stack after a chosen one", [one("ready"), after("app")], {}, "apply app"],
    ["a stack after one that was not chosen", [one("ready"), after("dns")], {}, ["not-ready"]],
    ["a draft's plan", [unsaved("draft")], { draft: true }, ["draft"]],
    ["a waiter's plan", [unsaved("waiting")], { wait: {} }, ["waiting"]],
    ["a plan from before the wait ended", [unsaved("waiting")], {}, ["not-ready"]],
    ["a draft's plan without a key", [unsaved("no-key")], { draft: true }, ["draft", "not-ready"]],
  ])("of %s", (_, stacks, more, expected) => {
    const view = { kind: "pull-request", state: "open", diff: {}, stacks, ...more };
    const facts = { view, chosen: ["app", "db"], replanned: new Set(), staleHere: () => undefined, breakGlass: true };
    const { kind, refusals, stacks: due } = decideApply({ ...facts, reviewOf: () => ({ approvers: [], refusals: [] }) });
    expect(refusals ? kindsOf(refusals) : `${kind} ${due.map((each) => each.record?.name ?? each)}`).toEqual(expected);
  });

  test("asks for no review of a stack that has no plan to review", () => {
    const view = { kind: "pull-request", state: "open", diff: {}, stacks: [one("errored")] };
    const reviewOf = () => ({ approvers: [], refusals: [{ kind: "review-required" }] });
    expect(kindsOf(decideApply({ view, chosen: ["app"], reviewOf }).refusals)).toEqual(["not-ready"]);
  });
});

test("an approval by a plan's id counts for nothing without its evidence", () => {
  const approval = { kind: "source-pull-requests", matches: new Map(), evidence: { pulls: new Map() } };
  const record = { name: "app", plan: { outcome: "changes" }, shown: { approvers: ["ada"] } };
  expect(kindsOf(judgeApproval(approval, record).refusals)).toEqual(["unreviewed"]);
});

test("a drift issue's approvers are judged before its plan is made again", () => {
  const requirements = new Map([["app", { quorums: [{ count: 1, from: [] }], checks: [], impossible: [] }]]);
  const evidence = { requirements, authors: [], checks: [] };
  const approval = { kind: "plan-id", only: { fingerprint: "f", approvers: ["ada"] }, evidence };
  expect(judgeApproval(approval, { name: "app" })).toEqual({ approvers: ["ada"], refusals: [] });
});

test("nobody can approve a drift issue's plan while its pusher is unknown", () => {
  const requirements = new Map([["app", { quorums: [{ count: 1, from: [] }], checks: [], impossible: [] }]]);
  const evidence = { requirements, authors: [], checks: [], pusherUnknown: true };
  const approval = { kind: "plan-id", only: { fingerprint: "f", approvers: ["ada"] }, evidence };
  expect(judgeApproval(approval, { name: "app" }).refusals).toEqual([{ kind: "pusher-unknown", stacks: ["app"] }]);
});

const review = (login, approved = true) => ({ login, approved, at: 2 });

test.each([
  ["is approved", false, [review("tomas")], true],
  ["is a draft", true, [review("tomas")], false],
  ["has an objection", false, [review("tomas"), review("ines", false)], false],
  ["only its author has approved", false, [review("mira")], false],
])("whether planlock may merge a pull request that %s", (_, draft, latest, expected) => {
  const pull = { author: "mira", diff: { by: "mira", since: 1 }, draft };
  expect(mayAutomerge(pull, { decision: null, latest })).toBe(expected);
});

test.each([
  ["changes", false],
  ["empty", true],
])("a command may be for a plan with the outcome %s that was never shown: %s", (outcome, expected) => {
  expect(wasShownBy(5, { diff: {}, history: [] }, { name: "app", plan: { outcome } })).toBe(expected);
});

// prettier-ignore
test.each([
  ["plans for its merge", ["on-merge"], { mode: "after-merge" }, "success"],
  ["plans for a train", ["on-merge"], { mode: "train", trainEntry: { state: "waiting" } }, "pending"],
  ["plans that a train has applied", ["on-merge"], { mode: "train", trainEntry: { state: "applied" } }, "success"],
])("the gate of a pull request with %s", (_, kinds, more, state) => {
  expect(gateStateOf(verdictOf(viewWith(kinds, more)))).toBe(state);
});

test("a failure is told before a wait cycle", () => {
  expect(verdictOf(viewWith(["failed"], { cycle: ["#2"] })).kind).toBe("stacks");
});

const beside = (kinds) => ({ siblings: [{ scope: {}, view: viewWith(kinds) }] });

test.each([
  ["failed", "a pending scope", beside(["ready"]), "failure", undefined],
  ["ready", "a scope that has failed", beside(["failed"]), "failure", "shut"],
  ["ready", "a scope that would change its state", { contests: [{ stack: "app" }] }, "failure", "contested"],
])("the gate of a stack that is %s, beside %s", (kind, _, shared, state, holdup) => {
  const gate = sharedGateOf(viewWith([kind], { shared }));
  expect([gate.state, gate.holdup?.kind]).toEqual([state, holdup]);
});

test.each([
  ["has passed it", { passed: true }, true, undefined],
  ["has failed it", { passed: false }, false, "failure"],
  ["has passed another commit", { passed: true, head: "earlier" }, true, "pending"],
  ["has not judged it, while a third has", { passed: true, tag: "c" }, true, "pending"],
  ["has not judged it, and is not affected", { passed: true, tag: "c" }, false, undefined],
])("what holds a merge group up where another scope %s", (_, verdict, affected, state) => {
  const scope = { tag: "b" };
  const holdup = groupHoldupOf([{ head: "head", tag: "b", ...verdict }], "head", [{ scope, affected }]);
  expect(holdup).toEqual(state && { state, scope });
});

test.each([
  ["has a problem", { problem: PROBLEM }, ["conflict"]],
  ["was recorded under another mode", { mode: "after-merge" }, ["moved"]],
  ["affects another scope", { shared: beside(["ready"]) }, ["member-spans"]],
])("what keeps a pull request that %s out of a train", (_, more, expected) => {
  const view = viewWith(["on-merge"], { mode: "train", ...more });
  expect(kindsOf(trainObstacles(view, () => ({ refusals: [] }), false))).toEqual(expected);
});

test("nothing goes on under a configuration that cannot be read, and anything does under one that can", () => {
  expect(() => assertReadable({ unreadable: { cause: "typo" } })).toThrow("typo");
  expect(problemWithRules({ rules: {}, own: {}, isOnDefaultTip: true, edited: ["app/main.tf"] })).toBeUndefined();
});

test("the root's owner owns everything", () => {
  expect(parseCodeowners("/ @mira")("app/main.tf")).toEqual(["user:mira"]);
});

test.each([
  ["repo:write", true],
  ["email:mira@example.com", false],
])("%s names a writer: %s", (who, expected) => {
  expect(isAmong([who], "mira", people({ roles: { mira: "write" } }))).toBe(expected);
});

test("a permission that is for no stack has the list of `unlock`", () => {
  expect(permitted(rulesOf({ access_control: { unlock: ["user:ada"] } }), "apply", undefined)).toEqual([["user:ada"]]);
});

const earlier = (policy) => ({
  ...{ kind: "known", commit: "abc", stack: stack() },
  rules: rulesOf({ access_control: { policies: [policy] } }),
});
const ADAS = () => earlier({ tag_query: "", plan: ["user:ada"], apply: ["user:ada"] });
const PRODS = () => earlier({ tag_query: "prod" });
const LOST = () => ({ kind: "lost" });

// prettier-ignore
test.each([
  ["name somebody else", ADAS, "apply", "write", ["not-permitted"]],
  ["name somebody else, and a writer plans", ADAS, "plan", "write", ["not-permitted"]],
  ["name somebody else, and an admin applies", ADAS, "apply", "admin", ["not-permitted"]],
  ["name somebody else, and a maintainer breaks glass", ADAS, "apply_force", "maintain", ["not-permitted"]],
  ["name somebody else, and an admin breaks glass", ADAS, "apply_force", "admin", []],
  ["cover no such stack", PRODS, "apply", "write", ["earlier-rules"]],
  ["cover no such stack, and a maintainer breaks glass", PRODS, "apply_force", "maintain", []],
  ["are lost", LOST, "apply", "write", []],
  ["are lost, and a writer breaks glass", LOST, "apply_force", "write", ["no-access"]],
  ["are lost, and a maintainer breaks glass", LOST, "apply_force", "maintain", []],
])("the denials where the earlier rules %s", (_, then, permission, role, expected) => {
  expect(kindsOf(earlierDenials(then(), permission, { actor: "mira", role }, people()))).toEqual(expected);
});

test("a denial says that its rule is an earlier one, and an unreadable team stays as it is", () => {
  const then = earlier({ tag_query: "", apply: ["team:gone"] });
  const facts = { roles: new Map(), teams: new Map([["gone", undefined]]) };
  const refusals = earlierDenials(then, "apply", { actor: "mira", role: "write" }, facts);
  expect(refusals.map((refusal) => refusal.earlier)).toEqual([true, undefined]);
});

test.each([
  ["can be met", ADAS, [{ kind: "no-codeowners" }], false],
  ["cover no such stack", PRODS, [], true],
  ["are lost", LOST, [{ kind: "earlier-rules" }], true],
  ["are lost, and its requirements do not say so", LOST, [], false],
])("whether only an override helps where the earlier rules %s", (_, then, impossible, expected) => {
  expect(needsOverride({ earlierRules: [then()] }, { impossible })).toBe(expected);
});

const check = (entry) => ({ apply_requirements: { checks: [entry] } });
const owned = (...owners) => ({ owned: new Map([["app/main.tf", owners]]) });

// prettier-ignore
test.each([
  ["a train waits for the other checks", { mode: "train" }, { checks: [{ name: "lint", state: "failed" }] }, ["checks"]],
  ["code owners count only where the rules ask", {}, owned("user:ines"), []],
  ["a file without owners needs no further approval", check({ approved: { codeowners: true, any_of_count: 0 } }), { ...owned(), approvers: [] }, []],
  ["requested reviews count only where the rules ask", {}, { awaited: ["ines"] }, []],
  ["so do those of a team that cannot be seen", {}, { awaitsUnseen: true }, []],
  ["an unseen team's review is awaited", check({ approved: { require_completed_reviews: true } }), { awaitsUnseen: true }, ["reviews-awaited"]],
  ["no review is awaited once all are given", check({ approved: { require_completed_reviews: true } }), {}, []],
])("%s", (_, config, { owned, ...more }, expected) => {
  const evidence = { approvers: ["tomas"], discounted: [], people: people(), checks: [], awaited: [], ...more };
  expect(kindsOf(unmet("app", requirementsOf(rulesOf(config), stack(), {}, owned), evidence))).toEqual(expected);
});

describe("the sweep", () => {
  const woken = (parts, mode = "before-merge", tips = [["main", "at"]]) =>
    holdersToWake({ ledger: ledgerWith(parts), mode, now: 0, open: new Map(), tips: new Map(tips), ended: [] });
  const held = (more) => ({ branches: { main: { at: "at" } }, locks: { app: { holder: "branch:main", ...more } } });

  test("wakes a branch that holds a clean lock from an earlier mode", () => {
    expect(woken(held())).toEqual(["branch:main"]);
    expect(woken(held(), "after-merge")).toEqual([]);
    expect(woken(held(), "before-merge", [])).toEqual([]);
    expect(woken(held({ dirty: {} }))).toEqual([]);
    expect(woken({ ...held(), queue: [{ holder: "branch:main" }] })).toEqual([]);
  });

  test.each([
    ["present", "interrupted"],
    ["deleted", "failed"],
  ])("wakes an ended sandbox whose copy is %s, and whose apply has %s", (presence, used) => {
    const sandbox = { kind: "sandbox", state: "open", stacks: [{ presence, plan: { used } }] };
    expect(woken({ changes: { "sandbox:#1": sandbox } })).toEqual(["sandbox:#1"]);
  });
});

test("nothing is planned while planlock is switched off", () => {
  expect(() => assertEnabled({ enabled: false })).toThrow("switched off");
  expect(() => assertEnabled({ enabled: true })).not.toThrow();
});

test("rules without the file that they extend are refused", () => {
  expect(() => assertComplete({ incomplete: true })).toThrow("cannot be fetched");
  expect(() => assertComplete({})).not.toThrow();
});
