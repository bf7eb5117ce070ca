import { affected, change, CONFIG, EMPTY_BACKEND, layout, names, s3, stacksOf, touching } from "./in-memory.js";

const withConfig = (config, more) => ({ "app/main.tf": EMPTY_BACKEND, [CONFIG]: config, ...more });

const ENVIRONMENTS = withConfig(`
env: { A: top, B: top }
dirs:
  app:
    tags: [payments]
    var_files: [common.tfvars]
    backend_config: { key: app }
    runner: small
    environments:
      prod: { var_files: [config/prod.tfvars], backend_config: { bucket: prod }, github_environment: prod, env: { B: own } }
      dev: { var_files: [config/dev.tfvars], backend_config: { bucket: dev }, when_modified: { autoplan: false } }
`);

test("environments add to their directory's settings, and keep their order", () => {
  const [prod, dev] = layout(ENVIRONMENTS, { varFiles: ["./input.tfvars"] }).stacks;
  expect(prod).toMatchObject({
    name: "app@prod",
    workspace: "default",
    tags: ["dir:app", "workspace:default", "env:prod", "payments"],
    varFiles: ["common.tfvars", "config/prod.tfvars", "input.tfvars"],
    backendConfig: ["key=app", "bucket=prod"],
    env: { A: "top", B: "own" },
    githubEnvironment: "prod",
    runner: ["small"],
    autoplan: true,
  });
  expect(dev).toMatchObject({ name: "app@dev", githubEnvironment: undefined, autoplan: false });
  expect(dev.lockKey).not.toBe(prod.lockKey);
});

test("a var file affects only the environments that use it", () => {
  expect(touching(ENVIRONMENTS, "app/config/dev.tfvars")).toEqual(["app@dev"]);
  expect(touching(ENVIRONMENTS, "app/common.tfvars")).toEqual(["app@prod", "app@dev"]);
});

test("workspaces are selected unless that is turned off", () => {
  const workspaces = (more) =>
    layout(withConfig(`dirs: { app: { workspaces: { default: {}, eu: {} }, ${more} } }`)).stacks.map(
      ({ name, workspace }) => [name, workspace],
    );
  expect(workspaces("")).toEqual([
    ["app", "default"],
    ["app@eu", "eu"],
  ]);
  expect(workspaces("create_and_select_workspace: false")[1]).toEqual(["app@eu", "default"]);
});

test("the workspace input names the variant", () => {
  expect(layout(withConfig(null), { workspace: "eu" }).stacks).toMatchObject([{ name: "app@eu", workspace: "eu" }]);
  expect(names(withConfig(null), { workspace: "default" })).toEqual(["app"]);
});

describe("variants_from", () => {
  const fromList = (list) =>
    withConfig("dirs: { app: { variants_from: { json: ../tenants.json } } }", { "tenants.json": list });

  test("makes a stack of each var file", () => {
    const config = 'dirs: { app: { variants_from: { var_files: "vars/*.tfvars*", workspace: "w-${VARIANT}" } } }';
    expect(
      layout(withConfig(config, { "app/vars/a.tfvars": "", "app/vars/b.tfvars.json": "{}" })).stacks,
    ).toMatchObject([
      { name: "app@a", workspace: "w-a", varFiles: ["vars/a.tfvars"] },
      { name: "app@b", workspace: "w-b", varFiles: ["vars/b.tfvars.json"] },
    ]);
  });

  test("makes a stack of each entry of a list, which only its own entry affects", () => {
    const edited = { "tenants.json": '["a", {"name": "b", "size": 2}, 3]' };
    expect(affected(fromList('["a", {"name": "b", "size": 1}]'), edited)).toEqual(["app@b", "app@3"]);
  });

  test.each([
    [null, "holds a list"],
    ["{}", "holds a list"],
    ['["a b"]', "not one word"],
    ['["a", "a"]', "two variants named `a`"],
  ])("refuses %s", (list, problem) => expect(() => layout(fromList(list))).toThrow(problem));
});

