import { readFileSync } from "node:fs";
import { withoutValues } from "../../../src/core/domain/plan/addresses-only.js";
import { sharedChanges } from "../../../src/core/domain/plan/alike.js";
import { COMMENT_BYTES, renderComment } from "../../../src/core/domain/render/comment.js";
import { renderOverview } from "../../../src/core/domain/render/overview.js";
import { renderDangers, renderDiffs } from "../../../src/core/domain/render/plan.js";
import { ENGINES, recordedReport } from "./plans.js";
import { alarm, bucket, change, logsAndQueue, pageWith, queue, retention, stackWith, TWELVE, UPDATED } from "./wide.js";

const overview = (stacks) => renderOverview(stacks, 4000).split("\n").slice(2);
const titles = (stacks) => renderDiffs(stacks, 60_000, "url").match(/(?<=<summary>).*(?=<\/summary>)/g);
const twelve = (changesOf) => TWELVE.map((name) => stackWith(name, ...changesOf(name)));
const comment = (stacks) => renderComment(pageWith(stacks), COMMENT_BYTES);
const LOGS = "`aws_cloudwatch_log_group.logs` changes `retention_in_days` 7 →";

describe("the same change in many stacks", () => {
  test("is said once, and the stack that does more stands out", () => {
    expect(overview(logsAndQueue())).toEqual([
      `- ${LOGS} 30 in all 12 stacks.`,
      "- Only **prod/billing**, in addition: `aws_sqs_queue.jobs` will be destroyed, then created again.",
    ]);
    expect(titles(logsAndQueue())).toEqual([
      "prod/billing, besides what it shares: 1 to replace",
      "all 12 stacks, each: 1 to update",
    ]);
    expect(comment(logsAndQueue()).match(/7 -> 30/g)).toHaveLength(1);
  });

  test("is in the README as it is written", () => {
    const readme = readFileSync(new URL("../../../README.md", import.meta.url), "utf8");
    const sample = renderOverview(logsAndQueue(), 4000).replace(/^/gm, "> ").replace(/ $/gm, "");
    expect(readme).toContain(sample);
  });

  test("does not take in a stack with another value", () => {
    const stacks = twelve((name) => [retention(name, name === "prod/web" ? 3 : 30)]);
    expect(overview(stacks)).toEqual([
      `- ${LOGS} 30 in 11 stacks (not **prod/web**).`,
      `- Only **prod/web** differs: ${LOGS} 3.`,
    ]);
    expect(renderDiffs(stacks, 60_000, "url").match(/7 -> \d+/g)).toEqual(["7 -> 30", "7 -> 3"]);
  });

  test("says so where each has its own value, and shows every one", () => {
    const stacks = twelve((name) => [alarm(`${name}-alarms`)]);
    expect(overview(stacks)).toEqual([
      "- `aws_sns_topic.alarms` will be created in all 12 stacks, **with different values of `name`**.",
    ]);
    for (const name of TWELVE) expect(comment(stacks)).toContain(`"${name}-alarms"`);
  });

  test("is one line of the caution, which still counts every object", () => {
    const stacks = TWELVE.slice(0, 3).map((name) => stackWith(name, queue(name)));
    expect(renderDangers(stacks, 4000)).toMatch(
      /^.*\n> `\S+` in \*\*dev\/api\*\*, \S+ and \S+ will be destroyed[^\n]*$/,
    );
    expect(renderDangers(stacks, 70)).toContain("**3 will be replaced.**");
  });

  test("says where they are, if there are too many to name", () => {
    const caution = (name) =>
      renderDangers(
        Array.from({ length: 13 }, (_, index) => stackWith(name(index), queue("q"))),
        4000,
      );
    expect(caution((index) => `${index % 2 ? "prod" : "dev"}/s${index}`)).toContain(
      "in 13 stacks in `dev/` and `prod/` will",
    );
    expect(caution((index) => `s${index}`)).toContain("in 13 stacks (**s0** and others) will");
  });

  test("does not swallow a second destroy whose masked address looks the same", () => {
    const { report } = stackWith("a", bucket("a", 'aws_s3_bucket.old["***"]'));
    const twice = {
      summary: { ...report.summary, changes: [...report.summary.changes, ...report.summary.changes] },
      diffs: { kind: "cut", blocks: [...report.diffs.blocks, ...report.diffs.blocks] },
    };
    const stacks = [
      { name: "a", report },
      { name: "b", report: twice },
    ];
    expect(sharedChanges(stacks).map((each) => each.stacks.map(({ name }) => name))).toEqual([["a", "b"], ["b"]]);
    expect(renderDangers(stacks, 4000).match(/will be destroyed/g)).toHaveLength(2);
  });

  test("keeps a text as it is, and names the entry of a map", () => {
    const lines = ["      ~ labels = {", '          ~ "owner" = "@a*" -> "<b>"', "        }"];
    expect(overview(twelve(() => [change("a.b", "update", UPDATED, lines)]))).toEqual([
      '- `a.b` changes `labels.owner` `"@a*"` → `"<b>"` in all 12 stacks.',
    ]);
  });

  test("claims nothing about values that are hidden", () => {
    const secret = twelve((name) => [retention(name, 30, ["      ~ kms_key_id = (sensitive value)"])]);
    expect(overview(secret)).toEqual([`- ${LOGS} 30 and \`kms_key_id\` in all 12 stacks. Hidden values may differ.`]);

    const bare = logsAndQueue().map(({ name, report }) => ({ name, report: withoutValues(report) }));
    expect(overview(bare)[0]).toBe(
      "- `aws_cloudwatch_log_group.logs` will be updated in place in all 12 stacks. Hidden values may differ.",
    );
    expect(comment(bare)).not.toMatch(/retention|`true`|\/logs/);
  });

  test("leaves room for the odd one among 300 stacks", () => {
    const names = [...Array.from({ length: 299 }, (_, index) => `team-${index}/app`), "prod/billing"];
    const text = comment(logsAndQueue(names));
    expect(text).toContain("| 299 stacks, each |  |  | 1 |  |  | Saved |");
    expect(text.split("<details>")[0]).toContain("| `prod/billing` |  | **1** | 1 |");
    expect(text).not.toContain("did not fit");
  });
});

