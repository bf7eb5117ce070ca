import { fateOf, maySharePath } from "../../../src/core/domain/plan/named-files.js";

const folders = { root: "/work/repo", workDir: "/work/repo/app", temp: ["/tmp"] };
const mentions = (name, { forApply = true, archive = false } = {}) => ({
  forApply: new Set(forApply ? [name] : []),
  archives: new Map(archive ? [[name, ["digest"]]] : []),
});
const carry = (from, path, more) => ({ kind: "carry", place: { from, path, ...more } });
const refuse = (why) => ({ kind: "refuse", why });
const leave = { kind: "leave" };

test.each([
  [{ path: "/work/repo/app/.terraform/a.zip" }, {}, carry("workspace", "app/.terraform/a.zip")],
  [{ path: "/work/repo/.git/a.zip" }, {}, refuse("git")],
  [{ path: "/work/repo/vendor/.git/HEAD", writtenBy: "step" }, {}, leave],
  [{ path: "/work/repo/app/old.tfstate" }, {}, leave],
  [{ path: "/work/repo/app/.terragrunt-cache/a.zip" }, {}, carry("engine", ".terragrunt-cache/a.zip")],
  [{ path: "/tmp/a.zip" }, { forApply: false }, carry("temp", "/tmp/a.zip")],
  [{ path: "/tmp/a.zip", writtenBy: "step" }, {}, carry("temp", "/tmp/a.zip", { byStep: true })],
  [{ path: "/tmp/kubeconfig", writtenBy: "step" }, { forApply: false }, leave],
  [{ path: "/tmp/a.zip", name: "../../../tmp/a.zip" }, {}, refuse("elsewhere")],
  [{ path: "/tmpx/a.zip" }, {}, refuse("elsewhere")],
  [{ path: "/home/runner/a.zip", name: "/tmp/link/a.zip" }, {}, refuse("elsewhere")],
  [{ path: "/home/runner/a.zip", old: true }, { archive: true }, refuse("elsewhere")],
  [{ path: "/var/log/syslog", old: true }, {}, leave],
  [{ path: "/home/runner/.kube/config", writtenBy: "step" }, {}, leave],
])("%j, mentioned as %j", (given, how, fate) => {
  const file = { name: given.path, writtenBy: "plan", old: false, ...given };
  expect(fateOf(file, mentions(file.name, how), folders)).toEqual(fate);
});

test.each([
  ['output_path = "${path.module}/a.zip"', "a module", true],
  ['output_path = "${path.module}/a.zip"', "the root", false],
  ['output_path = "${path.root}/build/a.zip"', "a module", false],
  ['output_path = "a.zip"', "a module", false],
  ['"output_path": "../a.zip"', "the root", true],
  ['output_path = "/tmp/a.zip"', "the root", true],
  ["output_path = var.zip", "the root", true],
  ["filename = data.archive_file.a.output_path", "a module", false],
])("`%s` in %s may be another stack's path too: %s", (source, where, expected) => {
  expect(maySharePath(source, where === "the root")).toBe(expected);
});
