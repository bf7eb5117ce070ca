import picomatch from "picomatch";

/** GitHub uses the first of these that exists. */
export const CODEOWNERS_PATHS = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];

/** A path's owners as `user:`, `team:` or `email:` rules. An address matches nobody, since no token can resolve it. */
export type OwnersOf = (path: string) => string[];

export function parseCodeowners(text: string): OwnersOf {
  const rules = text.split(/\r\n?|\n/).flatMap((line) => {
    const [pattern, ...owners] = line.replace(/(^|\s)#.*/, "").match(/(?:\\.|[^\s\\])+/g) ?? [];
    return pattern === undefined ? [] : { matches: matcherOf(pattern), owners: owners.map(asRule) };
  });
  return (path) => rules.findLast(({ matches }) => matches(path))?.owners ?? [];
}

function asRule(owner: string): string {
  if (!owner.startsWith("@")) return `email:${owner}`;
  return `${owner.includes("/") ? "team" : "user"}:${owner.slice(1).toLowerCase()}`;
}

/** As in `.gitignore`, but without negation or ranges, and `folder/*` does not reach into subfolders. */
function matcherOf(pattern: string): (path: string) => boolean {
  const bare = pattern
    .replace(/^\/|\/$/g, "")
    .replace(/\\(.)/g, "$1")
    .replace(/[[\]{}()!+@|]/g, "\\$&");
  const glob = pattern.slice(0, -1).includes("/") ? bare : `**/${bare}`;
  if (bare === "") return () => true;
  if (pattern.endsWith("/")) return picomatch(`${glob}/**/*`, { dot: true });
  return picomatch(pattern.endsWith("/*") ? glob : [glob, `${glob}/**`], { dot: true });
}
