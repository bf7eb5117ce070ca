import { mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "@jest/globals";
import { findEngine } from "../../../src/core/adapters/engine/find-engine.js";

const LARGE = 80 * 2 ** 20;
const stack = { engine: { name: "tofu" }, versionFiles: [], requiredVersions: { tofu: [], laterTofu: [] } };

let bin;
beforeEach(() => (bin = mkdtempSync(join(tmpdir(), "planlock-bin-"))));
afterEach(() => rmSync(bin, { recursive: true }));

function install(name, size) {
  writeFileSync(join(bin, name), "", { mode: 0o755 });
  truncateSync(join(bin, name), size);
}

/** The version that is found in a directory where the program would answer with `version`. */
async function foundWhere(version) {
  const attempt = async () => ({ stdout: JSON.stringify({ terraform_version: version }), stderr: "" });
  return (await findEngine(stack, { env: { PATH: bin }, attempt })).version;
}

test("an engine's binary is asked for its version once, until it is replaced", async () => {
  install("tofu", LARGE);
  expect([await foundWhere("1.10.0"), await foundWhere("1.11.0")]).toEqual(["1.10.0", "1.10.0"]);
  install("tofu", LARGE + 1);
  expect(await foundWhere("1.11.0")).toBe("1.11.0");
});

test("stacks that start together share one answer", async () => {
  install("tofu", LARGE);
  const [first, second] = await Promise.all([foundWhere("1.10.0"), foundWhere("1.11.0")]);
  expect(second).toBe(first);
});

test.each([
  ["gives no version", async () => ({ stdout: "", stderr: "bad CLI configuration" })],
  ["cannot be started", () => Promise.reject(new Error("no such directory"))],
])("an engine that %s in one stack is asked again in the next", async (_, attempt) => {
  install("tofu", LARGE);
  await expect(findEngine(stack, { env: { PATH: bin }, attempt })).rejects.toThrow(/gave no version|no such directory/);
  expect(await foundWhere("1.11.0")).toBe("1.11.0");
});

test.each([
  ["a script or a small proxy", () => install("tofu", 3 * 2 ** 20)],
  ["a link to a version manager", () => (install("mise", LARGE), symlinkSync("mise", join(bin, "tofu")))],
])("%s is asked in each stack", async (_, setUp) => {
  setUp();
  expect([await foundWhere("1.10.0"), await foundWhere("1.11.0")]).toEqual(["1.10.0", "1.11.0"]);
});
