import fc from "fast-check";
import { describeCounts, renderDangers, renderDiffs, riskOf } from "../../../src/core/domain/render/plan.js";
import { ENGINES, planOf, recordedReport, resource, SEEDED, stackOf, summaryOf } from "./plans.js";

const URL = "https://example.com/run";
const size = (markdown) => Buffer.byteLength(markdown);
const recordedStack = (engine, name) => [{ name: "prod/db", report: recordedReport(engine, name) }];
const many = (count, actions, rest) =>
  Array.from({ length: count }, (_, index) => resource(`${actions.replace(",", "_")}.r[${index}]`, actions, {}, rest));
const counts = (...resources) => summaryOf(planOf(...resources)).counts;

test("counts are told, and ranked, riskiest first", () => {
  expect(describeCounts(counts(...many(2, "create"), ...many(1, "delete,create")))).toBe("1 to replace, 2 to add");
  expect(describeCounts(counts())).toBe("no changes");

  const rising = [
    [],
    many(900, "create"),
    many(1, "update"),
    many(900, "delete,create"),
    many(1, "delete"),
    many(2, "delete"),
  ];
  const risks = rising.map((resources) => riskOf(counts(...resources)));
  risks.slice(1).forEach((risk, index) => expect(risk).toBeGreaterThan(risks[index]));
});

