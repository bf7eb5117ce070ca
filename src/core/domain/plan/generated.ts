import { isAbsolute, join, relative } from "node:path/posix";
import type { Stack } from "../stacks/stack.js";

/** Never carried: caches that `init` makes again, states, and the planning job's own cloud credentials. */
export const NEVER_CARRIED = [".terraform", ".terragrunt-cache", "*.tfstate", "*.tfstate.backup", "gha-creds-*.json"];

const isWithin = (dir: string, path: string) => dir === "." || path === dir || path.startsWith(`${dir}/`);

/**
 * Which uncommitted files an apply may need. An apply reads no data source again, so what `archive_file` or a build
 * step wrote would be missing on another runner. `named` is every string in the plan, since any may be a path.
 */
export function filesToCarry(uncommitted: string[], stack: Stack, named: Iterable<string>, root: string): string[] {
  const resolve = (path: string) => (isAbsolute(path) ? relative(root, path) : join(stack.dir, path));
  const paths = new Set([...named].filter((text) => text.length < 1024).map(resolve));
  const isBeside = (path: string) =>
    !path.split("/").includes("node_modules") && stack.sourceDirs.some((dir) => isWithin(dir, path));
  return uncommitted.filter(
    (path) => paths.has(path) || isBeside(path) || stack.reads.some((read) => isWithin(read, path)),
  );
}
