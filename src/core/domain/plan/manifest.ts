import * as z from "zod";
import { UserError } from "../user-error.js";

export const BUNDLE_FORMAT = 1;

const RelativePath = z.string().refine((path) => !path.startsWith("/") && !path.split("/").includes(".."));

/** What a plan was made for. The plan file does not say, and OpenTofu would apply it to another workspace. */
const Manifest = z.object({
  format: z.literal(BUNDLE_FORMAT),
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
  /** The id of the key that its fingerprint was made with. */
  key: z.string(),
  files: z.array(z.object({ from: z.enum(["workspace", "engine"]), path: RelativePath, executable: z.boolean() })),
});
export type Manifest = z.infer<typeof Manifest>;

export const PLAN_AGAIN = "Comment `planlock plan` to make a new one.";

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

type Expected = Partial<Pick<Manifest, keyof typeof SUBJECTS>>;

export function assertMadeFor(manifest: Expected, expected: Expected): void {
  for (const field of Object.keys(SUBJECTS) as (keyof Expected)[]) {
    const [made, here] = [manifest[field], expected[field]];
    if (made === undefined || here === undefined || made === here) continue;
    throw new UserError(
      `The saved plan was made for another ${SUBJECTS[field]}: \`${made}\`, where this job has \`${here}\`.`,
      PLAN_AGAIN,
    );
  }
}