describe("renderDangers", () => {
  test.each(ENGINES)("%s: says what is lost and why", (engine) => {
    expect(renderDangers(recordedStack(engine, "mixed"), 65_000).split("\n")).toEqual([
      "> [!CAUTION]",
      "> - `terraform_data.removed` in **prod/db** will be destroyed, because it is no longer in the configuration.",
      '> - `terraform_data.worker["b"]` in **prod/db** will be destroyed, because its key is no longer in `for_each`.',
      '> - `null_resource.database` in **prod/db** will be destroyed, then created again, because `triggers.engine` changes from `"postgres-15"` to `"postgres-16"`.',
      "> - `terraform_data.tainted` in **prod/db** will be destroyed, then created again, because it is tainted.",
      expect.stringMatching(/^> - `terraform_data.forgotten` .* will be removed from the state, but not destroyed/),
    ]);
  });

  test("after an apply it speaks of the past", () => {
    expect(renderDangers(recordedStack("terraform", "action"), 65_000, { tense: "past" })).toBe(
      "> [!CAUTION]\n> `action.local_command.x` in **prod/db** was invoked by the change to `terraform_data.a`.",
    );
  });

  test("is empty when nothing is at stake", () => {
    expect(renderDangers([stackOf("app", many(2, "update"))], 65_000)).toBe("");
  });

  test("drops reasons, then addresses, and counts what it dropped", () => {
    const stacks = [
      stackOf("a", many(2, "delete,create", { action_reason: "replace_because_tainted" })),
      stackOf("b", many(2, "delete", { action_reason: "delete_because_count_index" })),
    ];
    const told = (maxBytes) => renderDangers(stacks, maxBytes);
    const tally = (markdown) => [/\.r\[/g, /because/g].map((what) => markdown.match(what)?.length ?? 0);
    expect([1000, 300, 265, 180].map(told).map(tally)).toEqual([
      [4, 4],
      [4, 1],
      [4, 0],
      [2, 0],
    ]);
    expect(told(180)).toMatch(/`delete\.r\[1\]`.*\n> - \*\*2 more will be replaced\.\*\*$/);
    expect(told(70)).toBe("> [!CAUTION]\n> **2 will be destroyed, 2 will be replaced.**");
  });
});

describe("renderDiffs", () => {
  test.each(ENGINES)("%s: markers move to column 0, and the alignment stays", (engine) => {
    const markdown = renderDiffs(recordedStack(engine, "mixed"), 65_000, URL);
    expect(markdown).toMatch(/^<details><summary>prod\/db: 2 to destroy, 2 to replace, .*<\/summary>\n\n```diff\n/);
    expect(markdown).toContain('\n            name = "web"\n!           size = 1 -> 2\n');
    expect(markdown).toContain('\n-       input  = "old" -> null\n');
    expect(markdown).not.toContain(URL);
  });

  test.each(ENGINES)("%s: a value can neither close the fence nor pass for a removal", (engine) => {
    const markdown = renderDiffs(recordedStack(engine, "lookalikes"), 65_000, URL);
    expect(markdown).toContain("\n````diff\n");
    expect(markdown).toContain("\n            - item\n        EOT\n+       output");
    expect(markdown).not.toContain("\r");
  });

  test("changed lines of a heredoc are coloured", () => {
    const lines = ["      ~ yaml = <<-EOT", "            - kept", "          - - gone", "        EOT"];
    expect(renderDiffs([stackOf("a", many(1, "update"), lines)], 65_000, URL)).toContain(
      "            - kept\n-           - gone\n",
    );
  });

  test("an errored plan does not pass for a complete one", () => {
    expect(renderDiffs(recordedStack("tofu", "errored"), 65_000, URL)).toContain(
      "prod/db: incomplete, the plan failed",
    );
  });

  test("the safest diffs give way first, across stacks", () => {
    const stacks = [stackOf("safe", many(1, "update")), stackOf("risky", [...many(9, "create"), ...many(1, "delete")])];
    const markdown = renderDiffs(stacks, 380, URL);
    expect(markdown.match(/(?<=# )\w+/g)).toEqual(["delete", "update"]);
    expect(markdown.endsWith(`9 diffs did not fit here: see the [full plan](${URL}).`)).toBe(true);
  });

  test("one huge diff does not take the others with it", () => {
    const stacks = [stackOf("huge", many(1, "delete"), [" ".repeat(70_000)]), stackOf("small", many(1, "create"))];
    expect(renderDiffs(stacks, 65_000, URL)).toMatch(/^<details><summary>small.*1 diff did not fit/s);
  });
});

test("at any size both fit, are well formed and account for everything", () => {
  const lines = fc.array(fc.constantFrom("        ```", "        </details>", "      + é = ☃"), { maxLength: 4 });
  const stack = fc.tuple(fc.string(), fc.integer({ min: 1, max: 8 }), fc.nat(8), lines);
  const property = fc.property(fc.array(stack, { minLength: 1, maxLength: 4 }), fc.nat(2500), (shapes, maxBytes) => {
    const stacks = shapes.map(([name, gone, added, lines], index) => {
      const own = (each) => ({ ...each, address: `module.m${index}.${each.address}` });
      return stackOf(name, [...many(gone, "delete"), ...many(added, "create")].map(own), lines);
    });
    const total = (kind) => stacks.reduce((sum, { report }) => sum + report.summary.counts[kind], 0);
    const accounted = (markdown, rest) => markdown.split(".r[").length - 1 + Number(rest.exec(markdown)?.[1] ?? 0);
    const [dangers, diffs] = [renderDangers(stacks, maxBytes), renderDiffs(stacks, maxBytes, URL)];

    expect(Math.max(size(dangers), size(diffs))).toBeLessThanOrEqual(maxBytes);
    if (maxBytes < 100) return;
    expect(accounted(dangers, /\*\*(\d+) (?:more )?will/)).toBe(total("delete"));
    expect(accounted(diffs, /(\d+) diffs? did not/)).toBe(total("delete") + total("create"));
    const folds = /<details><summary>[^<\n]*<\/summary>\n\n(`{3,})diff\n(?:(?!\1).)*\n\1\n\n<\/details>/gs;
    expect(diffs.replace(folds, "").trim()).toMatch(/^(\d+ diffs? did not fit.*)?$/);
  });
  fc.assert(property, SEEDED);
});

test("a plan of 50,000 resources and over 5 MB keeps its destroys", () => {
  const lines = [`      + input = "${"x".repeat(60)}"`];
  const started = performance.now();
  const stacks = [stackOf("big", [...many(49_900, "create"), ...many(100, "delete")], lines)];
  const [dangers, diffs] = [renderDangers(stacks, 20_000), renderDiffs(stacks, 40_000, URL)];

  expect(performance.now() - started).toBeLessThan(60_000);
  expect(size(JSON.stringify(stacks[0].report.diffs))).toBeGreaterThan(5e6);
  expect(dangers.match(/`delete\.r/g)).toHaveLength(100);
  expect(diffs.match(/# delete\.r/g)).toHaveLength(100);
  expect(size(diffs)).toBeLessThanOrEqual(40_000);
  expect(diffs).toContain(URL);
});
