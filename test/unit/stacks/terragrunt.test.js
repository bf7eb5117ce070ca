import { backendIdentity } from "../../../src/core/domain/stacks/backend.js";
import { calls, EMPTY_BACKEND, names, s3, stacksOf, touching, warnings } from "./in-memory.js";

const INCLUDE = 'include "root" {\n  path = find_in_parent_folders()\n  expose = true\n}\n';
const source = (expression) => `terraform {\n  source = ${expression}\n}\n`;
const locals = (...lines) => `locals {\n${lines.join("\n")}\n}\n`;
const remoteState = (bucket) =>
  `remote_state {\n  backend = "s3"\n  config = {\n    bucket = ${bucket}\n    key = "\${path_relative_to_include()}/state"\n  }\n}\n`;
const stateAt = (bucket, key) => backendIdentity("s3", { bucket, key }, "default");

const LIVE = {
  "live/terragrunt.hcl":
    locals(
      'env = read_terragrunt_config(find_in_parent_folders("env.hcl"))',
      'modules = "${get_repo_root()}/modules"',
    ) + remoteState('"state-${local.env.locals.name}"'),
  "live/dev/env.hcl": locals('name = yamldecode(file("names.yml")).name'),
  "live/dev/names.yml": "name: dev",
  "live/dev/net/terragrunt.hcl": INCLUDE + source('"../../../modules//net"'),
  "live/dev/app/terragrunt.hcl":
    INCLUDE + source('"${include.root.locals.modules}//app"') + 'dependency "net" {\n  config_path = "../net"\n}',
  "live/prod/env.hcl": locals('name = "prod"'),
  "live/prod/dns/terragrunt.hcl": INCLUDE + source('"git::https://example.com/dns.git?ref=${get_env("V")}"'),
  "modules/net/main.tf": EMPTY_BACKEND,
  "modules/app/main.tf": "",
};

test("units are stacks; their parent and their sources are not", () => {
  expect(names(LIVE)).toEqual(["live/dev/app", "live/dev/net", "live/prod/dns"]);
  expect(stacksOf(LIVE)["live/dev/app"]).toMatchObject({ engine: { terragrunt: true }, dependsOn: ["live/dev/net"] });
  expect(warnings(LIVE)).toEqual([]);
});

test.each([
  ["live/terragrunt.hcl", ["live/dev/net", "live/prod/dns", "live/dev/app"]],
  ["live/dev/names.yml", ["live/dev/net", "live/dev/app"]],
  ["live/prod/env.hcl", ["live/prod/dns"]],
  ["modules/net/main.tf", ["live/dev/net", "live/dev/app"]],
  ["modules/app/main.tf", ["live/dev/app"]],
  ["live/dev/app/extra.tf", ["live/dev/app"]],
  ["live/prod/dns/zone.json", ["live/prod/dns"]],
  ["live/prod/dns/README.md", []],
  ["modules/unused/main.tf", []],
])("%s affects %j", (path, stacks) => expect(touching(LIVE, path)).toEqual(stacks));

test("a script that configures the units may read what lies above each", () => {
  const running = (...words) => ({
    "live/terragrunt.hcl": locals(`all = jsondecode(run_cmd(${words.join()}))`),
    "live/locals.py": "",
    "live/dev/app/terragrunt.hcl": INCLUDE,
    "live/prod/app/terragrunt.hcl": INCLUDE,
  });
  const files = running('"${get_parent_terragrunt_dir()}/locals.py"', "get_original_terragrunt_dir()");
  expect(touching(files, "live/dev/account.json")).toEqual(["live/dev/app"]);
  for (const path of ["live/dev/README.md", "package.json"]) expect(touching(files, path)).toEqual([]);
  expect(warnings(files)).toEqual([expect.stringMatching(/^live\/terragrunt.hcl:2 What this script reads/)]);
  expect(touching(running('"whoami"'), "live/dev/account.json")).toEqual([]);
});

describe("the lock key", () => {
  const keyUnder = (parent) => stacksOf({ "terragrunt.hcl": parent, "a/terragrunt.hcl": INCLUDE }).a.lockKey;

  test("comes from `remote_state`, evaluated for each unit", () => {
    expect(stacksOf(LIVE)["live/dev/net"].lockKey).toBe(stateAt("state-dev", "dev/net/state"));
    expect(stacksOf(LIVE)["live/prod/dns"].lockKey).toBe(stateAt("state-prod", "prod/dns/state"));
  });

  test("comes from a generated backend", () => {
    const parent = `generate "backend" {\n  contents = <<EOF\n${s3("${path_relative_to_include()}")}EOF\n}`;
    expect(keyUnder(parent)).toBe(stateAt("state", "a"));
  });

  test.each([
    remoteState('get_env("BUCKET", "default")'),
    remoteState("basename(get_repo_root())"),
    locals("a = local.b", "b = local.a") + remoteState("local.a"),
    `${remoteState('"b"')}terraform {\n  extra_arguments "x" {\n    arguments = ["-backend-config=key=k"]\n  }\n}`,
  ])("is the name under %s", (parent) => expect(keyUnder(parent)).toBe("a"));
});

