import { backendIdentity } from "../../../src/core/domain/stacks/backend.js";
import { CONFIG, EMPTY_BACKEND, s3, stacksOf, warnings } from "./in-memory.js";

const keyOf = (files, options) => Object.values(stacksOf(files, options))[0].lockKey;
const stateAt = (key) => backendIdentity("s3", { bucket: "state", key }, "default");

test.each([
  ["s3", { bucket: "b", key: "k" }, { secret_key: "x", region: "eu", endpoints: null, workspace_key_prefix: null }],
  ["gcs", { bucket: "b", prefix: "p" }, { credentials: "x" }],
  ["azurerm", { storage_account_name: "a", container_name: "c", key: "k" }, { sas_token: "x" }],
  ["http", { address: "https://host/a" }, { password: "x", address: "https://me:x@host/a?token=x" }],
  ["consul", { path: "p" }, { access_token: "x" }],
  ["pg", { conn_str: "postgres://host/db", schema_name: "s" }, { conn_str: "postgres://me:x@host/db" }],
  ["pg", { conn_str: "host=h dbname=d" }, { conn_str: "host=h password='x y' dbname=d" }],
  ["kubernetes", { secret_suffix: "s", namespace: "n" }, { token: "x" }],
  ["cos", { bucket: "b", key: "k" }, { secret_key: "x" }],
  ["oss", { bucket: "b", prefix: "p" }, { secret_key: "x" }],
  ["oci", { namespace: "n", bucket: "b", key: "k" }, { private_key: "x" }],
  ["remote", { organization: "o" }, { token: "x", workspaces: [{ name: null, prefix: null }] }],
  ["cloud", { organization: "o" }, { token: "x", hostname: "app.terraform.io" }],
  ["local", { path: "/srv/x" }, { workspace_dir: null }],
])("%s is known by %j and the workspace, not by %j", (type, settings, others) => {
  const identity = backendIdentity(type, settings, "default");
  expect(identity).toMatch(/^[a-z\d]+:[\da-f]{16}$/);
  expect(backendIdentity(type, { ...settings, ...others }, "default")).toBe(identity);
  expect(backendIdentity(type, settings, "other")).not.toBe(identity);
  for (const [name, value] of Object.entries(settings)) {
    expect(backendIdentity(type, { ...settings, [name]: `${value}2` }, "default")).not.toBe(identity);
  }
});

test("settings that do not locate the state give no identity", () => {
  expect(backendIdentity("http", { address: null }, "default")).toBeUndefined();
  expect(backendIdentity("s3", { bucket: "b" }, "default")).toBeUndefined();
  expect(backendIdentity("local", { path: "terraform.tfstate" }, "default")).toBeUndefined();
  expect(backendIdentity("constructor", {}, "default")).toBeUndefined();
});

test("two ways to write one state have one identity", () => {
  const workspace = (type, workspaces, name) => backendIdentity(type, { organization: "o", workspaces }, name);
  expect(workspace("remote", { prefix: "app-" }, "dev")).toBe(workspace("cloud", { name: "app-dev" }, "default"));
  expect(backendIdentity("s3", { bucket: "state", key: "k" }, "dev")).toBe(stateAt("env:/dev/k"));
});

test("the key comes from the block, its overrides and the backend settings, in that order", () => {
  const files = { "x/main.tf": s3("block"), "x/prod.conf": 'key = "file"' };
  expect(keyOf(files)).toBe(stateAt("block"));
  expect(keyOf({ "x/a_override.tf": s3("override"), ...files })).toBe(stateAt("override"));
  expect(keyOf(files, { backendConfig: ["prod.conf"] })).toBe(stateAt("file"));
  expect(keyOf(files, { backendConfig: ["prod.conf", "key=a=b"] })).toBe(stateAt("a=b"));
  expect(keyOf(files, { backendConfig: ["generated.conf"] })).toBe("x");
});

test("an object on the command line is read as the engine records it", () => {
  expect(keyOf({ "x/main.tf": s3("k") }, { backendConfig: ['endpoints={s3="http://minio"}'] })).toBe(
    backendIdentity("s3", { bucket: "state", key: "k", endpoints: { s3: "http://minio", iam: null } }, "default"),
  );
});

test("only OpenTofu reads a .tofu file in place of its twin", () => {
  const files = { "x/main.tofu": s3("tofu"), "x/main.tf": s3("terraform") };
  expect(keyOf(files, { engine: "tofu" })).toBe(stateAt("tofu"));
  expect(keyOf(files, { engine: "terraform" })).toBe(stateAt("terraform"));
});

test("a local is evaluated, but a variable's default is not trusted", () => {
  expect(keyOf({ "x/main.tf": `${s3("${local.k}")}locals {\n  k = "a"\n}` })).toBe(stateAt("a"));
  expect(keyOf({ "x/main.tf": `${s3("${var.k}")}variable "k" {\n  default = "a"\n}` })).toBe("x");
});

const plan = (steps) => `workflows: [{ tag_query: "", plan: [${steps}, { type: plan }] }]`;

test.each([
  plan("{ type: init, extra_args: [-backend-config=key=other] }"),
  plan("{ type: init, extra_args: [$ARGS] }"),
  plan("{ type: env, name: TF_WORKSPACE, cmd: [pick] }"),
  plan("{ type: env, method: source, cmd: [env.sh] }"),
  plan("{ type: env, name: ENVIRONMENT, cmd: [pick] }, { type: run, cmd: [prepare] }"),
  "env: { TF_CLI_ARGS_init: -backend-config=x }",
  "hooks: { all: { pre: [{ type: env, name: TF_CLI_ARGS, cmd: [pick] }] } }",
])("the backend is not trusted under `%s`", (config) => {
  expect(keyOf({ "x/main.tf": s3("k"), [CONFIG]: config })).toBe("x");
});

test("steps that cannot move the state leave the key alone", () => {
  const config = plan("{ type: env, name: TF_VAR_a, cmd: [date] }, { type: init, extra_args: [-upgrade] }");
  expect(keyOf({ "x/main.tf": s3("k"), [CONFIG]: config })).toBe(stateAt("k"));
});

test("`state_id` stands in for an unreadable backend, and keeps variants apart", () => {
  const config = "dirs: { x: { state_id: old, environments: { dev: {}, prod: { state_id: live } } } }";
  const stacks = stacksOf({ "x/main.tf": EMPTY_BACKEND, [CONFIG]: config });
  expect([stacks["x@dev"].lockKey, stacks["x@prod"].lockKey]).toEqual(["old@dev", "live"]);
});

test("local states are one only where their paths meet", () => {
  const local = (settings) => `terraform {\n  backend "local" {\n    ${settings}\n  }\n}`;
  const { a, b, c } = stacksOf({
    "a/main.tf": local(""),
    "b/main.tf": local(""),
    "c/main.tf": local('path = "../a/terraform.tfstate"'),
  });
  expect(a.lockKey).not.toBe(b.lockKey);
  expect(a.lockKey).toBe(c.lockKey);
});

test("roots that differ only in their workspace prefix share the default workspace's state, and are told", () => {
  const files = {
    "a/main.tf": s3("k", 'workspace_key_prefix = "a"'),
    "b/main.tf": s3("k", 'workspace_key_prefix = "b"'),
  };
  expect(warnings(files)).toEqual([expect.stringContaining("`a` and `b` have the same state")]);
  expect(warnings(files, { workspace: "prod" })).toEqual([]);
});
