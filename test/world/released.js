import { execFileSync, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

/** Version 1.0.0. */
export const RELEASED = "3f41e3587943779d0158f4618456315f7bb6c3bf";

const cwd = fileURLToPath(new URL("../..", import.meta.url));

/** Puts the actions of a commit into an existing folder, which then serves as a world's `action` or `PLANLOCK_HOME`. */
export function unpackActions(commit, folder) {
  if (spawnSync("git", ["cat-file", "-e", `${commit}^{commit}`], { cwd }).status !== 0) {
    throw new Error(
      `This clone lacks commit ${commit}, which has the released bundles. Run \`git fetch --unshallow\`, or give actions/checkout \`fetch-depth: 0\`.`,
    );
  }
  const input = execFileSync("git", ["archive", commit, "action.yml", "actions", "dist"], { cwd, maxBuffer: Infinity });
  execFileSync("tar", ["-x", "-C", folder], { input });
  return folder;
}
