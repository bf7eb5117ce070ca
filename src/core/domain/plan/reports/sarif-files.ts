// Finds the file of the repository that a SARIF location means.
import { isAbsolute, join, relative } from "node:path/posix";
import * as z from "zod";

export const Artifact = z.object({
  uri: z.string().optional(),
  uriBaseId: z.string().optional(),
  index: z.number().optional(),
});
type Artifact = z.infer<typeof Artifact>;

export interface Checkout {
  root: string;
  /** Where the step ran, from the root. */
  dir: string;
  /** Whether a path from the root exists. */
  has: (path: string) => boolean;
}

const NOT_SOURCE = /^\.\.(\/|$)|(^|\/)\.(terraform|terragrunt-cache|git)(\/|$)/;

/**
 * Scanners disagree on where a relative path starts, and the base that they give may be wrong. So the first of these
 * that has the file counts: that base, the step's directory, the repository's root.
 */
export function fileOf(artifact: Artifact, bases: Record<string, Artifact>, { root, dir, has }: Checkout) {
  const own = pathIn(artifact);
  if (/^\.?$|\/$/.test(own)) return undefined;
  const fromRoot = (path: string) => (isAbsolute(path) ? relative(root, path) : join(dir, path));
  const candidates = [fromRoot(underBases(artifact, bases)), fromRoot(own), join(dir, own), join(".", own)];
  return candidates.find((path) => path !== "" && !NOT_SOURCE.test(path) && has(path));
}

function pathIn({ uri = "" }: Artifact): string {
  const path = uri.replace(/^file:(\/\/(localhost(?=\/))?)?/i, "");
  try {
    return decodeURIComponent(path);
  } catch {
    // Not every scanner encodes its paths.
    return path;
  }
}

/** A base may have a base of its own. Each is used once, so a cycle ends. */
function underBases(artifact: Artifact, bases: Record<string, Artifact>): string {
  const path = pathIn(artifact);
  const { [artifact.uriBaseId ?? ""]: base, ...others } = bases;
  return base && !isAbsolute(path) ? join(underBases(base, others), path) : path;
}
