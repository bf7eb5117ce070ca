import { existsSync } from "node:fs";
import { TOOL_NAMES } from "./catalog.js";
import { readRecord, TOOLS_DIRECTORY } from "./record.js";

/**
 * The absolute path of each tool that `installTools` found, or undefined. Every test file calls this, so it starts no
 * process. `moto` is moto_server, and `providers` is a file for TF_CLI_CONFIG_FILE.
 */
export function locateTools(directory = TOOLS_DIRECTORY) {
  const record = readRecord(directory);
  return Object.fromEntries(
    TOOL_NAMES.map((name) => {
      const path = record[name]?.path;
      return [name, path && existsSync(path) ? path : undefined];
    }),
  );
}
