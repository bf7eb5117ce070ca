import * as z from "zod";
import { comment, inOrder } from "../advice.js";
import { UserError } from "../user-error.js";

export const BUNDLE_FORMAT = 2;

const isRelative = (path: string) => !path.startsWith("/");
const staysWithin = (path: string) => !path.split("/").includes("..");

/** Where a file that travels with the plan belongs. */
const Place = z.discriminatedUnion("from", [
  // From the repository's root.
  z.object({ from: z.literal("workspace"), path: z.string().refine(isRelative).refine(staysWithin) }),
  // From where the engine runs, which Terragrunt chooses.
  z.object({ from: z.literal("engine"), path: z.string().refine(isRelative) }),
  // In a temporary folder, by its absolute path. If a step wrote the file, the apply's own steps may write it anew.
  z.object({ from: z.literal("temp"), path: z.string().refine(staysWithin), byStep: z.boolean().optional() }),
]);
export type Place = z.infer<typeof Place>;

/** How the plan was made, as far as its apply depends on that. Format 1 has none. */
const Provenance = z.object({
  /** The plan's arguments, without its variables. */
  args: z.array(z.string()),
  /** From where the engine runs, unless they are outside the repository. */
  varFiles: z.array(z.string()),
  /** The ephemeral variables that had a value. The plan does not keep those, and the apply needs them. */
  ephemeral: z.array(z.string()),
  /** A digest of all the backend's settings, its sign-in too. */
  backendSettings: z.string(),
  /** The state did not exist, and an empty one stood in for it. */
  stateless: z.boolean(),
  /** For each source that `init` fetched, a digest of the files that the plan does not hold. */
  fetched: z.record(z.string(), z.string()),
});
export type Provenance = z.infer<typeof Provenance>;

/**
 * The stack, workspace and commits that a plan was made for. The plan file does not say, and OpenTofu would apply it to
 * another workspace.
 */
const Manifest = z.object({
  format: z.literal([1, BUNDLE_FORMAT]),
  repository: z.string(),
  holder: z.string(),
  stack: z.string(),
  workspace: z.string(),
  backend: z.string(),
  engine: z.string(),
  head: z.string(),
  base: z.string(),
  inputs: z.string(),
  /** The checkout's absolute path, where the plan has values that contain it. */
  root: z.string().optional(),
  /** The id of the key that the plan's fingerprint was made with. */
  key: z.string(),
  /** While keys are being rotated: the plan's digests under all of them. The ledger may name it by a key that is gone. */
  digests: z.array(z.string()).optional(),
  making: Provenance.optional(),
  files: z.array(Place.and(z.object({ executable: z.boolean() }))),
});
export type Manifest = z.infer<typeof Manifest>;

export const PLAN_AGAIN = comment("plan", { note: "to make a new one" });

export function parseManifest(json: string): Manifest {
  const { data, error } = Manifest.safeParse(JSON.parse(json));
  if (data) return data;
  throw new UserError("The saved plan comes from a newer version of planlock.", PLAN_AGAIN, { cause: error });
}

const SUBJECTS = {
  repository: "repository",
  holder: "pull request",
  stack: "stack",
  workspace: "workspace",
  backend: "backend",
  engine: "engine version",
  head: "commit",
  base: "base commit",
  inputs: "set of inputs",
  root: "checkout path, which its values contain",
} as const;

const RELATIVE_PATHS = inOrder(
  "Plan and apply on runners that check out to one path, or give relative paths in the place of `path.cwd`, `abspath` and the like.",
  comment("plan"),
);

type Expected = Partial<Pick<Manifest, keyof typeof SUBJECTS>>;

export function assertMadeFor(manifest: Expected, expected: Expected): void {
  for (const field of Object.keys(SUBJECTS) as (keyof Expected)[]) {
    const [made, here] = [manifest[field], expected[field]];
    if (made === undefined || here === undefined || made === here) continue;
    throw new UserError(
      `The saved plan was made for another ${SUBJECTS[field]}: \`${made}\`, where this job has \`${here}\`.`,
      field === "root" ? RELATIVE_PATHS : PLAN_AGAIN,
    );
  }
}
