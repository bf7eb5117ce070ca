import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

const ENV = { PATH: process.env.PATH, CHECKPOINT_DISABLE: "1", GIT_CONFIG_GLOBAL: "/dev/null" };

/** Rejects unless the program succeeds: a failure is quick, and would flatter whoever failed. */
export const run = (program, args, cwd) => promisify(execFile)(program, args, { cwd, env: ENV, maxBuffer: 2 ** 30 });

/** What `work` returns, with the `seconds` that it took. */
export async function timed(work) {
  const start = performance.now();
  return { ...(await work()), seconds: (performance.now() - start) / 1000 };
}

/** Runs measurements one after the other. They take turns at going first. */
export async function sideBySide(round, ...works) {
  const results = [];
  for (const index of works.map((_, place) => (round + place) % works.length)) results[index] = await works[index]();
  return results;
}

export function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function writeFiles(dir, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
}

export const range = (count) => Array.from({ length: count }, (_, index) => index);
