// Bundles the product as `npm run bundle` does, but on a machine that is in memory. All of its own code stays, down to
// the adapters, except for the file that starts processes and the one that makes a forecast's scratch copy.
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
  [/\/scratch-copy\.js$/, "scratch-copy"],
  [/^@actions\/(core|artifact|tool-cache|cache)$/, "actions"],
  [/^@actions\/http-client$/, "http"],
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

/** The simulator sees these functions' calls, to count what it has reached and to know advice by its text. */
const WATCHED = {
  "domain/ledger/decide.ts": "decide",
  "domain/render/refusals.ts": "explainAt",
  "domain/rules/forecasts.ts": "withForecasts",
  "domain/rules/router.ts": "routeCommand",
  "domain/text/advice.ts": "renderAdvice",
};

const ENTRY = `
  export { runAction } from "./src/actions/run-action.js";
  export { loadHclParser } from "./src/core/adapters/hcl/parser.js";
  export { roleToGive } from "./src/core/domain/advice.js";
  export { typed } from "./src/core/domain/text/advice.js";
  export { Change } from "./src/core/domain/ledger/change.js";
  export { parseAuditBody } from "./src/core/domain/ledger/audit.js";
  export { historyOf } from "./src/core/domain/ledger/history.js";
  export { Refusal } from "./src/core/domain/ledger/refusal.js";
  export { COMMANDS } from "./src/core/domain/rules/commands.js";
  export { RESULTS } from "./src/core/domain/rules/outcome.js";`;

function watched(path, text) {
  const name = Object.entries(WATCHED).find(([file]) => path.endsWith(file))?.[1];
  if (!name) return text;
  const declaration = new RegExp(`^export (function|const) ${name}\\b`, "m");
  if (!declaration.test(text)) throw new Error(`${path} no longer exports ${name}, which the simulator watches.`);
  return `${text.replace(declaration, `$1 unwatched`)}
    export function ${name}(...args) {
      const result = unwatched(...args);
      simulated.job?.world.called("${name}", args, result, simulated.job);
      return result;
    }`;
}

function swapping(edits) {
  const external = (name) => ({ path: pathToFileURL(here(`machine/${name}.js`)).href, external: true });
  const isOwn = ({ importer }) => !importer.includes("node_modules");
  return {
    name: "machine",
    setup({ onResolve, onLoad }) {
      for (const [filter, name] of STAND_INS) onResolve({ filter }, (found) => (isOwn(found) ? external(name) : null));
      onLoad({ filter: /\.ts$/ }, ({ path }) => ({
        contents: watched(path, edits(path, readFileSync(path, "utf8"))),
        loader: "ts",
      }));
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
