import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { CATALOG, TOOL_NAMES } from "./catalog.js";

const environment = parse(readFileSync(new URL("../../environment.yml", import.meta.url), "utf8"));
const versions = new Map(environment.dependencies.map((spec) => spec.split("=")));

/** The conda specs that install a tool, and `accepts(version)` to judge a copy from elsewhere. */
export function requirementOf(name) {
  if (!TOOL_NAMES.includes(name)) throw new Error(`Unknown tool "${name}". The tools are ${TOOL_NAMES.join(", ")}.`);
  const { packages, exactly } = CATALOG[name];
  const wanted = packages.map((each) => exactly ?? pinnedVersion(each));
  return {
    specs: packages.map((each, index) => `${each}=${wanted[index]}`),
    accepts: (version) =>
      exactly
        ? `${version}.`.startsWith(`${exactly}.`)
        : version.localeCompare(wanted[0], "en", { numeric: true }) >= 0,
  };
}

function pinnedVersion(packageName) {
  const version = versions.get(packageName);
  if (!version) throw new Error(`environment.yml gives no version of ${packageName}. Add "${packageName}=VERSION".`);
  return version;
}
