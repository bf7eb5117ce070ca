import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { installDependencies } from "./dependencies.js";

const root = fileURLToPath(new URL("../..", import.meta.url));

/**
 * Takes a fresh clone to where the product can run: packages, the named tools, and bundles in a temporary product home
 * that is removed on exit. Sets PLANLOCK_HOME in this process. Callers may `import()` packages only afterwards.
 *
 * @returns {Promise<{ tools: Record<string, string | undefined>, missing: string[], home: string }>}
 */
export async function setUp(toolNames) {
  // Otherwise the engines call out: to check for updates, and to look for AWS credentials.
  process.env.CHECKPOINT_DISABLE = "1";
  process.env.AWS_EC2_METADATA_DISABLED = "true";

  installDependencies(root);
  const { installTools } = await import("./install.js");
  const tools = await installTools(toolNames);

  const home = buildHome();
  process.env.PLANLOCK_HOME = home;
  return { tools, missing: toolNames.filter((name) => !tools[name]), home };
}

// Not dist/, which is committed and must not change under a test run.
function buildHome() {
  const home = mkdtempSync(join(tmpdir(), "planlock-home-"));
  process.on("exit", () => rmSync(home, { recursive: true, force: true }));
  const { status } = spawnSync(process.execPath, [join(root, "scripts", "build.js"), "--home", home], {
    stdio: "inherit",
  });
  if (status !== 0) throw new Error("The build failed: see its output above.");
  return home;
}
