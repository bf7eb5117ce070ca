// Reads from the source all that users can name. Node 20 cannot import TypeScript, so it is bundled in memory.
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { build } from "esbuild";
import { readActions } from "./actions.js";

const root = resolve(import.meta.dirname, "../..");

async function bundle(options) {
  const { outputFiles } = await build({ bundle: true, format: "esm", platform: "node", write: false, ...options });
  return outputFiles[0].text;
}

async function readTables() {
  const contents = `
    import * as z from "zod";
    import { Settings } from "./src/core/domain/config/schema.ts";
    export const schema = z.toJSONSchema(Settings, { io: "input", target: "draft-7" });
    export { COMMANDS as commands } from "./src/core/domain/rules/commands.ts";
    export { RESULTS as results } from "./src/core/domain/rules/outcome.ts";`;
  const source = await bundle({ stdin: { contents, resolveDir: root } });
  return import(`data:text/javascript;base64,${Buffer.from(source).toString("base64")}`);
}

/** What `planlock help` prints. It loads no command, so none is bundled. */
async function readCli() {
  const helpOnly = {
    name: "help-only",
    setup: ({ onResolve }) =>
      onResolve({ filter: /./ }, ({ kind }) => (kind === "dynamic-import" ? { external: true } : undefined)),
  };
  const input = await bundle({ entryPoints: [resolve(root, "src/cli/main.ts")], plugins: [helpOnly] });
  const help = execFileSync(process.execPath, ["--input-type=module"], { input, encoding: "utf8" });
  return [...help.matchAll(/^planlock (\S+) ?(.*)\n +(.+)$/gm)].map(([, name, usage, does]) => ({ name, usage, does }));
}

export const readInterface = async () => ({ ...(await readTables()), cli: await readCli(), actions: readActions() });
