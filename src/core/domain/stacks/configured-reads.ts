import picomatch from "picomatch";
import { allSteps, type Declaration } from "./declaration.js";
import { escapeGlob, type Finder } from "./footprint.js";
import { UNKNOWN } from "./hcl/value.js";
import { absolute, locate } from "./paths.js";
import { readsInCommand, type Read } from "./reads.js";

/** Var files and backend files in arguments, and the scripts that steps run. */
export function readsOfSteps(declaration: Declaration, file: string): Read[] {
  const { dir, env } = declaration.stack;
  const expand = (text: string) =>
    text.replace(/\$\{(\w+)\}|\$(\w+)/g, (_, braced?: string, bare?: string) => {
      const name = braced ?? bare ?? "";
      if (/^((PLANLOCK|TERRATEAM)_ROOT|GITHUB_WORKSPACE)$/.test(name)) return absolute(".");
      if (/^(PLANLOCK|TERRATEAM)_DIR$/.test(name)) return dir;
      return Object.hasOwn(env, name) ? (env[name] ?? "") : UNKNOWN;
    });

  const words = allSteps(declaration).flatMap((step) => [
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

/** The files that `when_modified.file_patterns` adds. */
export function matching(finder: Finder, dir: string, patterns: string[]): string[] {
  const globs = (negated: boolean) =>
    patterns
      .filter((pattern) => pattern.startsWith("!") === negated)
      .flatMap(
        (pattern) =>
          locate(
            ".",
            pattern.slice(Number(negated)).replaceAll("${DIR}", () => escapeGlob(dir)),
          ) ?? [],
      );
  const excluded = picomatch(globs(true), { dot: true });
  return globs(false)
    .flatMap((glob) => finder.glob(glob))
    .filter((file) => !excluded(file));
}
