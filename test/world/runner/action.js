import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { importOnce } from "../../fake-github/import-once.js";

const { parse } = await importOnce("yaml");

export const HOME = process.env.PLANLOCK_HOME ?? fileURLToPath(new URL("../../..", import.meta.url));

/** `name` is "root", a folder under actions/, or the absolute path of any action. */
export function loadAction(name) {
  const folder = name === "root" ? resolve(HOME) : resolve(HOME, "actions", name);
  const { inputs = {}, runs } = parse(readFileSync(join(folder, "action.yml"), "utf8"));
  return { name, inputs, main: join(folder, runs.main) };
}

function evaluate(text, expressions) {
  return String(text ?? "").replace(/\$\{\{\s*(.*?)\s*\}\}/g, (_, expression) => {
    if (!(expression in expressions)) throw new Error(`The world cannot evaluate \${{ ${expression} }}.`);
    return expressions[expression];
  });
}

/** The value of every declared input. `shared` may name inputs that this action lacks; `own` may not. */
export function inputValues(action, shared, own, expressions) {
  const unknown = Object.keys(own).filter((name) => !(name in action.inputs));
  if (unknown.length > 0) throw new Error(`The action ${action.name} has no input ${unknown.join(", ")}.`);
  const given = { ...shared, ...own };
  const values = Object.entries(action.inputs).map(([name, input]) => [
    name,
    String(given[name] ?? evaluate(input.default, expressions)),
  ]);
  return Object.fromEntries(values);
}

export const inputVariables = (values) =>
  Object.fromEntries(
    Object.entries(values).map(([name, value]) => [`INPUT_${name.replaceAll(" ", "_").toUpperCase()}`, value]),
  );
