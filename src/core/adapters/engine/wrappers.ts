import { existsSync, mkdtempSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { ENGINES } from "../../domain/stacks/stack.js";
import type { Environment } from "../process.js";

/**
 * setup-terraform and setup-opentofu rename the engine to `NAME-bin` and put a script in its place. That script adds
 * all output to itself again as workflow commands, turns exit code 2 into 0, and passes no signal on. So the real
 * program goes just ahead of it on PATH, for planlock, Terragrunt and users' steps alike.
 */
export function pastWrappers(env: Environment, scratch: string): Environment {
  const ahead = (folder: string) =>
    ENGINES.flatMap((name) => {
      const real = join(folder, `${name}-bin`);
      if (folder !== env[`${name.toUpperCase()}_CLI_PATH`] || !existsSync(real)) return [];
      const links = mkdtempSync(join(scratch, "bin-"));
      symlinkSync(real, join(links, name));
      return links;
    });
  const folders = env.PATH?.split(delimiter).flatMap((folder) => [...ahead(folder), folder]);
  return { ...env, PATH: folders?.join(delimiter) };
}
