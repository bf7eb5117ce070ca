// Bundles every entry into dist/, or into the dist/ of a copy of the product with --home DIR.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { licencesOf } from "./build/licences.js";
import { promptTimers } from "./build/prompt-timers.js";

const root = resolve(import.meta.dirname, "..");
const { home } = parseArgs({ options: { home: { type: "string", default: root } } }).values;
const outdir = resolve(home, "dist");

const actions = ["root", ...readdirSync(join(root, "actions"))];
const entryPoints = {
  ...Object.fromEntries(actions.map((name) => [name, `src/actions/${name}.ts`])),
  planlock: "src/cli/main.ts",
};

// Chunk names are hashed, so old ones would pile up.
rmSync(outdir, { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: root,
  entryPoints,
  outdir,
  bundle: true,
  splitting: true,
  metafile: true,
  // Names are kept for stack traces. `keepNames` would do that with a call per function at every start.
  minifySyntax: true,
  minifyWhitespace: true,
  // Modules' paths are among those names, and must not depend on where node_modules really is.
  preserveSymlinks: true,
  platform: "node",
  format: "esm",
  target: "node20",
  chunkNames: "chunks/[hash]",
  assetNames: "chunks/[name]",
  loader: { ".wasm": "file" },
  plugins: [promptTimers],
  // Bundled CommonJS packages call require(), which an ES module lacks.
  banner: { js: "import{createRequire as __cr}from'node:module';const require=__cr(import.meta.url);" },
});
const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
writeFileSync(join(outdir, "package.json"), `{ "type": "module", "version": "${version}" }\n`);
writeFileSync(join(outdir, "licenses.txt"), licencesOf(metafile, root));

if (resolve(home) !== root) {
  for (const path of ["action.yml", "actions"]) cpSync(join(root, path), join(home, path), { recursive: true });
}