test("a parent that no unit includes yet is not a stack, but a bare file beside code is", () => {
  expect(names({ "a/terragrunt.hcl": remoteState('"b"'), "b/terragrunt.hcl": "", "b/main.tf": "" })).toEqual(["b"]);
});

test("a source that the environment chooses is followed both ways, and no further", () => {
  const choice = '"${get_env("E") == "prod" ? "git::https://example.com/x//a?ref=${get_env("V")}" : "../modules//a"}"';
  const files = { "a/terragrunt.hcl": source(choice) };
  expect(touching(files, "modules/a/main.tf")).toEqual(["a"]);
  expect(touching(files, "modules/b/main.tf")).toEqual([]);
});

test("a source that cannot be told could be any module", () => {
  const files = { "a/terragrunt.hcl": source('run_cmd("where")') };
  expect(touching(files, "modules/b/main.tf")).toEqual(["a"]);
  expect(warnings(files)).toEqual([expect.stringMatching(/^a\/terragrunt.hcl:1 This source is not known/)]);
});

test("an optional file that is in no parent folder is no doubt, until it appears", () => {
  const optional = 'region = try(read_terragrunt_config(find_in_parent_folders("region.hcl")).locals.name, "eu")';
  const files = { "terragrunt.hcl": locals(optional) + remoteState("local.region"), "a/terragrunt.hcl": INCLUDE };
  expect(warnings(files)).toEqual([]);
  expect(stacksOf(files).a.lockKey).toBe(stateAt("eu", "a/state"));
  expect(touching(files, "region.hcl")).toEqual(["a"]);
});

test("a file that the environment names could be any like it, but not another unit", () => {
  const unit =
    source('"tfr:///a/b/c"') + locals('e = read_terragrunt_config(find_in_parent_folders("${get_env("E")}.hcl"))');
  const files = { "live/a/terragrunt.hcl": unit, "live/b/terragrunt.hcl": source('"tfr:///a/b/c"') };
  expect(touching(files, "prod.hcl")).toEqual(["live/a"]);
  expect(touching(files, "live/b/terragrunt.hcl")).toEqual(["live/b"]);
});

test("var files in `extra_arguments` count, present or not", () => {
  const args =
    'optional_var_files = ["${get_parent_terragrunt_dir()}/common.tfvars"]\narguments = ["-var-file=${get_repo_root()}/v/x"]';
  const files = {
    "terragrunt.hcl": `terraform {\n  extra_arguments "v" {\n${args}\n  }\n}`,
    "a/terragrunt.hcl": INCLUDE,
  };
  expect(touching(files, "common.tfvars")).toEqual(["a"]);
  expect(touching(files, "v/x")).toEqual(["a"]);
});

test("dependencies come from includes and from JSON, unless they are disabled", () => {
  const remote = source('"tfr:///a/b/c"');
  const stacks = stacksOf({
    "terragrunt.hcl": 'dependencies {\n  paths = ["../net"]\n}',
    "net/terragrunt.hcl": remote,
    "a/terragrunt.hcl": `${INCLUDE}dependency "b" {\n  config_path = "../b"\n  enabled = false\n}`,
    "b/terragrunt.hcl.json": JSON.stringify({
      terraform: { source: "tfr:///a/b/c" },
      dependency: { a: { config_path: "${get_terragrunt_dir()}/../a" } },
    }),
  });
  expect([stacks.a.dependsOn, stacks.b.dependsOn]).toEqual([["net"], ["a"]]);
});

test("configurations that read each other do not loop", () => {
  const reads = (file) => locals(`x = read_terragrunt_config("${file}").locals.x`);
  const files = { "a/terragrunt.hcl": source("local.x") + reads("b.hcl"), "a/b.hcl": reads("terragrunt.hcl") };
  expect(touching(files, "a/b.hcl")).toEqual(["a"]);
});

test("a unit's own code calls its modules from the source", () => {
  const files = { ...LIVE, "live/dev/app/more.tf": calls("../more"), "modules/more/main.tf": "" };
  expect(touching(files, "modules/more/main.tf")).toEqual(["live/dev/app"]);
});

test("a file that is marked as read counts", () => {
  const unit =
    LIVE["live/dev/app/terragrunt.hcl"] + "\n" + locals('f = mark_as_read("${get_repo_root()}/conf/a.yaml")');
  expect(touching({ ...LIVE, "live/dev/app/terragrunt.hcl": unit }, "conf/a.yaml")).toEqual(["live/dev/app"]);
});

test("a dependency in a configuration that is read starts at that file", () => {
  const stacks = stacksOf({
    ...LIVE,
    "live/dev/shared.hcl": 'dependency "net" {\n  config_path = "net"\n  mock_outputs_merge_with_state = true\n}',
    "live/dev/db/terragrunt.hcl":
      INCLUDE + source('"tfr:///a/b/c"') + locals('s = read_terragrunt_config("../shared.hcl")'),
  });
  expect(stacks["live/dev/db"]).toMatchObject({
    dependsOn: ["live/dev/net"],
    readsMergedMocks: ["live/dev/shared.hcl"],
  });
});
