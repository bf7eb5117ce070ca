import { decideApply, hasLapsed } from "../../../src/core/domain/rules/apply-decision.js";

const APPROVED = { approvers: ["tomas"], refusals: [] };
const UNAPPROVED = { approvers: [], refusals: [{ kind: "review-required" }] };

const FROZEN = { kind: "frozen", freeze: {} };

function decide(kind, { view, pause, breakGlass, review = APPROVED, ...facts } = {}) {
  const stacks = [{ record: { name: "app", plan: { outcome: "changes", bundle: {} } }, status: { kind }, pause }];
  const decision = decideApply({
    ...{
      view: { kind: "pull-request", state: "open", diff: {}, stacks, ...view },
      chosen: ["app"],
      replanned: new Set(),
    },
    ...{
      staleHere: () => undefined,
      reviewOf: () => review,
      exception: breakGlass && { kind: "break-glass" },
      ...facts,
    },
  });
  return decision.refusals?.map((refusal) => refusal.kind) ?? decision.kind;
}

test("a stale plan is made again only if it is approved, and only once", () => {
  expect(decide("stale")).toBe("replan");
  expect(decide("stale", { review: UNAPPROVED })).toEqual(["review-required"]);
  expect(decide("stale", { replanned: new Set(["app"]) })).toEqual(["not-ready"]);
});

test("a volatile variable forces one new plan", () => {
  const staleHere = () => "volatile";
  expect(decide("ready", { staleHere })).toBe("replan");
  expect(decide("ready", { staleHere, replanned: new Set(["app"]) })).toBe("apply");
});

test("a short-lived value serves only the job that read it, and only for minutes", () => {
  const [minute, maxAge] = [60_000, 3_600_000];
  const plan = { volatile: true, expires: maxAge };
  expect(hasLapsed(plan, true, maxAge, minute)).toBe(false);
  expect(hasLapsed(plan, false, maxAge, minute)).toBe(true);
  expect(hasLapsed(plan, true, maxAge, 10 * minute)).toBe(true);
  expect(hasLapsed({ expires: maxAge }, false, maxAge, 10 * minute)).toBe(false);
});

test("every obstacle is given at once", () => {
  const view = { draft: true };
  expect(decide("denied", { view, pause: FROZEN, review: UNAPPROVED })).toEqual([
    "frozen",
    "draft",
    "not-ready",
    "review-required",
  ]);
});

test("break-glass gets past a policy, but not a freeze, a queue or a failed plan", () => {
  expect(decide("denied", { breakGlass: true })).toBe("apply");
  expect(decide("ready", { breakGlass: true, pause: FROZEN, view: { wait: {} } })).toEqual(["frozen", "waiting"]);
  expect(decide("errored", { breakGlass: true })).toEqual(["not-ready"]);
});

test("in after-merge mode not even break-glass applies a pull request", () => {
  expect(decide("ready", { breakGlass: true, view: { mode: "after-merge" } })).toEqual(["applies-on-merge"]);
});

test("breaking glass needs a saved plan, even past a policy", () => {
  const stacks = [{ record: { name: "app", plan: { outcome: "changes" } }, status: { kind: "denied" } }];
  expect(decide("", { breakGlass: true, view: { stacks } })).toEqual(["not-ready"]);
});

test("a closed window stops an apply, unless it breaks glass", () => {
  const pause = { kind: "outside-window", stacks: ["app"] };
  expect(decide("ready", { pause })).toEqual(["outside-window"]);
  expect(decide("ready", { pause, breakGlass: true })).toBe("apply");
});

test.each([
  ["made in the queue", "waiting", {}, "replan"],
  ["made for the merge", "on-merge", {}, "replan"],
  ["made without a key", "no-key", {}, ["not-ready"]],
  ["of a pull request that is no hotfix", "waiting", { view: { hotfix: undefined } }, ["not-ready"]],
  ["under a command that breaks no glass", "waiting", { breakGlass: false }, ["not-ready"]],
  ["that still waits", "waiting", { view: { wait: {} } }, ["waiting"]],
])("a hotfix's plan %s", (_, why, { view, breakGlass = true }, expected) => {
  const stacks = [{ record: { name: "app", plan: { outcome: "changes" } }, status: { kind: "speculative", why } }];
  expect(decide("", { breakGlass, view: { stacks, hotfix: {}, ...view } })).toEqual(expected);
});

test.each([
  ["that a hotfix skipped in another mode", {}, "replan"],
  ["of a pull request that has applied nothing", { other: "unchanged" }, ["not-ready"]],
  ["of a branch", { view: { kind: "branch" } }, ["not-ready"]],
  ["that was made for a draft", { status: { why: "draft" } }, ["not-ready"]],
  ["that has failed instead", { status: { kind: "errored" } }, ["not-ready"]],
  [
    "that has failed in a hotfix",
    { status: { kind: "errored" }, view: { hotfix: {} }, breakGlass: true },
    ["not-ready"],
  ],
])("a plan for review %s", (_, { other = "applied", status, view, breakGlass }, expected) => {
  const stacks = [
    {
      record: { name: "app", plan: { outcome: "changes" } },
      status: { kind: "speculative", why: "on-merge", ...status },
    },
    { record: { name: "prod" }, status: { kind: other } },
  ];
  expect(decide("ready", { view: { stacks, ...view }, breakGlass })).toEqual(expected);
});
