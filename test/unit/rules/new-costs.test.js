import { withNewCosts } from "../../../src/core/domain/rules/approval-rule.js";

const costing = (change) => ({ cost: { kind: "known", currency: "USD", change } });

test.each([
  ["accounts for the new plan", "#1", costing(1), 5],
  ["has no part in the new plan", "#2", costing(1), 1],
  ["has no plan", "#1", undefined, undefined],
])("a pull request that %s answers for the right cost", (_, source, plan, change) => {
  const matches = new Map([["app", { kind: "same", plans: [{ holder: source, record: { plan: costing(0) } }] }]]);
  const replanned = { stacks: [{ name: "app", plan: costing(5) }] };
  const { stacks } = withNewCosts("#1", { stacks: [{ name: "app", plan }] }, replanned, matches);
  expect(stacks[0].plan && stacks[0].plan.cost.change).toBe(change);
});
