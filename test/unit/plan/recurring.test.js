// What the test provider does not do: plan all of a map as unknown, as the AWS provider does with `tags`.
import { recurringIn } from "../../../src/core/domain/plan/recurring/recurring.js";
import { contextOf } from "./context.js";
import { planWith, resource } from "./plans.js";

const AT = "2026-01-01T00:00:00Z";
const MAIN = `variable "tags" {}
resource "a" "b" {
  tags = merge({ team = "nobody" }, var.tags, { at = timestamp() })
}
`;

test.each([
  ["the same tags", { team: "a", at: AT }, "effect"],
  ["another value", { team: "b", at: AT }, undefined],
  ["a tag too many", { team: "a", owner: "x", at: AT }, undefined],
  ["a tag too few", { at: AT }, undefined],
  ["no time", { team: "a", at: "never" }, undefined],
])("an unknown map that had %s", async (_, tags, hides) => {
  const plan = planWith({
    variables: { tags: { value: { team: "a" } } },
    resource_changes: [resource("a.b", "update", { before: { tags }, after: {}, after_unknown: { tags: true } })],
  });
  const { source } = await contextOf({ "main.tf": MAIN });
  expect(recurringIn(plan, source).changes.get("a.b")).toBe(hides);
});
