import { blocksOf, isBackend, literal, type Block, type Expression, type HclFile } from "./syntax.js";
import { UNKNOWN } from "./value.js";

const BACKEND = /^(?:[ \t]*|[^#\n]*terraform"?[\s:]*\{\s*)(?:backend[ \t]+"?\w|"backend"\s*:\s*\{|"?cloud"?[\s:]*\{)/m;
const MODULE = /\bsource"?\s*[=:]\s*"(\.\.?\/[^"\n]*)"/g;
const PATH = /"(?:\$\{path\.module\}\/)?(\.\.\/[^"\n]*)"/g;

/** Adds the blocks that a plain text search finds, so that a typing mistake hides neither a root nor what it reads. */
export function salvage(file: HclFile, source: string): HclFile {
  const found = [...source.matchAll(MODULE)].map(([, path = ""]) => block("module", { source: literal(path) }));

  const paths = [...source.replace(MODULE, "").matchAll(PATH)].map(([, path = ""]): Expression => {
    const parts = [{ kind: "get", from: { kind: "name", name: "path" }, key: literal("module") } as const];
    return { kind: "template", parts: [...parts, literal(`/${path.replace(/\$\{.*\}/, UNKNOWN)}`)] };
  });
  found.push(block("salvaged", { paths: { kind: "list", parts: paths } }));

  const parsed = blocksOf(file, "terraform").some(({ blocks }) => blocks.some(isBackend));
  if (!parsed && BACKEND.test(source)) {
    found.push({ ...block("terraform", {}), blocks: [{ ...block("backend", {}), labels: [UNKNOWN] }] });
  }
  return { ...file, blocks: [...file.blocks, ...found] };
}

function block(type: string, attributes: Record<string, Expression>): Block {
  return { type, labels: [], line: 1, attributes: new Map(Object.entries(attributes)), blocks: [] };
}
