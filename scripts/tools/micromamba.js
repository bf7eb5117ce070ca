import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { searchPath } from "./search-path.js";

/** Installs conda-forge packages into a prefix of their own, replacing what was there. */
export function createPrefix(prefix, specs, env) {
  const [micromamba] = searchPath("micromamba", env);
  if (!micromamba) throw new Error("micromamba is not on PATH");

  rmSync(prefix, { recursive: true, force: true });
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
  const { status, error, stderr } = spawnSync(micromamba, [...args, ...specs], { env, encoding: "utf8" });
  if (status !== 0) {
    rmSync(prefix, { recursive: true, force: true });
    throw new Error(`micromamba failed: ${error?.message ?? stderr.trim()}`);
  }
}
