// Runs before any package is installed, so it imports Node's own modules only.
import { spawnSync } from "node:child_process";
import { lstatSync, statSync } from "node:fs";
import { join } from "node:path";

/** Runs `npm ci` in `root` when node_modules is missing or older than the lockfile. */
export function installDependencies(root, env = process.env) {
  // Linked from another checkout, whose packages `npm ci` would delete.
  if (lstatSync(join(root, "node_modules"), { throwIfNoEntry: false })?.isSymbolicLink()) return;

  // npm writes this file last, so an interrupted install counts as none.
  const installed = statSync(join(root, "node_modules", ".package-lock.json"), { throwIfNoEntry: false });
  if (installed && installed.mtimeMs >= statSync(join(root, "package-lock.json")).mtimeMs) return;

  console.error("Installing the packages, since node_modules is missing or older than package-lock.json.");
  const args = ["ci", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error"];
  const { status, error } = spawnSync("npm", args, { cwd: root, env, stdio: "inherit" });
  if (status !== 0) throw new Error(`npm ci failed: ${error?.message ?? "see its output above"}.`);
}
