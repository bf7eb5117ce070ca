// What counts for a stack although its code does not name it.
import { affectedStacks } from "../../../src/core/domain/stacks/affected.js";
import { affected, calls, CONFIG, layout, s3, touching, warnings } from "./in-memory.js";

const REPOSITORY = {
  "app/main.tf": s3("app") + calls("../modules/web"),
  "app/nested/main.tf": s3("nested"),
  "modules/web/main.tf": "",
  "other/main.tf": s3("other"),
};
const under = (config, more) => ({ ...REPOSITORY, [CONFIG]: config, ...more });

test.each([
  ["app/manifests/deep/web.yaml", ["app"]],
  ["app/.hidden", ["app"]],
  ["modules/web/files/site.conf", ["app"]],
  ["app/nested/data.json", ["app/nested"]],
  ["app/docs/Guide.MD", []],
  ["modules/web/LICENSE", []],
  ["modules/shared.json", []],
])("%s affects %j", (path, stacks) => expect(touching(REPOSITORY, path)).toEqual(stacks));

test("a root at the top does not own GitHub's files", () => {
  expect(touching({ "main.tf": s3("k") }, "scripts/x.sh")).toEqual(["."]);
  expect(touching({ "main.tf": s3("k") }, ".github/workflows/ci.yml")).toEqual([]);
});

test("a variant's own files affect no other variant", () => {
  const files = under(
    "dirs: { app: { environments: { dev: {}, prod: { var_files: [prod.tfvars], backend_config: b/prod.conf } } } }",
    { "app/prod.tfvars": "", "app/b/prod.conf": 'key = "prod"' },
  );
  for (const path of ["app/prod.tfvars", "app/b/prod.conf"]) expect(touching(files, path)).toEqual(["app@prod"]);
  expect(touching(files, "app/x.json")).toEqual(["app@dev", "app@prod"]);
});

describe("a directory that is passed on", () => {
  const passing = (source, value) => `module "m" {\n  source = "${source}"\n  top = ${value}\n}\n`;
  const ZIP = 'data "archive_file" "a" {\n  source_dir = "${var.top.dir}/lambda"\n}\n';

  test("is followed through local modules, for each caller apart", () => {
    const files = {
      "a/infra/main.tf": s3("a") + passing("../../outer", '"${path.module}/.."'),
      "b/infra/main.tf": s3("b") + passing("../../outer", "dirname(path.module)"),
      "outer/main.tf": passing("../inner", "{ dir = var.top }"),
      "inner/main.tf": ZIP,
    };
    expect(touching(files, "a/lambda/main.py")).toEqual(["a/infra"]);
    expect(touching(files, "b/lambda/main.py")).toEqual(["b/infra"]);
    expect(touching(files, "a/other/main.py")).toEqual([]);
    expect(warnings(files)).toEqual([]);
  });

  test("is followed from a var file and from Terragrunt's inputs", () => {
    const plain = { "a/b/main.tf": s3("a") + ZIP, "a/b/terraform.tfvars": 'top = { dir = ".." }' };
    const unit = {
      "a/b/terragrunt.hcl": 'terraform {\n  source = "../../m"\n}\ninputs = { top = { dir = "${get_repo_root()}/a" } }',
      "m/main.tf": ZIP,
    };
    for (const files of [plain, unit]) {
      expect(touching(files, "a/lambda/main.py")).toEqual(["a/b"]);
      expect(touching(files, "c/lambda/main.py")).toEqual([]);
    }
  });

  test("from a var file that a step names counts whole", () => {
    const files = { "a/b/main.tf": s3("a"), "a/b/x.tfvars": 'top = ".."' };
    const config = "env: { TF_CLI_ARGS_plan: -var-file=x.tfvars }";
    expect(touching({ ...files, [CONFIG]: config }, "a/lambda/main.py")).toEqual(["a/b"]);
  });

  test.each([
    { "a/b/main.tf": s3("a") + passing("acme/fn/aws", '"${path.module}/.."') },
    {
      "a/b/terragrunt.hcl":
        'terraform {\n  source = "tfr:///acme/fn/aws"\n}\ninputs = { top = "${get_repo_root()}/a" }',
    },
  ])("to remote code counts whole, and says so", (files) => {
    expect(touching(files, "a/any/main.py")).toEqual(["a/b"]);
    expect(touching(files, "c/main.py")).toEqual([]);
    expect(warnings(files)).toEqual([expect.stringContaining("below `a` cannot be told")]);
  });

  test("to a module that calls itself comes to an end", () => {
    const files = { "a/main.tf": s3("a") + passing("../m", '"./x"'), "m/main.tf": passing("./", '"${var.top}/x"') };
    expect(touching(files, "m/main.tf")).toEqual(["a"]);
  });
});

