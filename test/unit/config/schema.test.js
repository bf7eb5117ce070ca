import fc from "fast-check";
import { DEFAULT_CONFIG } from "../../../src/core/domain/config/parse.js";
import { errorsOf, OWN, parse, STATEGRAPH, yaml } from "./files.js";

const HOUR = 3_600_000;

test("the defaults", () => {
  expect(DEFAULT_CONFIG).toMatchObject({
    enabled: true,
    mode: "before-merge",
    locks: { store: "deployments", take: "on-plan", idle_timeout: 72 * HOUR, ledger_ref: "refs/planlock/ledger" },
    plan: { max_age: 24 * HOUR },
    apply: { lock_timeout: 300_000 },
    automerge: { enabled: false, method: "merge" },
    commands: { triggers: [], override_role: "maintain" },
  });
});

test.each([
  ["3d", 72 * HOUR],
  ["1h30m", 1.5 * HOUR],
  ["1.5 Hours", 1.5 * HOUR],
  ["' 1d 12h '", 36 * HOUR],
])("the duration %s", (text, milliseconds) => {
  expect(parse(`plan:\n  max_age: ${text}`).plan.max_age).toBe(milliseconds);
});

test.each(["3", "1h30", "1d 2x", "-1h", "1,5h", "1:30", "soon"])("%s is no duration", (text) => {
  expect(errorsOf(`plan:\n  max_age: ${text}`)).toEqual([expect.stringMatching(/^2: .*a number with a unit/)]);
});

test("only the wait for the backend's lock may be zero", () => {
  expect(errorsOf("apply: { lock_timeout: 0s }\nplan: { max_age: 0s }")).toEqual([
    "2: `plan.max_age` must be longer than zero.",
  ]);
});

test.each([
  "ledger",
  "refs/ledger",
  "refs/a/b c",
  "refs/a/..b",
  "refs/a//b",
  "refs/a/b/",
  "refs/a/b.lock",
  "refs/a/b:c",
])("%s cannot hold the ledger", (ref) => {
  expect(errorsOf(`locks: { ledger_ref: "${ref}" }`)).toEqual([expect.stringContaining("must be a full git ref")]);
});

test.each([
  ["true", { enabled: true, method: "merge" }],
  ["{ enabled: true, method: squash }", { enabled: true, method: "squash" }],
  ["{ enabled: true, merge_strategy: rebase }", { enabled: true, method: "rebase" }],
  ["{ merge_strategy: auto }", { enabled: false, method: "merge" }],
])("automerge: %s", (text, automerge) => {
  expect(parse(`automerge: ${text}`).automerge).toEqual(automerge);
});

test("short forms come out as their long ones", () => {
  const { dirs } = parse(yaml`
    dirs:
      ./app/:
        runner: self-hosted
        when_modified: { depends_on: "dir:network" }
        environments:
          dev:
          stage: { backend_config: stage.hcl }
          prod: { backend_config: { bucket: state, encrypt: true } }
      network:
        when_modified: { depends_on: "" }
  `);
  expect(Object.keys(dirs)).toEqual(["app", "network"]);
  expect(dirs.app.runner).toEqual(["self-hosted"]);
  expect(dirs.app.when_modified.depends_on).toEqual({ tag_query: "dir:network", prune_on_no_change: false });
  expect(dirs.network.when_modified.depends_on).toBeUndefined();
  expect(Object.values(dirs.app.environments).map(({ backend_config }) => backend_config)).toEqual([
    [],
    ["stage.hcl"],
    ["bucket=state", "encrypt=true"],
  ]);
});

test("a workflow gets the steps and fields that it leaves out", () => {
  const [workflow] = parse(yaml`
    workflows:
      - tag_query: ""
        plan:
          - { type: env, name: REGION, cmd: [echo, eu] }
          - { type: env, method: source, cmd: [./env.sh] }
          - { type: plan }
  `).workflows;
  expect(workflow.plan.map(({ method }) => method)).toEqual(["exec", "source", undefined]);
  expect(workflow.apply.map(({ type }) => type)).toEqual(["init", "apply"]);
});

