import { loadHclParser } from "../../../src/core/adapters/hcl/parser.js";
import { DEFAULT_CONFIG } from "../../../src/core/domain/config/parse.js";
import { evidentRoots } from "../../../src/core/domain/stacks/roots.js";
import { declareStacks } from "../../../src/core/domain/stacks/declared.js";
import { Tree } from "../../../src/core/domain/stacks/files/tree.js";
import { calls, names, s3 } from "./in-memory.js";

const VIEWPOINT = { branches: { base: "main", head: "feature" }, inputs: { varFiles: [], backendConfig: [] } };
const UNIT = 'include "root" {\n  path = find_in_parent_folders()\n}\n';

function treeOf(files, parse) {
  const entries = new Map(Object.keys(files).map((path) => [path, { mode: "100644", id: path }]));
  return new Tree(entries, new Map(Object.entries(files)), parse);
}

const many = (file, text) => Object.fromEntries(Array.from({ length: 10_001 }, (_, at) => [`s${at}/${file}`, text]));

function noParser() {
  throw new Error("A file was parsed.");
}

test.each([
  ["main.tf", s3("a")],
  ["terragrunt.hcl", UNIT],
])("10,001 directories with a %s are refused without parsing", (file, text) => {
  expect(() => declareStacks(treeOf(many(file, text), noParser), DEFAULT_CONFIG, VIEWPOINT)).toThrow("limit of 10,000");
});

test("an ignored directory does not count towards that", async () => {
  const tree = treeOf(many("main.tf", s3("a")), await loadHclParser());
  const { declarations } = declareStacks(tree, { ...DEFAULT_CONFIG, ignore: ["s7"] }, VIEWPOINT);
  expect(declarations.filter(({ ignored }) => !ignored)).toHaveLength(10_000);
});

test.each([
  {
    "app/main.tf": s3("app") + calls("../module"),
    "module/main.tf": s3("module"),
    "commented/main.tf": `/*\n${s3("commented")}*/\n`,
    "quoted/main.tf": `locals {\n  text = <<END\n${s3("quoted")}END\n}\n`,
    "template/main.tf": s3("<KEY>"),
  },
  { "terragrunt.hcl": "inputs = {}\n", "app/terragrunt.hcl": UNIT, "old/terragrunt.hcl": `/*\n${UNIT}*/\n` },
])("what only looks like a root is not evident (%#)", (files) => {
  expect(names(files)).toEqual(["app"]);
  expect(evidentRoots(treeOf(files, noParser))).toEqual(["app"]);
});
