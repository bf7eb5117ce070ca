// Bundles the product as `npm run bundle` does, but on a machine that is in memory. All of its own code stays, down to
// the adapters, except for the one file that starts processes.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** By the import that each replaces. */
const STAND_INS = [
  [/^node:fs(\/promises)?$/, "fs"],
  [/^node:(crypto|os|timers\/promises)$/, "node"],
  [/\/process\.js$|^which$/, "programs"],
  [/^@actions\/(core|artifact|tool-cache|cache)$/, "actions"],
  [/^@actions\/github$|^@octokit\/plugin-|^bottleneck$/, "octokit"],
];

const GLOBALS = {
  "Date.now": "now",
  "Math.random": "random",
  "performance.now": "sinceStart",
  "performance.timeOrigin": "timeOrigin",
  "process.env": "env",
  "process.on": "onSignal",
  setTimeout: "setTimeout",
};

/** The functions whose arguments the simulator counts, to say what it has reached. The judge never sees them. */
const WATCHED = [
  [/\/render\/refusals\.js$/, "explain"],
  [/\/ledger\/decide\.js$/, "decide"],
  [/\/rules\/router\.js$/, "routeCommand"],
];

const ENTRY = `
  export { runAction } from "./src/actions/run-action.js";
  export { loadGrammar } from "./src/core/adapters/hcl/grammar.js";
  export { loadHclParser } from "./src/core/adapters/hcl/parser.js";
  export { COMMANDS } from "./src/core/domain/rules/commands.js";
  export { RESULTS } from "./src/core/domain/rules/outcome.js";`;

const watching = (file, name) => `
  import { ${name} as real } from ${JSON.stringify(file)};
  export * from ${JSON.stringify(file)};
  export const ${name} = (...args) => {
    const result = real(...args);
    simulated.job.world.reached.called("${name}", args, result);
    return result;
  };`;

function swapping(edits) {
  const external = (name) => ({ path: pathToFileURL(here(`machine/${name}.js`)).href, external: true });
  const isOwn = ({ importer }) => !importer.includes("node_modules");
  return {
    name: "machine",
    setup({ onResolve, onLoad }) {
      for (const [filter, name] of STAND_INS) onResolve({ filter }, (found) => (isOwn(found) ? external(name) : null));
      for (const [filter, name] of WATCHED)
        onResolve({ filter }, ({ path, resolveDir }) => ({
          path: join(resolveDir, path).replace(/\.js$/, ".ts"),
          namespace: name,
        }));
      for (const [, name] of WATCHED)
        onLoad({ filter: /./, namespace: name }, ({ path }) => ({ contents: watching(path, name), resolveDir: "/" }));
      onLoad({ filter: /\.ts$/ }, ({ path }) => ({ contents: edits(path, readFileSync(path, "utf8")), loader: "ts" }));
    },
  };
}

/** `source` is a checkout of the product. `edits` may change a file's text, as a mutation does. Returns the bundle. */
export async function buildProduct(outdir, { source = here("../.."), edits = (_path, text) => text } = {}) {
  const outfile = join(outdir, "product.mjs");
  await build({
    stdin: { contents: ENTRY, resolveDir: source, loader: "ts" },
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    target: "node20",
    nodePaths: [here("../../node_modules")],
    loader: { ".wasm": "file" },
    plugins: [swapping(edits)],
    define: Object.fromEntries(Object.entries(GLOBALS).map(([global, name]) => [global, `simulated.${name}`])),
    banner: {
      js: `import { createRequire as requireFrom } from "node:module";
        import { machine as simulated } from ${JSON.stringify(pathToFileURL(here("machine/current.js")).href)};
        const require = requireFrom(import.meta.url);`,
    },
  });
  return outfile;
}
