// Writes the JSON Schema and the reference in docs/configuration.md from the zod schema.
// With --check it writes nothing, and fails if either is out of date.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { format, resolveConfig } from "prettier";

const root = resolve(import.meta.dirname, "..");
const SCHEMA_FILE = "schema/planlock.schema.json";
const DOCS_FILE = "docs/configuration.md";
const MARKER = "<!-- scripts/generate-docs.js writes everything below this line. -->";

/** Node 20 cannot import TypeScript, so the schema is bundled in memory. */
async function loadSchema() {
  const contents = `
    import * as z from "zod";
    import { Settings } from "./src/core/domain/config/schema.ts";
    export default z.toJSONSchema(Settings, { io: "input", target: "draft-7" });`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: root },
    bundle: true,
    format: "esm",
    platform: "node",
    write: false,
  });
  return (await import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].text).toString("base64")}`)).default;
}

const formsOf = (node) => (node.anyOf ?? node.oneOf)?.flatMap(formsOf) ?? [node];
const code = (value) => `\`${typeof value === "string" ? value : JSON.stringify(value)}\``;
const isStep = (node) => node.properties?.type !== undefined;

function typeOf(node) {
  const forms = formsOf(node).flatMap((form) => {
    if (form.enum || "const" in form) return (form.enum ?? [form.const]).map(code);
    if (form.type === "array") return formsOf(form.items).some(isStep) ? "[steps](#steps)" : "list";
    return { object: "map", boolean: "boolean", undefined: "anything" }[form.type] ?? "text";
  });
  return [...new Set(forms)].join(", ");
}

function defaultOf(node, isRequired) {
  if (isRequired) return "required";
  if (node.default === undefined) return "";
  const listed = Array.isArray(node.default) ? node.default.map((item) => item.type ?? item) : [node.default];
  return listed
    .filter((value) => typeof value !== "object")
    .map(code)
    .join(", ");
}

/** The maps with fixed keys that a value is, or holds directly, with the path to each. */
function sectionsIn(node, path) {
  return formsOf(node).flatMap((form) => {
    if (form.properties) return [{ path, node: form }];
    if (form.items) return sectionsIn(form.items, `${path}[]`);
    return form.additionalProperties ? sectionsIn(form.additionalProperties, `${path}.*`) : [];
  });
}

function table(node, keys) {
  const rows = keys.map((key) => {
    const field = node.properties[key];
    if (!field.description) throw new Error(`The key ${key} has no description.`);
    return `| ${code(key)} | ${typeOf(field)} | ${defaultOf(field, node.required?.includes(key))} | ${field.description} |`;
  });
  return ["| Key | Value | Default | Meaning |", "|-|-|-|-|", ...rows].join("\n");
}

function reference(schema) {
  // A map that occurs in several places is described once, under its first path.
  const sections = new Map();
  const steps = new Map();
  const queue = [{ path: "", node: schema }];
  for (const { path, node } of queue) {
    const identity = JSON.stringify(node.properties);
    if (isStep(node)) steps.set(identity, node);
    else if (!sections.has(identity)) sections.set(identity, { paths: [], node });
    sections.get(identity)?.paths.push(path);
    queue.push(
      ...Object.entries(node.properties).flatMap(([key, field]) => sectionsIn(field, path ? `${path}.${key}` : key)),
    );
  }

  const sectionText = ({ paths: [path, ...others], node }) => [
    `### ${path ? code(path) : "Top level"}${node.properties.name?.const ? `, ${code(`name: ${node.properties.name.const}`)}` : ""}`,
    ...(others.length > 0 ? [`Also ${others.map(code).join(", ")}.`] : []),
    table(node, Object.keys(node.properties)),
  ];
  const stepText = (node) => {
    const { type, method, ...fields } = node.properties;
    const [key, choice] = method ? ["method", method] : ["provider", fields.provider];
    const form = choice ? `, ${code(`${key}: ${choice.const}`)}${choice.default ? " (the default)" : ""}` : "";
    return [`### ${code(`type: ${type.const}`)}${form}`, type.description, table(node, Object.keys(fields))];
  };
  return [
    "## Keys",
    ...[...sections.values()].flatMap(sectionText),
    "## Steps",
    ...[...steps.values()].flatMap(stepText),
  ].join("\n\n");
}

const { check } = parseArgs({ options: { check: { type: "boolean" } } }).values;
const read = (file) => (existsSync(resolve(root, file)) ? readFileSync(resolve(root, file), "utf8") : "");

const schema = await loadSchema();
const [introduction] = read(DOCS_FILE).split(MARKER);
const style = { ...(await resolveConfig(resolve(root, DOCS_FILE))), parser: "markdown" };
const generated = {
  [SCHEMA_FILE]: `${JSON.stringify({ title: "planlock configuration", ...schema }, null, 2)}\n`,
  [DOCS_FILE]: await format(`${introduction}${MARKER}\n\n${reference(schema)}`, style),
};

for (const [file, text] of Object.entries(generated)) {
  if (!check) writeFileSync(resolve(root, file), text);
  else if (read(file) !== text) {
    console.error(`${file} is out of date. Run \`node scripts/generate-docs.js\`.`);
    process.exitCode = 1;
  }
}
