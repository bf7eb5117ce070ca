import fc from "fast-check";
import { parse as parseYaml } from "yaml";
import { fromAtlantis } from "../../../src/core/domain/setup/proposal.js";
import { parse, yaml } from "../config/files.js";

/** What `init` would write, once it has proved to be a valid configuration, and its notes as `line: note`. */
function convert(content, { files = [], roots = [] } = {}) {
  const all = ["app/main.tf", "db/main.tf", "network/main.tf", ...files];
  const { text, notes } = fromAtlantis({ path: "atlantis.yaml", bytes: Buffer.from(content) }, all, roots);
  parse(text);
  return { ...parseYaml(text), notes: notes[0].text.split("\n- atlantis.yaml:").slice(1) };
}

const withSteps = (plan, apply = "[apply]") =>
  convert(yaml`
    projects: [{ dir: app, workspace: prod, workflow: custom }]
    workflows:
      custom:
        plan: { steps: ${plan} }
        apply: { steps: ${apply} }
  `);

test("projects become directories, and Atlantis's settings ours", () => {
  const content = yaml`
    version: 3
    automerge: yes
    repo_locks: { mode: on_apply }
    projects:
      - &project { name: web, dir: ./app/, terraform_version: v1.10, terraform_distribution: opentofu }
      - { <<: *project, name: db, dir: db, autoplan: { enabled: false } }
  `;
  expect(convert(content)).toEqual({
    engine: { name: "tofu", version: "1.10" },
    automerge: true,
    dashboard: true,
    locks: { take: "on-apply" },
    commands: { triggers: ["atlantis"] },
    dirs: { app: { tags: ["web"] }, db: { tags: ["db"], when_modified: { autoplan: false } } },
    notes: [],
  });
});

test("projects in one directory are workspaces, with the var file that Atlantis passes by convention", () => {
  const { dirs } = convert("projects: [{ dir: app }, { dir: app, workspace: prod }]", {
    files: ["app/env/prod.tfvars"],
  });
  expect(dirs.app).toEqual({ workspaces: { default: {}, prod: { var_files: ["env/prod.tfvars"] } } });
});

test("projects that share a workspace are environments, each with its own backend and variables", () => {
  const { dirs, workflows } = convert(yaml`
    projects:
      - { name: dev, dir: app, workflow: named }
      - { name: prod, dir: app, workflow: named }
    workflows:
      named:
        plan:
          steps:
            - init: { extra_args: [-backend-config=$PROJECT_NAME.hcl] }
            - plan: { extra_args: [-var-file, "\${PROJECT_NAME}.tfvars", -lock=false] }
  `);
  expect(dirs.app.environments).toEqual({
    dev: { tags: ["dev"], var_files: ["dev.tfvars"], backend_config: ["dev.hcl"] },
    prod: { tags: ["prod"], var_files: ["prod.tfvars"], backend_config: ["prod.hcl"] },
  });
  expect(workflows).toBeUndefined();
});

test("roots that Atlantis did not plan are ignored, unless it discovered them", () => {
  const roots = ["app", "db"];
  expect(convert("projects: [{ dir: app }]", { roots }).dirs).toEqual({ app: {}, db: { ignore: true } });
  const discovering = convert("autodiscover: { mode: enabled, ignore_paths: [old/**] }\nprojects: [{ dir: app }]", {
    roots,
  });
  expect([discovering.dirs, discovering.ignore]).toEqual([{ app: {} }, ["old/**"]]);
  expect(convert("version: 3", { roots }).dirs).toBeUndefined();
});

test("a glob is a project for each directory with code", () => {
  const files = ["envs/a/main.tf", "envs/b/terragrunt.hcl", "envs/c/README.md"];
  expect(Object.keys(convert("projects: [{ dir: envs/* }]", { files }).dirs)).toEqual(["envs/a", "envs/b"]);
});

test("patterns start at the repository's root, and one that names a directory covers it", () => {
  const content = `projects: [{ dir: app, autoplan: { when_modified: ["*.tf", ../modules/, "*.json", "!../**/*.md"] } }]`;
  const { dirs } = convert(content, { files: ["modules/vpc/main.tf"] });
  expect(dirs.app.when_modified.file_patterns).toEqual(["modules/**", "app/*.json", "!**/*.md"]);
});

test("dependencies and execution order groups give an order, and pull nothing in", () => {
  const { dirs } = convert(yaml`
    projects:
      - { name: core network, dir: network, execution_order_group: -1 }
      - { name: db, dir: db }
      - { name: app, dir: app, depends_on: [core network], execution_order_group: 10 }
  `);
  expect(dirs.network).toEqual({ tags: ["core network", "group:-1"] });
  expect([dirs.db, dirs.app].map((dir) => dir.when_modified.depends_on)).toEqual([
    { tag_query: "group:-1", prune_on_no_change: true },
    { tag_query: '"core network" or group:0', prune_on_no_change: true },
  ]);
});

test("the commonest engine is the default, and each other gets a workflow", () => {
  const { engine, dirs, workflows } = convert(yaml`
    projects:
      - { dir: network, terraform_version: 1.9.8 }
      - { dir: app, terraform_version: 1.5.7 }
      - { dir: db, terraform_version: 1.5.7 }
  `);
  const tag = "workflow:default-terraform-1.9.8";
  expect(engine).toEqual({ name: "terraform", version: "1.5.7" });
  expect(dirs).toEqual({ network: { tags: [tag] }, app: {}, db: {} });
  expect(workflows).toEqual([{ tag_query: tag, engine: { name: "terraform", version: "1.9.8" } }]);
});

