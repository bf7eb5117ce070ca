// Code whose text is not in git's blob: it is in Git LFS, or behind a filter.
import { describe, expect, test } from "@jest/globals";
import { explainHiding } from "../../../src/core/domain/render/unseen.js";
import { affected, calls, CONFIG, s3, touching, unseen, warnings } from "./in-memory.js";

const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 12\n`;
const others = { "net/main.tf": s3("net"), "modules/m/main.tf": "", "data/users.json": "{}" };
const app = { ...others, "app/main.tf": s3("app") };

describe.each([
  ["Git LFS", POINTER, {}],
  ["git-crypt", "\0GITCRYPT\0abc", {}],
  ["a filter whose blob is valid code", "# c2VjcmV0\n", { ".gitattributes": "secret.* filter=vault diff=vault\r\n" }],
])("in %s", (_, text, attributes) => {
  test.each([
    ["a root's code", { "app/secret.tf": text }],
    ["a module's code", { "app/calls.tf": calls("../lib"), "lib/secret.tf": text }],
    ["a var file", { "app/secret.auto.tfvars": text }],
    ["an included file", { "app/terragrunt.hcl": 'include {\n  path = "../secret.hcl"\n}\n', "secret.hcl": text }],
  ])("%s may read any file outside other roots", (_, sealed) => {
    const files = { ...app, ...attributes, ...sealed };
    expect(touching(files, "modules/m/main.tf")).toEqual(["app"]);
    expect(touching(files, "data/users.json")).toEqual(["app"]);
    expect(touching(files, "net/main.tf")).toEqual(["net"]);
    expect(warnings(files).join()).toContain("cannot be searched");
  });

  test("a backend holds the gate until any of the advice is followed", () => {
    const files = { ...others, ...attributes, "app/secret.tf": text, "app/main.tf": "" };
    const edit = { "app/main.tf": "\n" };
    const { hiding } = unseen(files, edit);
    expect(hiding).toEqual([{ kind: "sealed", file: "app/main.tf" }]);
    expect(explainHiding(hiding).remedy).toMatch(/`dirs`.*`file_patterns`.*ignore: \[app\/main.tf\]/);

    const listed = { ...edit, [CONFIG]: "dirs: { app: {} }" };
    expect([unseen(files, listed).hiding, affected(files, listed)]).toEqual([[], ["app"]]);
    const named = { ...edit, [CONFIG]: 'dirs: { net: { when_modified: { file_patterns: ["app/**"] } } }' };
    expect([unseen(files, named).hiding, affected(files, named)]).toEqual([[], ["net"]]);
    expect(unseen({ ...files, [CONFIG]: "ignore: [app/main.tf]" }, edit).hiding).toEqual([]);
  });
});

test.each([
  ["another file's filter", { ".gitattributes": "*.key filter=vault\n/main.tf filter=vault\n" }],
  ["a filter that is unset again", { ".gitattributes": "*.tf filter=vault\n", "app/.gitattributes": "* -filter\n" }],
  ["an archive in Git LFS", { ".gitattributes": "*.zip filter=lfs\n", "app/code.zip": POINTER }],
])("%s widens nothing", (_, more) => {
  expect(touching({ ...app, ...more }, "data/users.json")).not.toContain("app");
});
