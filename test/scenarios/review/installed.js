import { delimiter, dirname } from "node:path";
import { locateTools } from "../../../scripts/tools/locate.js";

/** The `env` of a job whose workflow has installed these tools beside OpenTofu. */
export function installed(...names) {
  const folders = ["tofu", ...names].flatMap((name) => locateTools()[name] ?? []).map((path) => dirname(path));
  return { PATH: [...folders, "/usr/bin", "/bin"].join(delimiter) };
}