test("the first matching workflow gives the steps and the engine", () => {
  const { app, other } = stacksOf({
    ...withConfig(`
engine: { name: terraform, version: 1.9.0 }
workflows:
  - { tag_query: "dir:app", engine: { name: tofu }, environment: live, plan: [{ type: plan }] }
  - { tag_query: "app in dir", terraform_version: 1.0.0 }
`),
    "other/main.tf": s3("other"),
  });
  expect(app).toMatchObject({ engine: { name: "tofu", version: undefined }, githubEnvironment: "live" });
  expect(app.steps.plan).toMatchObject([{ type: "plan" }]);
  expect(other.engine).toEqual({ name: "terraform", version: "1.9.0", terragrunt: false });
  expect(other.steps.apply).toMatchObject([{ type: "init" }, { type: "apply" }]);
});

describe("Gitflow", () => {
  const workflow = (query, name) => `
  - tag_query: "${query}"
    plan:
      - { type: env, name: ENVIRONMENT, cmd: [echo, ${name}] }
      - { type: init, extra_args: ["-backend-config=\${ENVIRONMENT}.hcl"] }
      - { type: plan }`;
  const files = withConfig(`
tags:
  dest_branch: { prod: "^main$", dev: "^dev$" }
  branch: { hotfix: "^hotfix/" }
workflows: ${workflow("dest_branch:prod branch:hotfix", "urgent")}${workflow("dest_branch:prod", "prod")}${workflow("dest_branch:dev", "dev")}
`);
  const stackFor = (base, head) => layout(files, { base, head }).stacks[0];

  test("destinations lock apart", () => {
    expect(stackFor("main", "dev")).toMatchObject({ name: "app@prod", lockKey: "app@prod" });
    expect(stackFor("dev", "feature")).toMatchObject({ name: "app@dev", lockKey: "app@dev" });
  });

  test("the head branch may choose the steps, but never the name, the key or the digest", () => {
    const [release, hotfix] = [stackFor("main", "dev"), stackFor("main", "hotfix/1")];
    expect(hotfix.steps.plan[0].cmd).toEqual(["echo", "urgent"]);
    expect(hotfix).toMatchObject({ name: release.name, lockKey: release.lockKey, inputs: release.inputs });
  });

  test("`lock_branch_target` makes the branch the variant, and a tag that decides nothing does not", () => {
    const config = "tags: { dest_branch: { dev: dev } }\ndirs: { app: { lock_branch_target: dest_branch } }";
    expect(names(withConfig(config, { "b/main.tf": s3("b") }), { base: "dev" })).toEqual(["app@dev", "b"]);
  });
});

describe("a change cannot judge itself", () => {
  const guarded = withConfig("dirs: { app: { github_environment: prod, state_id: one, tags: [prod] } }");

  test("the default branch keeps its environment, state id and tags", () => {
    const { app } = stacksOf(withConfig("dirs: { app: { state_id: two, tags: [dev] } }"), { onDefault: guarded });
    expect(app).toMatchObject({ githubEnvironment: "prod", lockKey: "one" });
    expect([app.tags.at(-1), app.ruledAs[0].tags.at(-1)]).toEqual(["dev", "prod"]);
  });

  test("they follow the state to a new name", () => {
    const moved = { "app/main.tf": null, "new/main.tf": EMPTY_BACKEND, [CONFIG]: "dirs: { new: { state_id: one } }" };
    expect(change(guarded, moved).stacks).toMatchObject([
      { stack: { name: "new", githubEnvironment: "prod" }, renamedFrom: "app" },
    ]);
  });

  test("a new stack brings its own", () => {
    const added = { "new/main.tf": s3("new"), [CONFIG]: "dirs: { new: { github_environment: test } }" };
    expect(stacksOf(added, { onDefault: guarded }).new.githubEnvironment).toBe("test");
  });
});