test("a module source that a variable completes counts inside other roots too", () => {
  const files = { ...REPOSITORY, "app/x.tf": calls("../other/modules/${var.release}") };
  expect(touching(files, "other/modules/v2/main.tf")).toEqual(["app", "other"]);
});

describe.each([
  'ignore: ["**/*.log", app/scratch]',
  'when_modified: { file_patterns: ["!**/*.log", "!${DIR}/scratch"] }',
  'dirs: { app: { when_modified: { file_patterns: ["!**/*.log", "!app/scratch/**"] } } }',
])("under `%s`", (config) => {
  const reading = { "app/x.tf": 'locals {\n  a = file("scratch/read.txt")\n}' };

  test("a file counts only if the code names it", () => {
    for (const path of ["app/deep/a.log", "modules/web/a.log", "app/scratch/a.txt"])
      expect(touching(under(config, reading), path)).toEqual([]);
    for (const path of ["app/scratch/read.txt", "app/a.txt"])
      expect(touching(under(config, reading), path)).toEqual(["app"]);
  });

  test("a change cannot leave its own files out, before its merge or after", () => {
    const edits = { [CONFIG]: config, "app/a.log": "new" };
    expect(affected(REPOSITORY, edits)).toEqual(["app"]);
    const merged = { ...REPOSITORY, ...edits };
    const { stacks } = affectedStacks(layout(REPOSITORY, { onDefault: merged }), layout(merged), Object.keys(edits));
    expect(stacks).toMatchObject([{ reason: "app/a.log changed" }]);
    expect(affected({ ...REPOSITORY, "app/a.log": "" }, { [CONFIG]: config })).toEqual([]);
  });
});

test("the files of a module in an ignored directory still count", () => {
  expect(touching(under("ignore: [modules]"), "modules/web/files/site.conf")).toEqual(["app"]);
});

test.each([
  ["locals {\n  a = file(local.c.path)\n}", "path: ../policies/a.json", "policies/a.json"],
  ['data "archive_file" "a" {\n  source_dir = local.c.dir\n}', '{ "dir": "../src/a" }', "src/a/main.py"],
])("a path that a data file gives to `%s` counts outside the root", (code, data, path) => {
  const reading = 'locals {\n  c = yamldecode(file("c.yaml"))\n}\n';
  const files = { ...REPOSITORY, "app/c.tf": reading, "app/c.yaml": data };
  expect(touching({ ...files, "app/x.tf": code }, path)).toEqual(["app"]);
  expect(touching(files, path)).toEqual([]);
});

const ATTRIBUTES = { ...REPOSITORY, ".gitattributes": "[attr]quiet -diff\n*.png binary\n" };

test.each([
  [".gitattributes", "[attr]quiet -diff\n*.png binary\n*.sh eol=crlf\n", ["app", "app/nested", "other"]],
  [".gitattributes", "[attr]quiet ident\n*.png binary\n", ["app", "app/nested", "other"]],
  [".gitattributes", "# no text\r\n*.png   binary\r\n*.tf linguist-generated\r\n", []],
  ["modules/.gitattributes", "*.conf filter=crypt\n", ["app"]],
  ["docs/.gitattributes", "* text\n", []],
])("%s with %j affects %j", (path, text, stacks) => {
  expect(affected(ATTRIBUTES, { [path]: text }).sort()).toEqual(stacks);
});
