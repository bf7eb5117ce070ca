// Octokit's retry and throttling plugins pass each request through up to five of Bottleneck's queues. Each queue yields
// four times with `setTimeout(…, 0)`, which Node makes a millisecond, so every request would idle for 13 to 23 ms.
import { readFile } from "node:fs/promises";

const TIMERS = `
const setTimeout = (work, ms) => (ms > 0 ? globalThis.setTimeout(work, ms) : setImmediate(work));
const clearTimeout = (timer) => (timer?.refresh ? globalThis.clearTimeout(timer) : clearImmediate(timer));
`;

/** An esbuild plugin that makes Bottleneck's timers of no length fire at once. Its real waits stay as they are. */
export const promptTimers = {
  name: "prompt-timers",
  setup(build) {
    build.onLoad({ filter: /node_modules[\\/]bottleneck[\\/].*\.js$/ }, async ({ path }) => ({
      contents: `"use strict";${TIMERS}${await readFile(path, "utf8")}`,
    }));
  },
};
