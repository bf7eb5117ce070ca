import { execFileSync } from "node:child_process";
import * as core from "@actions/core";

const AsyncFunction = (async () => {}).constructor;

const tools = {
  core,
  exec: (program, ...args) => execFileSync(program, args, { encoding: "utf8" }).trim(),
  artifacts: async () => (await import("@actions/artifact")).default,
  octokit: async () => (await import("@actions/github")).getOctokit(core.getInput("github-token")),
};

const result = await new AsyncFunction("tools", `return (${core.getInput("script")})(tools)`)(tools);
core.setOutput("result", JSON.stringify(result ?? null));
