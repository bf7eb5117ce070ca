import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run } from "../../../src/core/adapters/process.js";

const cwd = mkdtempSync(join(tmpdir(), "planlock-output-"));
afterAll(() => rmSync(cwd, { recursive: true }));
const options = { cwd, env: { PATH: process.env.PATH }, outputFile: join(cwd, "output") };

test("all of a program's output is in the file when it ends, and none in memory", async () => {
  const { code, stdout } = await run("seq", ["200000"], options);
  expect([code, stdout.length]).toEqual([0, 0]);
  const lines = Array.from({ length: 200_000 }, (_, index) => `${index + 1}\n`);
  expect(readFileSync(options.outputFile, "utf8") === lines.join("")).toBe(true);
});

test("a program that passes the limit is ended, and the file stays within it", async () => {
  const limit = { bytes: 200_000, error: () => new Error("too large") };
  await expect(run("yes", [], { ...options, limit })).rejects.toThrow("too large");
  expect(statSync(options.outputFile).size).toBeLessThanOrEqual(limit.bytes);
});

test("a file that cannot be written is an error, and ends the program", async () => {
  await expect(run("yes", [], { ...options, outputFile: join(cwd, "no", "folder") })).rejects.toThrow("ENOENT");
});
