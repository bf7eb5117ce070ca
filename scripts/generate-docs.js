// Writes the JSON Schema, and the tables of docs/configuration.md and docs/reference.md, from the source.
// It adds new names to the list of those that are promised to stay, and never takes one off.
// With --check it writes nothing, and fails if any is out of date.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { format, resolveConfig } from "prettier";
import { configurationTables } from "./docs/configuration.js";
import { readInterface } from "./docs/interface.js";
import { namesOf } from "./docs/names.js";
import { referenceTables } from "./docs/reference.js";

const root = resolve(import.meta.dirname, "..");
const NAMES = "test/fixtures/formats/names.txt";
const MARKER = "<!-- scripts/generate-docs.js writes everything below this line. -->";

const { check } = parseArgs({ options: { check: { type: "boolean" } } }).values;
const read = (file) => (existsSync(resolve(root, file)) ? readFileSync(resolve(root, file), "utf8") : "");

async function page(file, tables) {
  const [introduction] = read(file).split(MARKER);
  const style = { ...(await resolveConfig(resolve(root, file))), parser: "markdown" };
  return [file, await format(`${introduction}${MARKER}\n\n${tables}`, style)];
}

const offered = await readInterface();
const names = new Set([...read(NAMES).split("\n").filter(Boolean), ...namesOf(offered)]);
const generated = [
  [NAMES, `${[...names].sort().join("\n")}\n`],
  [
    "schema/planlock.schema.json",
    `${JSON.stringify({ title: "planlock configuration", ...offered.schema }, null, 2)}\n`,
  ],
  await page("docs/configuration.md", configurationTables(offered.schema)),
  await page("docs/reference.md", referenceTables(offered)),
];

for (const [file, text] of generated) {
  if (!check) writeFileSync(resolve(root, file), text);
  else if (read(file) !== text) {
    console.error(`${file} is out of date. Run \`node scripts/generate-docs.js\`.`);
    process.exitCode = 1;
  }
}
