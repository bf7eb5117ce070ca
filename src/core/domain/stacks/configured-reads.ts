import type { Step } from "../config/schema.js";
import type { Declaration } from "./declaration.js";
import { absolute, locate } from "./files/paths.js";
import { readsInCommand, type Read } from "./files/reads.js";
import { escapeGlob } from "./finder.js";
import { UNKNOWN } from "./hcl/value.js";

/** Var files and backend files in arguments, and the scripts that steps run. */
export function readsOfSteps(declaration: Declaration, steps: Step[], file: string): Read[] {
  const { dir, env } = declaration.stack;
  const expand = (text: string) =>
    text.replace(/\$\{(\w+)\}|\$(\w+)/g, (_, braced?: string, bare?: string) => {
      const name = braced ?? bare ?? "";
      if (/^((PLANLOCK|TERRATEAM)_ROOT|GITHUB_WORKSPACE)$/.test(name)) return absolute(".");
      if (/^(PLANLOCK|TERRATEAM)_DIR$/.test(name)) return dir;
      return Object.hasOwn(env, name) ? (env[name] ?? "") : UNKNOWN;
    });

  const words = steps.flatMap((step) => [
    ...("cmd" in step ? step.cmd : "extra_args" in step ? step.extra_args : []),
    ...Object.values("env" in step ? step.env : {}),
  ]);
  return [...words, ...Object.values(env)].map(expand).flatMap((word, index, all): Read[] => {
    const joined = /^--?(var-file|backend-config)$/.test(all[index - 1] ?? "") ? `-var-file=${word}` : word;
    const [, path] = /^--?(?:var-file|backend-config)=([^=]*)$/.exec(joined) ?? [];
    if (path === undefined) return readsInCommand(word, file);
    // Such a file is nearly always at or below the stack, whatever a variable puts before its name.
    return [{ kind: "argument", path: path.startsWith(UNKNOWN) ? `./${path}` : path, file }];
  });
}

/** The globs of `when_modified.file_patterns` that add files, or those that exclude them. */
export const globsOf = (dir: string, patterns: string[], negated: boolean): string[] =>
  patterns
    .filter((pattern) => pattern.startsWith("!") === negated)
    .map((pattern) =>
      pattern
        .slice(Number(negated))
        .trim()
        .replaceAll("${DIR}", () => escapeGlob(dir)),
    )
    .flatMap((glob) => locate(".", glob) ?? []);
