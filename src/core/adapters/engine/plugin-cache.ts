import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Environment } from "../process.js";

let last: Promise<unknown> = Promise.resolve();

async function sharesCache(env: Environment): Promise<boolean> {
  const files = env.TF_CLI_CONFIG_FILE
    ? [env.TF_CLI_CONFIG_FILE]
    : [".terraformrc", ".tofurc"].map((name) => join(env.HOME ?? "/", name));
  const settings = await Promise.all(files.map((file) => readFile(file, "utf8").catch(() => "")));
  return Boolean(env.TF_PLUGIN_CACHE_DIR) || settings.some((text) => text.includes("plugin_cache_dir"));
}

/** The engine's own plugin cache takes one writer at a time, so if one is configured, `init`s run one by one. */
export async function inTurnAtPluginCache<T>(env: Environment, init: () => Promise<T>): Promise<T> {
  if (!(await sharesCache(env))) return init();
  const turn = last.then(init, init);
  last = turn;
  return turn;
}
