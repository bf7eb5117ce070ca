import fc from "fast-check";
import { cutDiffs } from "../../../src/core/domain/plan/text.js";
import { block, ENGINES, fixture, planOf, planText, recorded, resource, SEEDED } from "./plans.js";

const cut = (engine, name) => cutDiffs(recorded(engine, name), fixture(engine, `${name}.txt`));
const headers = ({ blocks }) => blocks.map(({ text }) => text.split("\n")[0].trim());

describe.each(ENGINES)("%s", (engine) => {
  test("has a block for every change, riskiest first, and none of the prose", () => {
    const diffs = cut(engine, "mixed");
    expect(headers(diffs)).toEqual([
      "# terraform_data.removed will be destroyed",
      '# terraform_data.worker["b"] will be destroyed',
      "# null_resource.database must be replaced",
      expect.stringContaining("# terraform_data.tainted is tainted"),
      expect.stringContaining("# terraform_data.forgotten will"),
      "# terraform_data.updated will be updated in-place",
      "# terraform_data.added will be created",
      "# terraform_data.imported will be imported",
      "# terraform_data.old_name has moved to terraform_data.new_name",
      "Changes to Outputs:",
      "# data.local_file.later will be read during apply",
    ]);
    expect(diffs.blocks[9].text).toBe("Changes to Outputs:\n  ~ size = 1 -> 2");
    expect(JSON.stringify(diffs)).not.toMatch(/Plan:|Warning|Refreshing/);
  });

  test("is not misled by values that look like headers", () => {
    const { blocks } = cut(engine, "lookalikes");
    expect(blocks).toHaveLength(7);
    expect(blocks.filter(({ text }) => /line1.*- item\n +EOT\n.*\n {4}}$/s.test(text))).toHaveLength(4);
  });

  test("tells a deposed object from the current one", () => {
    expect(headers(cut(engine, "deposed"))).toEqual([
      expect.stringMatching(/deposed/),
      expect.stringMatching(/tainted/),
    ]);
  });

  test.each([
    ["errored", ["# terraform_data.a will be created"]],
    ["output-only", ["Changes to Outputs:"]],
    ["check-block", []],
    ["no-changes", []],
  ])("cuts %s", (name, expected) => {
    expect(headers(cut(engine, name))).toEqual(expected);
  });
});

test("an action is in its own block, or in that of the resource that triggers it", () => {
  expect(headers(cut("terraform", "invoke"))).toEqual(["# action.local_command.x will be invoked"]);
  expect(cut("terraform", "action").blocks).toEqual([
    { action: "create", text: expect.stringContaining('action "local_command" "x"') },
  ]);
});

test("the drift section is not taken for the change", () => {
  const text = `Note: Objects have changed\n\n${block("a.b", ["      ~ drifted"])}\n\n${planText([block("a.b")])}`;
  expect(cutDiffs(planOf(resource("a.b", "update")), text).blocks).toEqual([{ action: "update", text: block("a.b") }]);
});

test.each([
  ["missing", planText([block("a.other")])],
  ["there twice", planText([block("a.b"), block("a.b")])],
  ["cut short", planText([block("a.b", ["stray words", "      ~ hidden = 1 -> 2"])])],
  ["in an unknown layout", block("a.b")],
])("a block that is %s gives the whole text", (_, text) => {
  expect(cutDiffs(planOf(resource("a.b", "update")), text)).toEqual({ kind: "whole", text: text.trim() });
});

test("whatever keys and values hold, the blocks come back as they were printed", () => {
  const pieces = ["  # a.b will be created", " has moved to a.b", "Changes to Outputs:", "Plan: ", "}", "\r", "\u2028"];
  const tricky = fc.string({ unit: fc.constantFrom(...pieces, '"', "\\", "]", " (deposed object 1)"), maxLength: 5 });
  const objects = fc.uniqueArray(fc.tuple(tricky, fc.array(tricky)), { selector: ([key]) => key, minLength: 1 });
  const property = fc.property(objects, (objects) => {
    const addresses = objects.map(([key]) => `a.b[${JSON.stringify(key)}]`);
    const indented = (line) => `        ${line}`;
    const blocks = objects.map(([, lines], index) => block(addresses[index], lines.map(indented)));
    const plan = planOf(...addresses.map((address) => resource(address, "update")));
    expect(cutDiffs(plan, planText(blocks)).blocks.map(({ text }) => text)).toEqual(blocks);
  });
  fc.assert(property, SEEDED);
});
