import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "@jest/globals";
import { canIsolate, hasOnlyLoopback } from "../../scripts/tools/loopback.js";
import { story } from "../world/story.js";

(canIsolate() ? test : test.skip)("the scenarios run where there is nothing but loopback", () => {
  expect(hasOnlyLoopback()).toBe(true);
});

story("a request for another host ends at the world's proxy, as a violation", { needs: [] }, async (world) => {
  const env = { PATH: process.env.PATH, ...world.outside.env };
  await expect(promisify(execFile)("git", ["ls-remote", "https://host.invalid/x"], { env })).rejects.toThrow("403");
  expect(world.violations.splice(0)).toEqual(["CONNECT host.invalid:443 would have left this machine."]);
});
