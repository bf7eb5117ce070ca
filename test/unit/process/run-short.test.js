import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { jest } from "@jest/globals";
import { runShort } from "../../../src/core/adapters/process.js";

const cwd = mkdtempSync(join(tmpdir(), "planlock-process-"));
const folder = 'a "quoted" folder';
const PATH = join(cwd, folder);
mkdirSync(PATH);
symlinkSync(process.execPath, join(PATH, "program"));
afterAll(() => rmSync(cwd, { recursive: true }));

const script = (code, options) => runShort("program", ["-e", code], { cwd, env: { PATH }, ...options });

test.each([PATH, folder])("the program is found on the child's PATH, from the child's folder", async (PATH) => {
  expect((await script("", { env: { PATH } })).code).toBe(0);
});

test("a program that only this process's PATH has is not started", async () => {
  await expect(runShort("git", [], { cwd, env: { PATH } })).rejects.toThrow("`git` could not be started.");
});

test("the child gets the given environment and nothing else", async () => {
  const env = { PATH, "WITH-DASH": "1", UNSET: undefined };
  const { stdout } = await script("console.log(JSON.stringify(process.env))", { env });
  expect(JSON.parse(stdout)).toEqual({ PATH, "WITH-DASH": "1" });
});

test("output is returned byte for byte, and neither it nor the command is printed", async () => {
  const write = jest.spyOn(process.stdout, "write");
  const finished = await script("process.stdout.write(Buffer.of(255, 0)); console.error('no'); process.exitCode = 3");
  expect(finished).toEqual({ code: 3, stdout: Buffer.of(255, 0), stderr: "no\n" });
  expect(write).not.toHaveBeenCalled();
  write.mockRestore();
});

test.each([undefined, "", "text"])("the input %j is followed by the end of the file", async (input) => {
  expect(String((await script("process.stdin.pipe(process.stdout)", { input })).stdout)).toBe(input ?? "");
});

test("a child may exit without reading its input", async () => {
  expect((await script("process.exit(2)", { input: "x".repeat(8 << 20) })).code).toBe(2);
});

test("a child that a signal ended has no exit code", async () => {
  expect((await script("process.kill(process.pid, 'SIGKILL')")).code).toBeNull();
});
