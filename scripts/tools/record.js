// What the installer found, kept so that neither a later run nor a test file has to search again.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const TOOLS_DIRECTORY = fileURLToPath(new URL("../../.tools", import.meta.url));

/** @returns {Record<string, { path: string, stamp: string }>} */
export function readRecord(directory) {
  try {
    return JSON.parse(readFileSync(join(directory, "tools.json"), "utf8"));
  } catch (error) {
    if (error.code === "ENOENT" || error instanceof SyntaxError) return {};
    throw error;
  }
}

/** Sets the entry of one tool, or removes it when `entry` is undefined. */
export function updateRecord(directory, name, entry) {
  mkdirSync(directory, { recursive: true });
  // Renamed into place, as tests of another run may be reading it.
  const draft = join(directory, `tools.json.${process.pid}`);
  writeFileSync(draft, `${JSON.stringify({ ...readRecord(directory), [name]: entry }, null, 2)}\n`);
  renameSync(draft, join(directory, "tools.json"));
}
