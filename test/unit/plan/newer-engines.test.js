// Shapes of the plan's JSON that only some versions have, as their `jsonplan` packages write them.
import { applyProgress } from "../../../src/core/domain/plan/apply-events.js";
import { withoutValues } from "../../../src/core/domain/plan/addresses-only.js";
import { lastingEffects } from "../../../src/core/domain/plan/lasting-effects.js";
import { renderSummary } from "../../../src/core/domain/render/plan.js";
import { planOf, planWith, resource, summaryOf } from "./plans.js";

test("an ephemeral resource is no change", () => {
  const plan = planOf(resource("ephemeral.a.b", "open", {}, { mode: "ephemeral" }));
  expect(summaryOf(plan)).toMatchObject({ hasChanges: false, unsupported: [] });
});

test.each(["forget,create", "create,forget"])("%s replaces an object, and destroys nothing", (actions) => {
  const plan = planOf(resource("a.b", actions, { before: { id: "old" } }));
  const summary = summaryOf(plan);
  expect(summary).toMatchObject({ counts: { replace: 1 }, unsupported: [] });
  expect(renderSummary(summary)).toContain("`a.b` will be replaced, with the old one left running outside the state");
  expect(lastingEffects([plan], planOf())).toEqual([]);

  const hook = { resource: { addr: "a.b" }, action: "create" };
  const created = JSON.stringify({ "@message": "", type: "apply_complete", hook });
  expect(applyProgress([created], summary).done).toEqual(["a.b"]);
});

test.each([
  ["delete", "delete_because_enabled_false", "its `enabled` is false"],
  ["forget", "forgot_because_lifecycle_destroy_in_config", "`destroy = false`"],
])("the reason for a %s is told: %s", (action, action_reason, words) => {
  expect(renderSummary(summaryOf(planOf(resource("a.b", action, {}, { action_reason }))))).toContain(words);
});

test("a check that fails or cannot be judged is listed, and one that waits for the apply is not", () => {
  const check = (to_display, status, instances) => ({ address: { to_display }, status, instances });
  const failing = { ...check('module.m["a"].check.c', "fail"), problems: [{ message: "Too few." }] };
  const summary = summaryOf(
    planWith({
      checks: [
        check("check.holds", "pass"),
        check("check.waits", "unknown"),
        check("check.broken", "error"),
        check("module.m.check.c", "fail", [failing, check('module.m["b"].check.c', "pass")]),
      ],
    }),
  );
  expect(summary.hasChanges).toBe(false);
  expect(summary.failedChecks).toEqual([
    { address: "check.broken", messages: [] },
    { address: 'module.m["a"].check.c', messages: ["Too few."] },
  ]);
  expect(JSON.stringify(withoutValues({ summary }))).not.toContain("Too few");
});
