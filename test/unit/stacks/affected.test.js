import { layers } from "../../../src/core/domain/stacks/layers.js";
import { change, CONFIG, EMPTY_BACKEND, s3, stacksOf, touching, warnings } from "./in-memory.js";

const roots = (...dirs) => Object.fromEntries(dirs.map((dir) => [`${dir}/main.tf`, s3(dir)]));
const after = (queries) =>
  JSON.stringify({
    dirs: Object.fromEntries(
      Object.entries(queries).map(([dir, depends_on]) => [dir, { when_modified: { depends_on } }]),
    ),
  });
const readsState = (key) =>
  `data "terraform_remote_state" "x" {\n  backend = "s3"\n  config = { bucket = "state", key = "${key}" }\n}\n`;
const reasons = (...args) => change(...args).stacks.map(({ stack, reason }) => `${stack.name}: ${reason}`);

test("a change pulls in dependents, in order, and never dependencies", () => {
  const files = {
    ...roots("a", "b", "c", "d"),
    [CONFIG]: after({ a: "relative_dir:../b", b: "c in dir", c: "dir:d" }),
  };
  expect(reasons(files, { "c/x.tf": "", "c/y.tf": "", "README.md": "" })).toEqual([
    "c: c/x.tf and 1 more changed",
    "b: depends on c",
    "a: depends on b",
  ]);
});

test("a pruned stack is skipped, and the order through it is kept", () => {
  const files = {
    ...roots("a", "b", "c"),
    [CONFIG]: after({ a: "dir:b", b: { tag_query: "dir:c", prune_on_no_change: true } }),
  };
  const stacks = change(files, { "c/x.tf": "" }).stacks.map(({ stack }) => stack);
  expect(layers(stacks)).toMatchObject([[{ name: "c" }], [{ name: "a" }]]);
  expect(touching(files, "b/main.tf")).toEqual(["b", "a"]);
});

test("a cycle is named, and stops only the changes that reach it", () => {
  const files = { ...roots("a", "b", "c", "d"), [CONFIG]: after({ a: "dir:b", b: "dir:c", c: "dir:b" }) };
  expect(() => touching(files, "c/main.tf")).toThrow("cycle: b -> c -> b.");
  expect(touching(files, "d/main.tf")).toEqual(["d"]);
});

test("layers are as shallow as can be, and ignore what is outside the list", () => {
  const stack = (name, ...dependsOn) => ({ name, dependsOn });
  const found = layers([stack("d", "a", "c"), stack("c", "b"), stack("b", "a"), stack("a", "outside"), stack("e")]);
  expect(found.map((layer) => layer.map(({ name }) => name))).toEqual([["a", "e"], ["b"], ["c"], ["d"]]);
  expect(() => layers([stack("a", "a")])).toThrow("a -> a");
});

