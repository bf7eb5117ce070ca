import { compileLuaPattern } from "./lua-pattern.js";
import type { Config } from "./schema.js";

interface Branches {
  base: string;
  head: string;
}

export type DestinationCheck =
  { kind: "allowed" } | { kind: "forbidden"; reason: string } | { kind: "not-a-destination"; reason: string };

/** At most one `dest_branch:` and one `branch:` tag. As in Stategraph, labels are tried sorted, not as written. */
export function branchTags({ tags }: Config, { base, head }: Branches): string[] {
  const tagOf = (family: keyof typeof tags, branch: string) => {
    const labels = Object.entries(tags[family]).sort(([a], [b]) => (a < b ? -1 : 1));
    const match = labels.find(([, pattern]) => compileLuaPattern(pattern)(branch));
    return match ? [`${family}:${match[0]}`] : [];
  };
  return [...tagOf("dest_branch", base), ...tagOf("branch", head)];
}

export function isDestination(config: Config, branch: string, defaultBranch: string): boolean {
  return sourcesOf(config, branch, defaultBranch) !== undefined;
}

export function checkDestination(
  config: Config,
  { base, head, defaultBranch }: Branches & { defaultBranch: string },
): DestinationCheck {
  const sources = sourcesOf(config, base, defaultBranch);
  if (!sources) {
    const listed = config.destination_branches.map(({ branch }) => branch);
    const destinations = anyOf(listed.length > 0 ? listed : [defaultBranch]);
    return {
      kind: "not-a-destination",
      reason: `Only pull requests into ${destinations} are planned, not into \`${base}\`.`,
    };
  }

  const excluded = sources.filter((source) => source.startsWith("!")).map((source) => source.slice(1));
  const listed = sources.filter((source) => !source.startsWith("!"));
  const included = listed.length === 0 && excluded.length > 0 ? ["*"] : listed;
  const isAmong = (patterns: string[]) => patterns.some((pattern) => matchesBranch(pattern, head));
  if (isAmong(included) && !isAmong(excluded)) return { kind: "allowed" };

  const rule = describeSources(included, excluded);
  return { kind: "forbidden", reason: `\`${head}\` may not be merged into \`${base}\`, which takes ${rule}.` };
}

function sourcesOf({ destination_branches }: Config, base: string, defaultBranch: string): string[] | undefined {
  if (destination_branches.length === 0) return base === defaultBranch ? ["*"] : undefined;
  return destination_branches.find(({ branch }) => matchesBranch(branch, base))?.source_branches;
}

function describeSources(included: string[], excluded: string[]): string {
  if (included.length === 0) return "no pull requests";
  const from = included.includes("*") ? "from any branch" : `only from ${anyOf(included)}`;
  return `pull requests ${from}${excluded.length > 0 ? `, but not from ${anyOf(excluded)}` : ""}`;
}

const anyOf = (branches: string[]) =>
  new Intl.ListFormat("en-GB", { type: "disjunction" }).format(branches.map((branch) => `\`${branch}\``));

/** Not a glob: `*` crosses `/`, nothing else is special, and letter case is ignored. */
function matchesBranch(pattern: string, branch: string): boolean {
  const name = branch.toLowerCase();
  const [prefix = "", ...pieces] = pattern.toLowerCase().split("*");
  const suffix = pieces.pop();
  if (suffix === undefined) return name === prefix;

  let at = prefix.length;
  for (const piece of pieces) {
    const found = name.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return name.startsWith(prefix) && name.slice(at).endsWith(suffix);
}
