// The verdicts on real failed applies are in test/scenarios/fingerprints. These are the rest.
import { judgeRollback } from "../../../src/core/domain/plan/rollback.js";
import { renderRollback } from "../../../src/core/domain/render/rollback.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { planOf, planWith, resource } from "./plans.js";

const judge = (rollback, ...applied) => judgeRollback({ rollback, applied, stateList: [] }, new Scrubber());
const reasons = (...plans) => judge(...plans).changes.map(({ reason }) => reason);

const resize = (from, to, id = "1") =>
  planOf(resource("a.b", "update", { before: { id, size: from }, after: { id, size: to } }));
const create = resource("a.b", "create", { after: { size: 1 } }, { provider_name: "x/a" });
const destroy = resource("a.b", "delete", { before: { id: "1" } }, { provider_name: "x/a" });
const inRegion = (region, change) =>
  planWith({
    resource_changes: [change],
    configuration: {
      provider_config: { a: { full_name: "x/a", expressions: { region: { constant_value: region } } } },
    },
  });

test.each([
  ["two applies are undone at once", [resize(3, 1), resize(1, 2), resize(2, 3)], "restores-values"],
  ["only the later of two applies is undone", [resize(3, 2), resize(1, 2), resize(2, 3)], "other-values"],
  ["the object is another by now", [resize(2, 1, "2"), resize(1, 2)], "foreign"],
  ["the applied plans are gone", [resize(2, 1)], "foreign"],
  ["the object existed before the apply", [planOf(destroy), resize(1, 2)], "foreign"],
  ["a later apply changed the new object", [planOf(destroy), planOf(create), resize(1, 2)], "removes-new"],
  ["the provider is as it was", [inRegion("north", destroy), inRegion("north", create)], "removes-new"],
  ["the provider points elsewhere", [inRegion("north", destroy), inRegion("south", create)], "other-provider"],
  ["it invokes an action", [planWith({ action_invocations: [{ address: "action.run.it" }] })], "invokes"],
])("where %s", (_, plans, reason) => {
  expect(reasons(...plans)).toEqual([reason]);
});

test("an output is safe only where the apply changed it", () => {
  const output = planWith({ output_changes: { url: { actions: ["update"] } } });
  expect([judge(output, output).safe, judge(output, planOf()).safe]).toEqual([true, false]);
});

test.each([
  ["errored", { errored: true }],
  ["deferred", { deferred_changes: [{}] }],
])("a plan that is %s is no rollback", (_, parts) => {
  expect(judge(planWith(parts), planOf())).toMatchObject({ safe: false, planned: false });
});

test("a key that only the applied plan marks as secret is masked", () => {
  const address = 'a.b["SECRET-KEY"]';
  const applied = planOf(resource(address, "create", { after: { key: "SECRET-KEY" }, after_sensitive: { key: true } }));
  expect(judge(planOf(resource(address, "delete")), applied).changes).toEqual([
    { address: 'a.b["***"]', action: "delete", safe: true, reason: "removes-new" },
  ]);
});

describe("the report", () => {
  const applied = planWith({
    resource_changes: [create, resource("a.db", "delete", { before: { id: "2" } })],
    action_invocations: [{ address: "action.run.it" }],
  });
  const verdict = judge(planOf(destroy, resource("a.db", "create")), applied);

  test("does not call a rollback unsafe once it is approved and applied", () => {
    expect(renderRollback(verdict, 5000, true)).toContain("**The rollback was approved with 1 unsafe change.**");
  });

  test("gives each change its reason, the unsafe ones first, and says what stays done", () => {
    expect(renderRollback(verdict, 5000)).toBe(`**The rollback is not safe, because of 1 change.**

| Object | Change | Verdict |
| --- | --- | --- |
| \`a.db\` | create | **Unsafe.** The apply destroyed it, so it comes back without its data. |
| \`a.b\` | destroy | Safe. The apply created it. |

What no rollback undoes:

- \`a.db\` was destroyed, and its data with it.
- \`action.run.it\` may have been invoked.
- Whatever happened while the changes were live stays so, and data written to a new object goes with that object.`);
  });

  test("drops the safe changes first when room runs out", () => {
    const room = Buffer.byteLength(renderRollback(verdict, 5000)) - 1;
    const short = renderRollback(verdict, room);
    expect(Buffer.byteLength(short)).toBeLessThanOrEqual(room);
    expect(short).toContain("without its data. |\n\n1 more not listed.");
  });
});