test("every error is listed, in the order of the file", () => {
  const content = yaml`
    workflows:
      - tag_query: prod and
        plan:
          - type: plna
          - type: run
            cmd: make lint
          - { type: env, cmd: [date] }
          - { cmd: [date] }
    locks:
      Store: issues
      take: On-Plan
    automerge: { enabeld: true }
    enabled: yes
    tags:
      branch: { fix: "[a" }
    stack_dirs: []
  `;
  expect(errorsOf(content)).toEqual([
    expect.stringMatching(/^2: `workflows\[0\].tag_query` is not valid. The tag query ends where it needs a tag/),
    "4: `workflows[0].plan[0].type` must be `init`, `plan`, `apply`, `env`, `run` or `oidc`, not `plna`.",
    "6: `workflows[0].plan[1].cmd` must be a list, not `make lint`.",
    "7: `workflows[0].plan[2].name` is missing: it must be text.",
    "8: `workflows[0].plan[3].type` is missing: it must be `init`, `plan`, `apply`, `env`, `run` or `oidc`.",
    "10: Unknown key `Store` in `locks`. Did you mean `store`?",
    "11: `locks.take` must be `on-plan` or `on-apply`, not `On-Plan`.",
    "12: Unknown key `enabeld` in `automerge`. Did you mean `enabled`?",
    "13: `enabled` must be `true` or `false`, not `yes`.",
    expect.stringMatching(/^15: `tags.branch.fix` is not valid. The Lua pattern has a `\[` that is never closed/),
    expect.stringMatching(/^16: Unknown key `stack_dirs`. The nearest valid key is `\w+`/),
  ]);
});

test.each([
  ["dirs: { ../other: {} }", "must be a path inside the repository"],
  ["dirs: { /app: {} }", "must be a path inside the repository"],
  ["dirs: { 'envs\\prod': {} }", "must use `/` between folders"],
  ["dirs: { app: {}, app/: {} }", "is a second entry for `app`"],
  ["dirs: { app: { environments: { a: {} }, workspaces: { b: {} } } }", "can have only one of"],
  ["dirs: { app: { environments: { a@b: {} } } }", "must be one word"],
  ["dirs: { app: { variants_from: {} } }", "must have either `var_files` or `json`"],
  ["dirs: { app: { backend_config: { bucket: [a] } } }", "`dirs.app.backend_config.bucket` must be text"],
  ["dirs: { app: { runner: { a: b } } }", "must be text or a list, not a map"],
  ["workflows: [{ tag_query: '', plan: [{ type: init }] }]", "must have exactly one step of type `plan`"],
  ["workflows: [{ tag_query: '', plan: [{ type: plan }, { type: apply }] }]", "cannot have a step of type `apply`"],
  ["hooks: { plan: { pre: [{ type: apply }] } }", "must be `env`, `run` or `oidc`, not `apply`"],
  ["commands: { triggers: [run it] }", "must be one word"],
  ["mode: sometimes", "must be `before-merge`"],
])("%s is refused", (content, cause) => {
  expect(errorsOf(content)).toEqual([expect.stringContaining(cause)]);
});

test("whatever a file holds, it parses or every error has a line", () => {
  const key = fc.constantFrom(
    ...["dirs", "workflows", "hooks", "all", "pre", "plan", "type", "method", "cmd", "tag_query", "when_modified"],
    ...["depends_on", "automerge", "access_control", "apply_requirements", "checks", "constructor", "__proto__"],
  );
  const { map } = fc.letrec((tie) => ({
    map: fc.dictionary(key, tie("value"), { maxKeys: 3 }),
    value: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom(null, true, 1, "", "env", "oidc", "a\nb"),
      tie("map"),
      fc.array(tie("value"), { maxLength: 2 }),
    ),
  }));
  fc.assert(
    fc.property(map, fc.constantFrom(OWN, STATEGRAPH), (value, path) =>
      errorsOf(JSON.stringify(value), path).every((error) => error.startsWith("1: ")),
    ),
    { seed: 1, numRuns: 500 },
  );
});
