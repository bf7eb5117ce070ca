// States that one backend address does not tell apart.
import { change, CONFIG, layout, stacksOf, withLedger } from "./in-memory.js";

const backend = (type, ...lines) => `terraform {\n  backend "${type}" {\n${lines.join("\n")}\n  }\n}\n`;
const PG = backend("pg", 'conn_str = "postgres://host/db"');
const withEnv = (code, name) => ({
  "a/main.tf": code,
  "b/main.tf": code,
  [CONFIG]: `dirs: { a: { env: { ${name}: one } }, b: { env: { ${name}: two } } }`,
});
const each = (code) => ({ "a/main.tf": code("a"), "b/main.tf": code("b") });
const step = (name) =>
  `workflows: [{ tag_query: "", plan: [{ type: env, name: ${name}, cmd: [pick] }, { type: init }, { type: plan }] }]`;

test.each([
  ["config_path", each((name) => backend("kubernetes", 'secret_suffix = "s"', `config_path = "~/${name}"`))],
  ["config_paths", each((name) => backend("kubernetes", 'secret_suffix = "s"', `config_paths = ["/${name}"]`))],
  ["a relative config_path", each(() => backend("kubernetes", 'secret_suffix = "s"', 'config_path = "kube"'))],
  ["tags", each((name) => `terraform {\n  cloud {\n organization = "o"\n workspaces { tags = ["${name}"] }\n }\n}`)],
  ["KUBE_NAMESPACE", withEnv(backend("kubernetes", 'secret_suffix = "s"'), "KUBE_NAMESPACE")],
  ["PG_SCHEMA_NAME", withEnv(PG, "PG_SCHEMA_NAME")],
  ["PGDATABASE", withEnv(backend("pg", 'conn_str = "postgres://host"'), "PGDATABASE")],
  ["CONSUL_HTTP_ADDR", withEnv(backend("consul", 'path = "p"'), "CONSUL_HTTP_ADDR")],
  ["a step", { ...each(() => PG), [CONFIG]: step("PG_SCHEMA_NAME") }],
])("%s makes two states, so that deleting one is seen", (_, files) => {
  const { a, b } = stacksOf(files);
  expect(a.lockKey).not.toBe(b.lockKey);
  expect(a.plainKey).toBeDefined();
  expect(a.plainKey).toBe(b.plainKey);
  expect(change(files, { "a/main.tf": null }).stacks).toMatchObject([{ stack: { name: "a" }, deleted: true }]);
});

test.each([
  [backend("pg", 'conn_str = "postgres://host/db"', 'schema_name = "s"'), "PG_SCHEMA_NAME"],
  [PG, "PGHOST"],
  [PG, "CONSUL_HTTP_ADDR"],
  [backend("kubernetes", 'secret_suffix = "s"', 'host = "h"'), "KUBE_CONFIG_PATH"],
])("%s is not moved by %s", (code, name) => {
  const { a, b } = stacksOf(withEnv(code, name));
  expect([a.lockKey, a.plainKey]).toEqual([b.lockKey, undefined]);
});

test("a stack stays under an earlier release's key for as long as that is held", () => {
  // The first release locks this address under this key.
  const RELEASED = "pg:cdc9d0f4f89b3c53";
  const keysWhile = (files, held) => {
    const locks = Object.fromEntries(Object.entries(held).map(([key, [stack]]) => [key, { holder: "#1", stack }]));
    return withLedger(layout(files), { locks }).stacks.map(({ lockKey }) => lockKey);
  };
  const files = withEnv(PG, "PG_SCHEMA_NAME");
  const [a, b] = keysWhile(files, {});
  expect([a, b]).not.toContain(RELEASED);
  expect(keysWhile(files, { [RELEASED]: ["a"] })).toEqual([RELEASED, RELEASED]);
  expect(keysWhile(files, { [RELEASED]: ["a"], [b]: ["b"] })).toEqual([RELEASED, b]);
  expect(keysWhile({ ...files, "c/main.tf": PG }, { [RELEASED]: ["a"] })).toEqual([RELEASED, b, RELEASED]);
});