const nested = (name, value) => [
  "      ~ setting {",
  `            name  = "${name}"`,
  `          ~ value = 1 -> ${value}`,
  "        }",
];
const heredoc = (was) => ["      ~ script = <<-EOT", `          ~ a = ${was} -> (known after apply)`, "        EOT"];
const tags = (name, team) => [
  "      ~ tags = {",
  `            "Name" = "${name}"`,
  `          + "Team" = "${team}"`,
  "        }",
];

test.each([
  ["ids", 1, ['        id = "a"'], ['        id     = "b"']],
  [
    "what is computed anew",
    1,
    ['      ~ arn = "a" -> (known after apply)'],
    ['      ~ arn = "b" -> (known after apply)'],
  ],
  ["a Name tag that stays", 1, tags("a", "x"), tags("b", "x")],
  ["a new tag's value", 2, tags("a", "x"), tags("a", "y")],
  ["a name that changes", 2, ['      ~ name = "a" -> "x"'], ['      ~ name = "a" -> "y"']],
  ["the old value", 2, ["      ~ size = 1 -> 5"], ["      ~ size = 9 -> 5"]],
  ["which nested block changes", 2, nested("a", 2), nested("b", 2)],
  ["a heredoc that imitates a diff", 2, heredoc(1), heredoc(2)],
  [
    "a text that imitates an unknown",
    2,
    ['      ~ a = "1 -> (known after apply)"'],
    ['      ~ a = "2 -> (known after apply)"'],
  ],
  [
    "what forces a replacement",
    2,
    ["      ~ a = 1 -> (known after apply) # forces replacement"],
    ["      ~ a = 1 -> (known after apply)"],
  ],
])("two diffs that differ in %s are %i", (_, count, ...bodies) => {
  const stacks = bodies.map((body, index) => stackWith(`s${index}`, change("a.b", "update", UPDATED, body)));
  expect(sharedChanges(stacks)).toHaveLength(count);
});

describe.each(ENGINES)("with plans of %s", (engine) => {
  const mixed = recordedReport(engine, "mixed");
  const edited = (edit, keeps = () => true) => ({
    summary: { ...mixed.summary, changes: mixed.summary.changes.filter(keeps) },
    diffs: {
      kind: "cut",
      blocks: mixed.diffs.blocks.filter(keeps).map((block) => ({ ...block, text: edit(block.text) })),
    },
  });

  test("other ids make no other change, except of what is imported", () => {
    const other = edited((text) => (text.includes("forgotten") ? text : text.replace(/( id += ")/, "$1other-")));
    const apart = sharedChanges([
      { name: "a", report: mixed },
      { name: "b", report: other },
    ]).filter(({ stacks }) => stacks.length === 1);
    expect(apart.map(({ changes }) => changes[0].address)).toEqual(Array(2).fill("terraform_data.imported"));
  });

  const app = { name: "app", report: edited(String, ({ action }) => action === "forget") };
  const [, id] = /id += "(.*)"/.exec(app.report.diffs.blocks[0].text);
  const importing = (name, edit) => ({ name, report: edited(edit, ({ action }) => action === "import") });
  const data = importing("data", (text) => text.replace("existing", id));

  test("an object that one stack forgets and another imports moves", () => {
    expect(comment([app, data])).toContain(
      "> [!NOTE]\n> `terraform_data.forgotten` moves from **app** to **data**, as `terraform_data.imported`.",
    );
    expect(comment([app, data])).not.toContain("CAUTION");
  });

  test.each([
    ["another id", [importing("data", String)]],
    [
      "another type",
      [importing("data", (text) => text.replace("existing", id).replace('"terraform_data"', '"other"'))],
    ],
    ["two imports", [data, { ...data, name: "more" }]],
    ["only addresses", [{ name: "data", report: withoutValues(data.report) }]],
  ])("the caution stays with %s", (_, others) => {
    expect(comment([app, ...others])).toMatch(/CAUTION\]\n.*forgotten.*removed from the state/);
  });
});
