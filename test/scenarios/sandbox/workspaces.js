// A repository whose stacks keep workspaces in local files, which spares these scenarios an S3 server.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { marker } from "../monorepo/marker.js";

const backend = (world, stack) => `terraform {
  backend "local" {
    path          = "${join(world.dir, "states", stack, "default/terraform.tfstate")}"
    workspace_dir = "${join(world.dir, "states", stack)}"
  }
}
`;

/** Only `app` may be sandboxed. */
export const SANDBOXED = {
  // A local backend is allowed only where the runner outlives the job.
  env: { RUNNER_ENVIRONMENT: "self-hosted" },
  files: (world) => ({
    ".github/planlock.yml": `sandbox: { tag_query: playground, ttl: 2h, env: { TF_VAR_size: tiny } }
dirs:
  app: { tags: [playground] }
`,
    "app/backend.tf": backend(world, "app"),
    "app/main.tf": `variable "size" {\n  default = "large"\n}\n\n${marker("server", "var.size")}`,
    "billing/backend.tf": backend(world, "billing"),
  }),
};

/** The text of each marker by name, or undefined where the workspace has no state. */
export function contentsOf(world, stack, workspace) {
  const file = join(world.dir, "states", stack, workspace, "terraform.tfstate");
  if (!existsSync(file)) return undefined;
  const { resources = [] } = JSON.parse(readFileSync(file, "utf8") || "{}");
  return Object.fromEntries(resources.map(({ name, instances }) => [name, instances[0].attributes.input?.value]));
}

export const pageOf = (pull) => pull.replies.findLast((text) => text.includes("### The sandbox"));
