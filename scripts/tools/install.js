import { statSync } from "node:fs";
import { join } from "node:path";
import { CATALOG } from "./catalog.js";
import { locateTools } from "./locate.js";
import { createPrefix } from "./micromamba.js";
import { buildProviderMirror } from "./provider-mirror.js";
import { readRecord, TOOLS_DIRECTORY, updateRecord } from "./record.js";
import { requirementOf } from "./requirements.js";
import { searchPath } from "./search-path.js";
import { installTofuRelease, TOFU_RELEASE } from "./tofu-release.js";
import { versionOf } from "./version.js";

/**
 * Provides the named tools: from PATH, else from conda-forge, else (OpenTofu only) from the official release.
 * Returns what `locateTools` then gives. A tool that cannot be had is undefined there, and `log` is told why.
 */
export async function installTools(
  names,
  { directory = TOOLS_DIRECTORY, env = process.env, log = console.error } = {},
) {
  const record = readRecord(directory);
  const tools = names.map((name) => ({ name, ...CATALOG[name], ...requirementOf(name) }));
  for (const tool of tools) {
    const known = record[tool.name];
    if (known?.stamp && known.stamp === stampOf(tool, known.path)) continue;
    // A prefix for each tool, so that one which a platform lacks does not block the rest, and two Nodes can coexist.
    const path = findExisting(tool, env) ?? (await install(tool, join(directory, tool.name), env, log));
    updateRecord(directory, tool.name, path && { path, stamp: stampOf(tool, path) });
  }
  return locateTools(directory);
}

// Changes when the file is replaced or removed, or environment.yml asks for another version.
function stampOf({ specs }, path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && [...specs, stats.size, stats.mtimeMs].join(" ");
}

function findExisting({ program, accepts }, env) {
  if (!program) return undefined;
  const candidates = [...(program === "node" ? [process.execPath] : []), ...searchPath(program, env)];
  return candidates.find((path) => {
    const version = versionOf(program, path, env);
    return version !== undefined && accepts(version);
  });
}

async function install({ name, program, specs }, prefix, env, log) {
  log(`Installing ${specs.join(", ")} from conda-forge`);
  try {
    createPrefix(prefix, specs, env);
    return program ? join(prefix, "bin", program) : buildProviderMirror(prefix);
  } catch (error) {
    log(`  ${error.message}`);
  }
  if (name !== "tofu") return undefined;

  log(`Installing OpenTofu ${TOFU_RELEASE} from its release`);
  try {
    return await installTofuRelease(prefix, env);
  } catch (error) {
    log(`  ${error.message}`);
    return undefined;
  }
}
