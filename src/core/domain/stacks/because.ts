// Why a change affects a stack.
import * as z from "zod";
import { variant } from "../variant.js";
import type { Stack } from "./stack.js";

const PATHS_KEPT = 20;

export const Because = z.discriminatedUnion("kind", [
  /** `modules` are directories. `others` are files outside the stack and its modules, such as a shared var file. */
  variant("files", { own: z.boolean(), modules: z.array(z.string()), others: z.array(z.string()) }),
  z.object({ kind: z.literal(["settings", "new", "deleted"]) }),
  z.object({ kind: z.literal(["renamed", "shared-state", "upstream", "lost-upstream"]), stack: z.string() }),
]);
export type Because = z.infer<typeof Because>;

/** For a stack whose inputs differ. `paths` are the changed files that it reads. */
export function becauseOfFiles({ dir, sourceDirs }: Pick<Stack, "dir" | "sourceDirs">, paths: string[]): Because {
  if (paths.length === 0) return { kind: "settings" };
  const deepestFirst = [dir, ...sourceDirs].sort((a, b) => b.length - a.length);
  const homes = paths.map((path) => deepestFirst.find((home) => home === "." || path.startsWith(`${home}/`)));
  const kept = (values: string[]) => [...new Set(values)].sort().slice(0, PATHS_KEPT);
  return {
    kind: "files",
    own: homes.includes(dir),
    modules: kept(homes.flatMap((home) => (home === undefined || home === dir ? [] : home))),
    others: kept(paths.filter((_, index) => homes[index] === undefined)),
  };
}
