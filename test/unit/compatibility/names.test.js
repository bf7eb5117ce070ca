import { execFileSync } from "node:child_process";
import { stored } from "./formats.js";

// In a process of its own, since esbuild does not run inside jest's sandbox.
const SCRIPT = `
  import { readInterface } from "./scripts/docs/interface.js";
  import { namesOf } from "./scripts/docs/names.js";
  console.log(JSON.stringify(namesOf(await readInterface())));`;

test("no input, output, result code, command, option or configuration key has gone", () => {
  const cwd = new URL("../../..", import.meta.url);
  const today = JSON.parse(execFileSync(process.execPath, ["--input-type=module"], { cwd, input: SCRIPT }));
  const promised = stored("names.txt").toString().trim().split("\n");

  expect(promised.filter((name) => !today.includes(name))).toEqual([]);
  const sorts = new Set(promised.map((name) => name.split(" ")[0]));
  expect([...sorts]).toEqual(["cli", "command", "input", "key", "output", "result"]);
});