describe("terraform_remote_state", () => {
  test("links each environment to the state that its variables name", () => {
    const stacks = stacksOf({
      ...roots("net/dev", "net/prod"),
      "app/main.tf": `${EMPTY_BACKEND}${readsState("net/${var.env}")}variable "env" {\n  default = "dev"\n}`,
      "app/prod.tfvars": 'env = "prod"',
      [CONFIG]: "dirs: { app: { environments: { dev: {}, prod: { var_files: [prod.tfvars] } } } }",
    });
    expect([stacks["app@dev"].dependsOn, stacks["app@prod"].dependsOn]).toEqual([["net/dev"], ["net/prod"]]);
  });

  const block = (type, name, ...lines) => `${type} ${name} {\n${lines.join("\n")}\n}\n`;
  const backend = (type, ...lines) => block("terraform", "", block("backend", `"${type}"`, ...lines));
  const reading = (type, config) =>
    block("data", '"terraform_remote_state" "x"', `backend = "${type}"`, `config = { ${config} }`);
  const AZURE = ['storage_account_name = "a"', 'container_name = "c"'];

  test.each([
    [
      "an Azure workspace by its blob's name",
      backend("azurerm", ...AZURE, 'key = "x.tfstate"'),
      reading("azurerm", [...AZURE, 'key = "x.tfstateenv:prod"'].join()),
    ],
    [
      "`tfe_outputs`",
      block("terraform", "", block("cloud", "", 'organization = "o"', 'workspaces { tags = ["net"] }')),
      block("data", '"tfe_outputs" "x"', 'workspace = "prod"') + block("provider", '"tfe"', 'organization = "o"'),
    ],
    [
      "a cluster that the reader signs in to another way",
      backend("kubernetes", 'secret_suffix = "s"', 'config_path = "~/a"'),
      reading("kubernetes", 'secret_suffix = "s"').replace("backend =", 'workspace = "prod"\nbackend ='),
    ],
    [
      "a backend that uses a variable",
      s3("${var.key}") + block("variable", '"key"', 'default = "net"'),
      readsState("env:/prod/net"),
    ],
  ])("links %s", (_, upstream, reader) => {
    const config = "dirs: { net: { workspaces: { dev: {}, prod: {} } } }";
    const files = { ...roots("app"), "app/x.tf": reader, "net/main.tf": upstream, [CONFIG]: config };
    expect(stacksOf(files).app.dependsOn).toEqual(["net@prod"]);
  });

  test("that cannot be resolved is reported", () => {
    expect(warnings({ ...roots("a"), "a/x.tf": readsState("${var.key}") })).toEqual([
      expect.stringMatching(/^a\/x.tf:1 .*depends_on/),
    ]);
  });

  test("in a cycle gives way to `depends_on`, and a stack's own state is no dependency", () => {
    const files = { ...roots("a", "b"), "a/x.tf": readsState("b") + readsState("a"), "b/x.tf": readsState("a") };
    expect(warnings(files)).toEqual([expect.stringContaining("a -> b -> a")]);
    expect(touching({ ...files, [CONFIG]: after({ b: "dir:a" }) }, "a/main.tf")).toEqual(["a", "b"]);
    expect(touching({ ...files, [CONFIG]: after({ a: "dir:b" }) }, "b/main.tf")).toEqual(["b", "a"]);
  });
});

test("a file that moves affects both sides", () => {
  expect(reasons({ ...roots("a", "b"), "a/x.tf": "#" }, { "a/x.tf": null, "b/x.tf": "#" })).toEqual([
    "a: a/x.tf changed",
    "b: b/x.tf changed",
  ]);
});

test("deleted stacks come last, dependents first, and those that read them are planned", () => {
  const files = { ...roots("a", "b", "c"), "b/x.tf": readsState("a"), "c/x.tf": readsState("a") };
  expect(reasons(files, { "a/main.tf": null, "b/main.tf": null })).toEqual([
    "c: depended on a",
    "b: deleted",
    "a: deleted",
  ]);
});

test("a move is a rename if it keeps its state, and a deletion if it may not", () => {
  const move = (code, more) => reasons({ "a/main.tf": code }, { "a/main.tf": null, "b/main.tf": code, ...more });
  expect(move(s3("k"))).toEqual(["b: renamed from a"]);
  expect(move(EMPTY_BACKEND)).toEqual(["b: new", "a: deleted"]);
  expect(move(EMPTY_BACKEND, { [CONFIG]: "dirs: { b: { state_id: a } }" })).toEqual(["b: renamed from a"]);
});

test("a state that another stack still uses is never destroyed", () => {
  const files = { "a/main.tf": s3("k"), "b/main.tf": s3("k") };
  expect(reasons(files, { "a/main.tf": null })).toEqual(["b: shared its state with a"]);
});

test("Terraform files are unclaimed only where there is no stack at all", () => {
  const edits = { "x/main.tf": "", "README.md": "" };
  expect(change({}, edits).unclaimed).toEqual(["x/main.tf"]);
  expect(change(roots("a"), edits)).toEqual({ stacks: [], unclaimed: [] });
});
