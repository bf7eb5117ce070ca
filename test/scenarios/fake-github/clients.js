import { execFile } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { getOctokit } from "@actions/github";
import { GIT_ENV } from "../../fake-github/model/repository.js";
import { PERMISSIONS } from "../../world/defaults.js";

export const repo = { owner: "acme", repo: "infra" };
export const noEngine = { needs: [] };

export const octokitFor = (world, permissions = PERMISSIONS) =>
  getOctokit(world.token(permissions), { baseUrl: world.url });

/** The options of a run that calls `script` inside an action. It is sent as text, so it can close over nothing. */
export const probe = (script, options) => ({
  action: fileURLToPath(new URL("probe", import.meta.url)),
  inputs: { script: String(script) },
  ...options,
});

/** Git in an empty repository, with a token of these permissions or with none. */
export async function gitFor(world, permissions) {
  const cwd = mkdtempSync(join(world.dir, "client-"));
  const config = [
    "user.name=test",
    "user.email=test@example.com",
    `remote.origin.url=${world.serverUrl}/acme/infra.git`,
  ];
  if (permissions)
    config.push(`http.extraheader=Authorization: Basic ${btoa(`x-access-token:${world.token(permissions)}`)}`);
  const settings = config.flatMap((setting) => ["-c", setting]);
  const git = async (...args) =>
    (await promisify(execFile)("git", [...settings, ...args], { cwd, env: GIT_ENV })).stdout.trim();
  await git("init", "--quiet");
  return git;
}
