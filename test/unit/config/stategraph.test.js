import { brief, errorsOf, parse, STATEGRAPH, yaml } from "./files.js";

const read = (content) => parse(content, STATEGRAPH);
const refusedPaths = (content) => read(content).refusals.map(({ message }) => message.split("`")[1]);

test("Stategraph's trigger words keep working unless others are set", () => {
  expect(read("").commands.triggers).toEqual(["terrateam", "stategraph"]);
  expect(parse("", ".terrateam/config.yml").commands.triggers).toEqual(["terrateam", "stategraph"]);
  expect(read("commands: { triggers: [TF] }").commands.triggers).toEqual(["tf"]);
});

test("what planlock lacks is a warning, and the rest holds", () => {
  const config = read(yaml`
    cost_estimation: { enabled: true }
    dirs:
      app: { tags: [web], colour: red }
    automerge: { enabled: true, delete_branch: true }
    workflows:
      - tag_query: ""
        plan:
          - { type: slack }
          - { type: init }
          - { type: plan, mode: fast-and-loose }
  `);
  expect(brief(config.warnings)).toEqual([
    expect.stringMatching(/^1: `cost_estimation` is not supported. Run your estimator/),
    expect.stringMatching(/^3: Unknown key `colour` in `dirs.app`/),
    expect.stringMatching(/^4: `automerge.delete_branch` is not supported/),
    expect.stringMatching(/^8: The `slack` step is not supported. List/),
    expect.stringMatching(/^10: `workflows\[0\].plan\[2\].mode` is not supported/),
  ]);
  expect(config).toMatchObject({
    refusals: [],
    dirs: { app: { tags: ["web"] } },
    automerge: { enabled: true },
    workflows: [{ plan: [{ type: "init" }, { type: "plan" }] }],
  });
});

test("a setting that describes what planlock does anyway passes in either file", () => {
  const content = "checkout_strategy: merge\nwhen_modified: { autoapply: false }";
  expect([read(content).warnings, errorsOf(content)]).toEqual([[], []]);
});

test("a wrong value is an error there too", () => {
  expect(errorsOf("indexer: {}\nengine: { name: pulumi }", STATEGRAPH)).toEqual([
    "2: `engine.name` must be `terraform`, `tofu` or `terragrunt`, not `pulumi`.",
  ]);
});

test("an error that a skipped step hid keeps its line", () => {
  const content = "workflows:\n  - tag_query: ''\n    plan: [{ type: slack }]";
  expect(errorsOf(content, STATEGRAPH)).toEqual(["3: `workflows[0].plan` must have exactly one step of type `plan`."]);
});

test.each(["conftest", "checkov", "opa", "gates"])(
  "a %s step refuses applies, and is an error in our own file",
  (type) => {
    const content = `workflows:\n  - tag_query: ""\n    plan:\n      - type: plan\n      - type: ${type}`;
    const expected = [expect.stringContaining(`5: The \`${type}\` step is not supported`)];
    expect(brief(read(content).refusals)).toEqual(expected);
    expect(errorsOf(content)).toEqual(expected);
  },
);

test.each([
  "access_control:",
  "access_control: { enabled: false, unlock: ['team:sre'] }",
  "access_control: { policies: [{ tag_query: '', plan: ['*'], apply: ['role:write'], apply_force: ['team:sre'] }] }",
  "apply_requirements: { create_pending_apply_check: true }",
  "apply_requirements: { checks: { approved: { enabled: true, count: 1 }, status_checks: { enabled: false } } }",
  "apply_requirements: { checks: [{ tag_query: '', approved: { enabled: false, any_of_count: 3 } }] }",
  "apply_requirements: { checks: [{ tag_query: '', approved: { enabled: true, any_of: [], all_of: [] } }] }",
])("%s is taken as it is", (content) => {
  expect(read(content)).toMatchObject({ refusals: [], warnings: [] });
});

test("its rules are enforced, under their older names too", () => {
  const config = read(yaml`
    access_control: { policies: [{ tag_query: dev, apply: ["repo:maintain"], superapproval: ["team:sre"] }] }
    apply_requirements: { checks: { approved: { enabled: true, count: 2, all_of: ["team:SRE"] } } }
  `);
  expect(config).toMatchObject({
    refusals: [],
    access_control: { policies: [{ plan: ["*"], apply: ["repo:maintain"] }] },
    apply_requirements: {
      checks: [{ approved: { count: 2, all_of: ["team:sre"] }, status_checks: { enabled: true } }],
    },
  });
});

test.each([
  ["access_control: { files: { bin/deploy: ['role:admin'] } }", "files"],
  ["access_control: { two_person_rule: true }", "two_person_rule"],
  ["apply_requirements: { checks: [{ tag_query: '', apply_after_merge: { enabled: true } }] }", "apply_after_merge"],
])("%s refuses applies", (content, key) => {
  expect(refusedPaths(content)).toEqual([key]);
});

test("a misspelt section of rules refuses applies", () => {
  expect(brief(read("apply_requirement: {}").refusals)).toEqual([
    "1: Unknown key `apply_requirement`. Did you mean `apply_requirements`?",
  ]);
});

test("safeguards on a workflow or its steps refuse applies", () => {
  const content = yaml`
    workflows:
      - tag_query: ""
        apply_requirements: { checks: [] }
        plan:
          - { type: plan }
          - { type: run, cmd: [./scan], gate: { any_of: ["team:security"] } }
  `;
  expect(refusedPaths(content)).toEqual(["workflows[0].apply_requirements", "workflows[0].plan[1].gate"]);
});

test("Terragrunt's own version is not taken for the engine's", () => {
  const config = read("engine: { name: terragrunt, version: 0.90.0, tf_cmd: tofu, tf_version: 1.10.0 }");
  expect(config.engine).toEqual({ name: "terragrunt", tf_cmd: "tofu", tf_version: "1.10.0" });
  expect(brief(config.warnings)).toEqual([expect.stringContaining("1: `engine.version` is not supported")]);
});

test("Stategraph's own `notifications` is a warning, and no list of receivers", () => {
  const config = read("notifications:\n  policies: []\n");
  expect([config.notifications, brief(config.warnings)]).toEqual([
    [],
    [expect.stringContaining("`notifications` is not supported")],
  ]);
});
