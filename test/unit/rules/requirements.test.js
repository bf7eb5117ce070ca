import { requirementsOf, unmet } from "../../../src/core/domain/rules/requirements.js";
import { people, rulesOf, stack } from "./rulebook.js";

function lacking(checks, { on = stack(), counts, cost, owned, ...evidence } = {}) {
  const rules = rulesOf(checks ? { apply_requirements: { checks } } : {});
  const none = { approvers: [], discounted: [], people: people(), checks: [], awaited: [] };
  return unmet("app", requirementsOf(rules, on, { counts, cost }, owned), { ...none, ...evidence });
}
const kinds = (...args) => lacking(...args).map(({ kind }) => kind);
const failed = (...names) => names.map((name) => ({ name, state: "failed" }));

test("by default one approval is needed, and other checks are not minded", () => {
  expect(kinds()).toEqual(["needs-approval"]);
  expect(kinds(undefined, { approvers: ["tomas"], checks: failed("lint") })).toEqual([]);
});

describe("by tag query", () => {
  const checks = [{ tag_query: "prod", approved: { any_of_count: 2 } }, { approved: { enabled: false } }];

  test("the first entry that matches applies", () => {
    expect(kinds(checks)).toEqual([]);
    expect(lacking(checks, { on: stack(["prod"]), approvers: ["tomas"] })).toMatchObject([{ have: 1 }]);
  });

  test.each([
    ["removes", stack([], ["prod"])],
    ["adds", stack(["prod"], [])],
  ])("a pull request that %s a tag is held to both entries", (_, on) => {
    expect(kinds(checks, { on })).toEqual(["needs-approval"]);
  });

  test("a stack that no entry matches is refused", () => {
    expect(kinds(checks.slice(0, 1), { approvers: ["tomas", "ines"] })).toEqual(["unmatched"]);
  });
});

test("only the named count for `any_of`, and each of `all_of` needs an approver", () => {
  const checks = [{ approved: { any_of: ["role:maintain"], all_of: ["user:Ines", "team:sre"] } }];
  const known = people({ roles: { maya: "admin", tomas: "write" }, teams: { sre: ["tomas"] } });
  const from = (approvers) => lacking(checks, { approvers, people: known }).flatMap(({ quorum }) => quorum.from);
  expect(from(["tomas"])).toEqual(["role:maintain", "user:ines"]);
  expect(from(["Maya", "INES"])).toEqual(["team:sre"]);
  expect(from(["maya", "ines", "tomas"])).toEqual([]);
});

test("a team that cannot be read is named, unless the approvals suffice without it", () => {
  const checks = [{ approved: { any_of: ["team:sre", "user:ines"] } }];
  expect(kinds(checks, { approvers: ["tomas"] })).toEqual(["needs-approval", "unreadable-team"]);
  expect(kinds(checks, { approvers: ["ines"] })).toEqual([]);
});

test.each([
  [2, { delete: 1, replace: 0 }, []],
  [2, { delete: 1, replace: 1 }, ["needs-approval"]],
  [0, { delete: 0, replace: 0 }, []],
])("with a destroy threshold of %i, one approval of %j lacks %j", (destroy_threshold, counts, expected) => {
  expect(kinds([{ approved: { destroy_threshold } }], { counts, approvers: ["tomas"] })).toEqual(expected);
});

test("each set of code owners is asked once, and a missing CODEOWNERS refuses", () => {
  const checks = [{ approved: { codeowners: true } }];
  const owned = new Map(Object.entries({ a: ["user:ines"], b: ["user:ines"], c: ["user:maya", "user:tomas"], d: [] }));
  expect(lacking(checks, { owned, approvers: ["tomas"] })).toMatchObject([{ quorum: { from: ["user:ines"] } }]);
  expect(kinds(checks, { approvers: ["tomas"] })).toEqual(["no-codeowners"]);
});

test("checks are ignored by name or pattern, and awaited reviews are listed beside them", () => {
  const status_checks = { ignore_matching: ["build (x-86)", "preview/.*"] };
  const checks = [
    ...failed("build (x-86)", "preview/site", "lint"),
    { name: "unit", state: "pending" },
    { name: "docs", state: "passed" },
  ];
  const evidence = { checks, approvers: ["tomas"], awaited: ["ines"] };
  expect(lacking([{ status_checks, approved: { require_completed_reviews: true } }], evidence)).toEqual([
    { kind: "checks", failed: ["lint"], pending: ["unit"] },
    { kind: "reviews-awaited", from: ["ines"] },
  ]);
});

const usd = (change) => ({ kind: "known", currency: "USD", change });

test.each([
  [99.5, usd(99.49), []],
  [99.5, usd(99.5), ["needs-approval"]],
  [99.5, usd(-500), []],
  [0, usd(0), []],
  [0, undefined, []],
  [0, usd(0.01), ["needs-approval"]],
  [99.5, { kind: "unknown", why: "missing" }, ["needs-approval"]],
  [undefined, { kind: "unknown", why: "missing" }, []],
])("with a cost threshold of %s, one approval of %j lacks %j", (cost_threshold, cost, expected) => {
  expect(kinds([{ approved: { cost_threshold } }], { cost, approvers: ["tomas"] })).toEqual(expected);
});

test("both thresholds give their reasons, and one more approver meets both", () => {
  const checks = [{ approved: { cost_threshold: 1, destroy_threshold: 1 } }];
  const plan = { cost: usd(5), counts: { delete: 1, replace: 0 } };
  const reasons = lacking(checks, { ...plan, approvers: ["tomas"] }).map(({ quorum }) => quorum.because.kind);
  expect(reasons).toEqual(["destroys", "costs"]);
  expect(kinds(checks, { ...plan, approvers: ["tomas", "ines"] })).toEqual([]);
});
