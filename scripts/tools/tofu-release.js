// OpenTofu from its official release, for machines without micromamba.
import { createHash } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";

export const TOFU_RELEASE = "1.11.5";

const OFFICIAL_RELEASES = "https://github.com/opentofu/opentofu/releases/download";
const GO_NAMES = { x64: "amd64", ia32: "386", win32: "windows", sunos: "solaris" };

/** Installs the release under `prefix` and returns its path. Nothing is written unless the checksum matches. */
export async function installTofuRelease(prefix, env) {
  const base = `${(env.PLANLOCK_TOFU_RELEASES_URL || OFFICIAL_RELEASES).replace(/\/+$/, "")}/v${TOFU_RELEASE}`;
  const target = [process.platform, process.arch].map((name) => GO_NAMES[name] ?? name).join("_");
  const zipName = `tofu_${TOFU_RELEASE}_${target}.zip`;
  const sumsName = `tofu_${TOFU_RELEASE}_SHA256SUMS`;

  const sums = (await download(`${base}/${sumsName}`)).toString().split("\n");
  const expected = sums.map((line) => line.trim().split(/\s+\*?/)).find(([, name]) => name === zipName)?.[0];
  if (!expected) throw new Error(`${sumsName} has no checksum for ${zipName}`);

  const zip = await download(`${base}/${zipName}`);
  const actual = createHash("sha256").update(zip).digest("hex");
  if (actual !== expected) throw new Error(`${zipName} has the checksum ${actual}, but ${sumsName} gives ${expected}`);

  const program = process.platform === "win32" ? "tofu.exe" : "tofu";
  const content = unzipSync(zip, { filter: ({ name }) => name === program })[program];
  if (!content) throw new Error(`${zipName} holds no ${program}`);

  const path = join(prefix, "bin", program);
  rmSync(prefix, { recursive: true, force: true });
  mkdirSync(join(prefix, "bin"), { recursive: true });
  writeFileSync(path, content, { mode: 0o755 });
  return path;
}

async function download(url) {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(600_000) });
    const body = Buffer.from(await response.arrayBuffer());
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return body;
  } catch (error) {
    throw new Error(`could not download ${url}: ${error.cause?.message || error.message}`, { cause: error });
  }
}
