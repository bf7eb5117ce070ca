import { expect, test } from "@jest/globals";
import { bestOf, engineNameOf, wantedBy } from "../../../src/core/domain/engine/version-choice.js";
import { affected, calls, CONFIG, s3, stacksOf } from "../stacks/in-memory.js";

const RELEASES = ["1.10.0", "1.5.7", "1.9.0", "1.9.8", "1.10.3", "2.0.0", "2.1.0-rc1", "../../x"];
const requiring = (constraint) => `terraform {\n  required_version = "${constraint}"\n}\n`;
const app = (files) => stacksOf({ "live/app/backend.tf": s3("app"), ...files })["live/app"];

function chosen(files, engine = "terraform") {
  const wanted = wantedBy(app(files), engine);
  return wanted && (wanted.exact ?? bestOf(RELEASES, wanted) ?? "none");
}

test.each([
  ["1.9", "1.9.0"],
  ["= 1.9.8", "1.9.8"],
  [">= 1.5", "2.0.0"],
  ["~> 1.9", "1.10.3"],
  ["~> 1.9.0", "1.9.8"],
  [">1.5.7,<1.9.8", "1.9.0"],
  ["<= 1.10.3, != 1.10.3", "1.10.0"],
  ["> 2.0.0", "none"],
  ["soon", undefined],
])("required_version %s gives %s", (constraint, version) => {
  expect(chosen({ "live/app/main.tf": requiring(constraint) })).toBe(version);
});

test.each([
  ["nothing", {}, undefined],
  ["a file above", { ".terraform-version": "# pinned\nv1.5.7\n" }, "1.5.7"],
  ["the nearer file", { ".terraform-version": "1.5.7", "live/.tool-versions": "terraform 1.9.0 1.5.7" }, "1.9.0"],
  [
    "a file past one for other tools",
    { ".terraform-version": "1.5.7", "live/.tool-versions": "terraform-docs 1.0.0" },
    "1.5.7",
  ],
  ["the other engine's file", { ".opentofu-version": "1.9.0" }, undefined],
  ["the configuration, over a file", { [CONFIG]: "engine: { version: 1.9 }", ".terraform-version": "1.5.7" }, "1.9.8"],
  ["a part, which is no prefix of digits", { ".terraform-version": "1.1" }, "none"],
  ["a pre-release", { ".terraform-version": "2.1.0-rc1" }, "2.1.0-rc1"],
  ["latest, within bounds", { ".terraform-version": "latest", "live/app/a.tf": requiring("< 2") }, "1.10.3"],
  ["tfenv's pattern", { ".terraform-version": "latest:^1.9\n" }, "1.9.8"],
  ["a pattern for grep", { ".terraform-version": "latest:^1\\.[0-9]\\+\\.0$" }, "1.10.0"],
  ["a pattern, within bounds", { ".terraform-version": "latest:^1", "live/app/a.tf": requiring("< 1.10") }, "1.9.8"],
  ["tenv's constraint", { ".terraform-version": " >= 1.5, < 1.10 # for now" }, "1.9.8"],
  ["asdf's prefix", { ".tool-versions": "terraform latest:1.1" }, "none"],
  ["min-required", { ".terraform-version": "min-required", "live/app/a.tf": requiring(">= 1.6") }, "1.9.0"],
  ["a module", { "live/app/a.tf": calls("../../m") + requiring(">= 1.5"), "m/a.tf": requiring("< 1.10") }, "1.9.8"],
  ["an override", { "live/app/a_override.tf": requiring("1.9.8"), "live/app/b.tf": requiring("1.5.7") }, "1.9.8"],
])("asked by %s", (_, files, version) => {
  expect(chosen(files)).toBe(version);
});

test("each engine is held to the files that it reads", () => {
  const files = { "live/app/a.tf": requiring("1.5.7"), "live/app/a.tofu": requiring("1.9.8") };
  expect([chosen(files, "terraform"), chosen(files, "tofu")]).toEqual(["1.5.7", "1.9.8"]);
});

describe("OpenTofu from 1.12 on", () => {
  const tofu = (files) => wantedBy(app(files), "tofu");
  const installed = (files) => bestOf(["1.9.1", "1.11.5", "1.12.0", "1.12.6"], tofu(files));

  test("is not held to a .tf file, though a release that meets it is installed first", () => {
    const files = { "live/app/a.tf": requiring("~> 1.9.0") };
    expect(["1.11.5", "1.12.0-rc1", "1.12.6"].map(tofu(files).admits)).toEqual([false, true, true]);
    expect(installed(files)).toBe("1.9.1");
    expect(installed({ "live/app/a.tf": requiring("~> 1.5.7") })).toBe("1.12.6");
    expect(wantedBy(app(files), "terraform").admits("1.12.6")).toBe(false);
  });

  test("is held to a .tofu file and to `language`, which no earlier one reads", () => {
    expect(tofu({ "live/app/a.tofu": requiring("~> 1.9.0") }).admits("1.12.6")).toBe(false);
    const native = 'language {\n  compatible_with {\n    opentofu = "< 1.12.5"\n  }\n}\n';
    const json = JSON.stringify({ language: { compatible_with: { opentofu: "< 1.12.5" } } });
    for (const files of [{ "live/app/a.tf": native }, { "live/app/a.tf.json": json }])
      expect(["1.11.5", "1.12.0", "1.12.6"].filter(tofu(files).admits)).toEqual(["1.12.0"]);
  });
});

test.each(["../../other", "1.9.8/../../x", "latest:^1.(9", "~> soon"])(
  "%s never becomes part of an address",
  (version) => {
    expect(() => chosen({ ".terraform-version": version })).toThrow(/`.terraform-version` asks .* not a version/);
  },
);

test("a version file names the engine only where PATH does not", () => {
  const pinned = app({ ".opentofu-version": "1.9.0" });
  expect(engineNameOf(pinned, ["terraform"])).toBe("terraform");
  expect(engineNameOf(pinned, [])).toBe("tofu");
  expect(engineNameOf(pinned, ["terraform", "tofu"])).toBe("tofu");
  expect(() => engineNameOf(app({}), ["terraform", "tofu"])).toThrow(/Both/);
  expect(() => engineNameOf(app({}), [])).toThrow(/Neither/);
});

test("a version file affects the stacks that it decides", () => {
  const files = {
    [CONFIG]: 'workflows: [{ tag_query: "dir:configured", engine: { version: 1.9.0 } }]',
    ...Object.fromEntries(["plain", "own", "configured"].map((dir) => [`${dir}/main.tf`, s3(dir)])),
    ".terraform-version": "1.5.7",
    "own/.terraform-version": "1.5.7",
  };
  expect(affected(files, { ".terraform-version": "1.9.8" })).toEqual(["plain"]);
  expect(affected(files, { "own/.terraform-version": null })).toEqual(["own"]);
  expect(affected(files, { ".tool-versions": "nodejs 24.1.0" })).toEqual([]);
});
