import { runInNewContext } from "node:vm";
import { describe, expect, test } from "@jest/globals";
import { build } from "esbuild";
import { promptTimers } from "../../../scripts/build/prompt-timers.js";

/** Bottleneck as it is bundled, with the length of each timer that it sets. */
async function bundled(entry, plugins) {
  const stdin = { contents: `globalThis.Bottleneck = require("${entry}");`, resolveDir: process.cwd() };
  const { outputFiles } = await build({ stdin, plugins, bundle: true, write: false, logLevel: "error" });
  const timers = [];
  const noted = (work, ms) => (timers.push(ms), setTimeout(work, ms));
  const context = { setTimeout: noted, clearTimeout, setInterval, clearInterval, setImmediate, clearImmediate };
  runInNewContext(outputFiles[0].text, context);
  return { queue: new context.Bottleneck(), timers };
}

describe.each(["bottleneck", "bottleneck/light.js"])("%s", (entry) => {
  test("sets timers for a job that need not wait, and none with the plugin", async () => {
    const [plain, prompt] = [await bundled(entry, []), await bundled(entry, [promptTimers])];
    for (const { queue } of [plain, prompt]) expect(await queue.schedule(() => "sent")).toBe("sent");
    expect([plain.timers.length > 0, prompt.timers]).toEqual([true, []]);
  });

  test("still waits before a retry", async () => {
    const { queue, timers } = await bundled(entry, [promptTimers]);
    const answers = [() => Promise.reject(new Error("throttled")), () => "sent"];
    queue.on("failed", () => 30);
    expect(await queue.schedule(() => answers.shift()())).toBe("sent");
    expect(timers).toEqual([30]);
  });

  test("can cancel a timer of no length", async () => {
    const { queue } = await bundled(entry, [promptTimers]);
    queue.on("scheduled", () => void Promise.resolve().then(() => queue.stop()));
    let hasRun = false;
    await queue.schedule(() => (hasRun = true)).catch(() => undefined);
    await new Promise(setImmediate);
    expect(hasRun).toBe(false);
  });
});
