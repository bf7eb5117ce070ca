// Writes test/fake-github/openapi.json: the part of GitHub's OpenAPI description that the fake serves.
// The whole package is 400 MB, so it is no dependency. After adding a route:
//   npm install --prefix "$DIR" @octokit/openapi@24.0.0 && node scripts/subset-openapi.js "$DIR"
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { routes } from "../test/fake-github/rest/routes.js";

const PROSE = new Set(["description", "title", "example", "examples", "discriminator", "default"]);

if (!process.argv[2]) throw new Error("Name the folder in which @octokit/openapi is installed.");
const source = join(process.argv[2], "node_modules/@octokit/openapi/generated/api.github.com.json");
const api = JSON.parse(readFileSync(source, "utf8"));
const schemas = {};

const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v)]));
const resolve = (node) => (node.$ref?.split("/").slice(1) ?? []).reduce((at, key) => at[key], node.$ref ? api : node);

/** OpenAPI 3.0 to the JSON Schema that ajv reads, collecting every schema it refers to. */
function convert(schema) {
  if (typeof schema !== "object") return schema;
  if (schema.$ref) {
    const name = schema.$ref.split("/").pop();
    if (!(name in schemas)) {
      schemas[name] = true;
      schemas[name] = convert(resolve(schema));
    }
    return { $ref: `github#/$defs/${name}` };
  }
  const result = {};
  for (const [key, value] of Object.entries(schema)) {
    if (PROSE.has(key) || key.startsWith("x-") || key === "nullable") continue;
    if (key === "properties") result[key] = mapValues(value, convert);
    else if (["allOf", "anyOf", "oneOf"].includes(key)) result[key] = value.map(convert);
    else if (["items", "additionalProperties", "not"].includes(key)) result[key] = convert(value);
    else result[key] = value;
  }
  return schema.nullable ? { anyOf: [result, { type: "null" }] } : result;
}

function bodyOf(node) {
  const schema = node && resolve(node).content?.["application/json"]?.schema;
  return schema ? convert(schema) : null;
}

const operations = {};
for (const [path, methods] of Object.entries(api.paths)) {
  for (const [method, operation] of Object.entries(methods)) {
    if (!(operation.operationId in routes)) continue;
    const parameters = (operation.parameters ?? []).map(resolve).filter((parameter) => parameter.in === "query");
    const successes = Object.entries(operation.responses).filter(([status]) => status < "300");
    operations[operation.operationId] = {
      method: method.toUpperCase(),
      path,
      query: Object.fromEntries(parameters.map(({ name, schema }) => [name, convert(schema)])),
      body: bodyOf(operation.requestBody),
      responses: mapValues(Object.fromEntries(successes), bodyOf),
    };
  }
}

const unknown = Object.keys(routes).filter((id) => !(id in operations));
if (unknown.length > 0) throw new Error(`GitHub has no operation called ${unknown.join(", ")}.`);

const lines = (object) => Object.entries(object).map((entry) => entry.map((part) => JSON.stringify(part)).join(":"));
writeFileSync(
  new URL("../test/fake-github/openapi.json", import.meta.url),
  `{"operations":{\n${lines(operations).join(",\n")}\n},"schemas":{\n${lines(schemas).join(",\n")}\n}}\n`,
);
