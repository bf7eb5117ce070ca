// The default branch's rules follow a stack through whatever a pull request does to it.
import { describe, expect, test } from "@jest/globals";
import { requirementsOf } from "../../../src/core/domain/rules/requirements.js";
import { filesOfFormer, withEarlierRules } from "../../../src/core/domain/stacks/earlier-rules.js";
import { maySandbox } from "../../../src/core/domain/stacks/sandbox.js";
import { CONFIG, layout, s3, stacksOf } from "./in-memory.js";

const RULES = {
  dirs: { prod: { promote_from: "dir:stage", github_environment: "live" } },
  sandbox: { tag_query: "dir:stage" },
  apply_requirements: { checks: [{ tag_query: "prod in dir", approved: { any_of_count: 2 } }, { tag_query: "" }] },
};
const onDefault = { [CONFIG]: JSON.stringify(RULES), "stage/main.tf": s3("stage"), "prod/main.tf": s3("prod") };
const rules = layout(onDefault).config;

/** A pull request that has these directories, each on the named state, and this configuration. */
const proposed = (states, config = {}) =>
  stacksOf(
    {
      [CONFIG]: JSON.stringify(config),
      ...Object.fromEntries(Object.entries(states).map(([dir, state]) => [`${dir}/main.tf`, s3(state)])),
    },
    { onDefault },
  );

const GAINS_A_STEP = {
  workflows: [
    { tag_query: "", plan: [{ type: "env", name: "TF_WORKSPACE", cmd: ["true"] }, { type: "init" }, { type: "plan" }] },
  ],
};

describe.each([
  ["drops every rule", { stage: "stage", prod: "prod" }, {}, "prod", "stage"],
  ["moves stage", { staging: "stage", prod: "prod" }, {}, "prod", "staging"],
  ["moves prod", { stage: "stage", live: "prod" }, {}, "live", "stage"],
  ["moves both, and changes their lock keys", { a: "stage", b: "prod" }, GAINS_A_STEP, "b", "a"],
  ["moves prod to where it ignores it", { stage: "stage", old: "prod" }, { ignore: ["old"] }, "old", "stage"],
  ["swaps their names", { prod: "stage", stage: "prod" }, {}, "stage", "prod"],
])("a pull request that %s", (_, states, config, prod, stage) => {
  const stacks = proposed(states, config);

  test("keeps the promotion order and the GitHub environment", () => {
    expect(stacks[prod]).toMatchObject({ promotedFrom: [stage], githubEnvironment: "live" });
    expect(stacks[stage].promotedFrom).toEqual([]);
  });

  test("keeps the requirements, and the files for which code owners are asked", () => {
    const { quorums, impossible } = requirementsOf(rules, stacks[prod], {}, undefined);
    expect([Math.max(...quorums.map(({ count }) => count)), impossible]).toEqual([2, []]);
    expect([...filesOfFormer(stacks[prod], layout(onDefault))]).toContain("prod/main.tf");
  });

  test("gets no sandbox of prod", () => {
    expect(maySandbox(rules, Object.values(stacks))).not.toContain(prod);
  });
});

test("a promotion that matches no stack any more refuses, whatever takes its place", () => {
  const { prod } = proposed({ other: "other", prod: "prod" }, { dirs: { prod: { promote_from: "dir:other" } } });
  expect(requirementsOf(rules, prod, {}, undefined).impossible).toEqual([
    { kind: "promotion-unmatched", stacks: ["prod"] },
  ]);
});

test("a merge that reverses an order is applied in the older one, and in the older GitHub environment", () => {
  const merged = layout({ ...onDefault, [CONFIG]: "dirs: { stage: { promote_from: 'dir:prod' } }" });
  const earlier = layout(onDefault).stacks.map((stack) => [stack.name, [{ stack, rules: { kind: "known" } }]]);

  const { stacks } = withEarlierRules(merged, new Map(earlier));

  expect(stacks.map(({ name, promotedFrom, githubEnvironment }) => [name, promotedFrom, githubEnvironment])).toEqual([
    ["prod", ["stage"], "live"],
    ["stage", [], undefined],
  ]);
});
