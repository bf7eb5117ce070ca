import { readFileSync } from "node:fs";
import Ajv from "ajv";
import addFormats from "ajv-formats";

let loaded;

// Read on first use, so that the script which writes the file can import the routes.
export function description() {
  if (loaded) return loaded;
  const { operations, schemas } = JSON.parse(readFileSync(new URL("../openapi.json", import.meta.url), "utf8"));
  const ajv = new Ajv({
    ...{ strict: false, validateSchema: false, meta: false, logger: false },
    ...{ inlineRefs: false, code: { optimize: false } },
  });
  addFormats(ajv).addSchema({ $defs: schemas }, "github");
  const patterns = Object.entries(operations).map(([id, operation]) => {
    const source = operation.path.replace(/\{(\w+)\}/g, (_, name) => `(?<${name}>${parameterPattern(name)})`);
    return { id, ...operation, pattern: new RegExp(`^${source}$`) };
  });
  loaded = { ajv, schemas, operations: patterns };
  return loaded;
}

function parameterPattern(name) {
  if (name === "ref") return ".+";
  return /_(number|id)$/.test(name) && name !== "workflow_id" ? "\\d+" : "[^/]+";
}
