// The versions of the engine, the providers and the modules that a stack was planned with.
import * as z from "zod";
import { versionsLocked } from "../stacks/provider-bumps.js";

const MOST_KEPT = 50;

export const VersionUsed = z.object({
  kind: z.enum(["engine", "provider", "module"]),
  name: z.string(),
  version: z.string(),
});
export type VersionUsed = z.infer<typeof VersionUsed>;

/** Undefined for a source that names no version. Its user and its query may hold a credential, and are dropped. */
function moduleAt(source: string, version?: string): VersionUsed | undefined {
  const named = version ?? /[?&](?:ref|version)=([^&]+)/.exec(source)?.[1];
  const name = source
    .replace(/\?.*/s, "")
    .replace(/^(\w+::)?(\w+:\/\/+)?(.*@)?/, "")
    .replace(/^registry\.(terraform\.io|opentofu\.org)\//, "");
  return named === undefined ? undefined : { kind: "module", name, version: named };
}

export function versionsUsed(
  { name, version }: { name: string; version: string },
  lockFile: string,
  modules: { source: string; version?: string }[],
): VersionUsed[] {
  const all: VersionUsed[] = [
    { kind: "engine", name, version },
    ...[...versionsLocked(lockFile)].map(([name, version = ""]) => ({ kind: "provider" as const, name, version })),
    ...modules.flatMap(({ source, version }) => moduleAt(source, version) ?? []),
  ];
  return [...new Map(all.map((each) => [JSON.stringify(each), each])).values()].slice(0, MOST_KEPT);
}
