// Keeps out of the bundles what every run would load and none would use.
import { resolve } from "node:path";

const STAND_INS = {
  // The toolkit imports undici for Octokit alone, and planlock gives Octokit a lighter fetch.
  undici: 'export class ProxyAgent {}; export function fetch() { throw new Error("Use adapters/github/fetch.ts.") }',
  // The throttling plugin brings this build, which lacks only Redis.
  bottleneck: 'module.exports = require("bottleneck/light.js");',
  // An import reads every export of a built-in, and so loads what is behind its lazy ones, such as WebSocket.
  ...Object.fromEntries(
    ["http", "crypto", "util", "fs"].map((name) => [name, `module.exports = require("node:${name}");`]),
  ),
};

export const quickStart = {
  name: "quick-start",
  setup(build) {
    const filter = new RegExp(`^(node:)?(${Object.keys(STAND_INS).join("|")})$`);
    build.onResolve({ filter }, ({ path, kind }) =>
      kind === "import-statement" || path === "undici"
        ? { path: path.replace("node:", ""), namespace: "stand-in" }
        : undefined,
    );
    build.onLoad({ filter: /./, namespace: "stand-in" }, ({ path }) => ({
      contents: STAND_INS[path],
      resolveDir: resolve(import.meta.dirname, "../.."),
    }));
  },
};
