import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";

const root = fileURLToPath(new URL("../..", import.meta.url));

/** Every action.yml, with `uses`: the action's name in a workflow, between the owner and the version. */
export function readActions() {
  const folders = readdirSync(join(root, "actions")).map((name) => `/actions/${name}`);
  return ["", ...folders.sort()].map((folder) => ({
    uses: `planlock${folder}`,
    ...parse(readFileSync(join(root, folder, "action.yml"), "utf8")),
  }));
}
