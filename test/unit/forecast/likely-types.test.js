import { likelyType } from "../../../src/core/domain/forecast/likely-types.js";
import { literalOf } from "../../../src/core/domain/forecast/literals.js";

const SET = ["set", "string"];

test.each([
  ["a set stays a set, whose length is then unknown", ["a", null], [false, true], SET, 'toset(["a", uuid()])'],
  ["a list keeps its length", ["a", null], [false, true], ["list", "string"], '["a", jsondecode(uuid())]'],
  [
    "the known parts keep their types",
    { zones: ["a"], tags: { a: "b" } },
    { id: true },
    ["object", { id: "string", zones: SET, tags: ["map", "string"] }],
    '{"zones" = toset(["a"]), "tags" = tomap({"a" = "b"}), "id" = jsondecode(uuid())}',
  ],
  ["elements of another type are not converted", [1, null], [false, true], SET, "[1, jsondecode(uuid())]"],
  ["nor is a value of another shape", { a: "b" }, { id: true }, SET, '{"a" = "b", "id" = jsondecode(uuid())}'],
  ["a new output has no earlier type", ["a", null], [false, true], null, '["a", jsondecode(uuid())]'],
])("in an output that is partly unknown, %s", (_, value, unknown, earlier, expected) => {
  expect(literalOf({ value, unknown, type: likelyType(value, unknown, earlier) })).toBe(expected);
});
