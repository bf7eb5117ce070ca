import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** The product, with `from` replaced by `to` in one file of the domain. Nothing is written to disk. */
export async function mutant(file, from, to) {
  const target = pathOf(`../../../../src/core/domain/${file}`);
  const parts = readFileSync(target, "utf8").split(from);
  if (parts.length !== 2) throw new Error(`${file} has \`${from}\` ${parts.length - 1} times. Aim this mutant again.`);

  const load = ({ path }) => (path === target ? { contents: parts.join(to), loader: "ts" } : undefined);
  const { outputFiles } = await build({
    entryPoints: [pathOf("product.js")],
    ...{ bundle: true, write: false, format: "cjs", platform: "node", packages: "external", logLevel: "error" },
    plugins: [{ name: "mutate", setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, load) }],
  });
  const module = {};
  new Function("module", "require", outputFiles[0].text)(module, createRequire(import.meta.url));
  return module.exports;
}