test.each([
  ["a project that names none", "projects: [{ dir: app, terraform_version: 1.5.7 }, { dir: db }]"],
  [
    "the roots that are discovered",
    "autodiscover: { mode: enabled }\nprojects: [{ dir: app, terraform_version: 1.5.7 }]",
  ],
])("one project's version is not that of %s", (_, content) => {
  const { engine, workflows } = convert(content);
  expect(engine).toEqual({ name: "terraform" });
  expect(workflows).toMatchObject([{ engine: { version: "1.5.7" } }]);
});

test("arguments are split as Atlantis's shell would, and the apply initialises as the plan did", () => {
  const { dirs, workflows } = withSteps(
    `[init: { extra_args: ['-backend-config="key=a b"', -upgrade] }, plan: { extra_args: ["-var 'x=y z'"] }]`,
  );
  const init = { type: "init", extra_args: ["-upgrade"] };
  expect(dirs.app.workspaces.prod.backend_config).toEqual(["key=a b"]);
  expect(workflows[0].plan).toEqual([init, { type: "plan", extra_args: ["-var", "x=y z"] }]);
  expect(workflows[0].apply).toEqual([init, { type: "apply" }]);
});

test("scripts keep their shell, with Atlantis's variables translated", () => {
  const { dirs, workflows, notes } = withSteps(
    "[env: { name: A, value: a }, env: { name: B, command: date }, init, plan, run: scan $PLANFILE $WORKSPACE $A $B $PULL_NUM]",
  );
  expect(dirs.app.workspaces.prod.env).toEqual({ A: "a" });
  expect(workflows[0].plan).toEqual([
    { type: "env", name: "B", cmd: ["sh", "-c", "date"] },
    { type: "init" },
    { type: "plan" },
    { type: "run", cmd: ["sh", "-c", "scan ${PLANLOCK_PLAN_FILE} prod a ${B} $PULL_NUM"], capture_output: true },
  ]);
  expect(notes).toEqual([expect.stringMatching(/^4: This step fails unless `PULL_NUM` is set/)]);
});

test("a script that plans or applies gives way to planlock's own steps", () => {
  const { dirs, workflows, notes } = withSteps(
    "[run: terraform$ATLANTIS_TERRAFORM_VERSION plan -out $PLANFILE -var-file $WORKSPACE.tfvars | tee log, plan]",
    "[run: terragrunt apply $PLANFILE]",
  );
  expect([dirs.app.workspaces.prod, workflows]).toEqual([{ var_files: ["prod.tfvars"] }, undefined]);
  expect(notes).toEqual([expect.stringMatching(/^4: This step ran the engine itself.*Also on 1 other line/)]);
});

test("all that is left out is listed once, and what was switched off is not", () => {
  const { notes } = convert(yaml`
    parallel_plan: true
    parallel_apply: false
    projects:
      - { dir: app, branch: /main/, workflow: theirs }
      - { dir: db, branch: /main/, workflow: ours, apply_requirements: [approved, mergeable] }
      - { dir: gone }
    workflows:
      ours:
        plan: { steps: [multienv: ./env.sh, init, plan] }
        policy_check: { steps: [show, policy_check] }
  `);
  expect(notes).toEqual([
    expect.stringMatching(/^1: `parallel_plan` was left out/),
    expect.stringMatching(/^4: `branch` was left out.*Also on 1 other line/),
    expect.stringMatching(/^4: The workflow `theirs` is defined on the Atlantis server/),
    expect.stringMatching(/^5: `mergeable` also waits/),
    expect.stringMatching(/^6: This project was left out: `gone`/),
    expect.stringMatching(/^9: The `multienv` step was left out/),
    expect.stringMatching(/^10: `policy_check` was left out/),
  ]);
});

test("a file that Atlantis would refuse is refused with its line", () => {
  expect(() => convert("projects:\n  - name: app")).toThrow("atlantis.yaml:2: `projects[0].dir` is missing");
});

test("every project comes out as one stack in its own workspace", () => {
  const project = fc.record(
    {
      dir: fc.constantFrom("app", "db"),
      workspace: fc.constantFrom("default", "prod", "eu prod"),
      name: fc.constantFrom("a", "a/b", "a-b", "or", "it's"),
      terraform_version: fc.constantFrom("1.5.7", "1.9.0"),
    },
    { requiredKeys: ["dir", "workspace"] },
  );
  fc.assert(
    fc.property(fc.array(project, { minLength: 1 }), (projects) => {
      const stacks = Object.entries(convert(JSON.stringify({ projects })).dirs).flatMap(([dir, entry]) => {
        const inEnvironments = Object.values(entry.environments ?? { sole: {} }).map((e) => e.workspace ?? "default");
        return (entry.workspaces ? Object.keys(entry.workspaces) : inEnvironments).map((name) => `${dir}@${name}`);
      });
      expect(stacks.sort()).toEqual(projects.map(({ dir, workspace }) => `${dir}@${workspace}`).sort());
    }),
    { seed: 1, numRuns: 100 },
  );
});
