import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import Ajv from "ajv";
import { parse as parseYaml } from "yaml";

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8");
const editorAccepts = new Ajv({ strict: false }).compile(JSON.parse(read("schema/planlock.schema.json")));

test("the JSON Schema and the reference are up to date", () => {
  const root = new URL("../../..", import.meta.url);
  const { status, stderr } = spawnSync(process.execPath, ["scripts/generate-docs.js", "--check"], { cwd: root });
  expect({ status, stderr: stderr.toString() }).toEqual({ status: 0, stderr: "" });
});

test.each(["lokcs: {}", "locks: { store: files }", "hooks: { all: { pre: [{ type: run }] } }"])(
  "editors reject %s",
  (content) => {
    expect(editorAccepts(parseYaml(content))).toBe(false);
  },
);
