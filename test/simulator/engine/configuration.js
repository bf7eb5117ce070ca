// Reads the little Terraform that the team writes: one attribute or one brace to a line, as `fmt` leaves it.
import { join } from "node:path/posix";

export class EngineError extends Error {}

const parsed = new Map();

/** A file as a block. An attribute is the text of its expression. */
export function parse(text) {
  if (parsed.has(text)) return parsed.get(text);
  const open = [{ attributes: {}, blocks: [] }];
  for (const line of text.split("\n").map((each) => each.trim())) {
    const [, name, expression] = /^(\w+) += (.+)$/.exec(line) ?? [];
    const [, type, labels, closed] = /^(\w+)((?: "[^"]+")*) \{(\})?$/.exec(line) ?? [];
    if (name) open[0].attributes[name] = expression;
    else if (type) {
      const block = { type, labels: labels.match(/[^" ]+/g) ?? [], attributes: {}, blocks: [] };
      open[0].blocks.push(block);
      if (!closed) open.unshift(block);
    } else if (line === "}") open.shift();
    else if (line && !line.startsWith("#")) throw new EngineError("Argument or block definition required");
  }
  parsed.set(text, open[0]);
  return open[0];
}

/** `filesIn` gives a directory's texts by name. A module is called from the root only. */
export function readConfiguration(filesIn, dir, key = "") {
  const files = Object.entries(filesIn(dir)).filter(([name]) => name.endsWith(".tf"));
  const blocks = files.flatMap(([, text]) => parse(text).blocks);
  const all = (type) => blocks.filter((block) => block.type === type);
  const named = (type) => Object.fromEntries(all(type).map(({ labels, attributes }) => [labels.at(-1), attributes]));

  const modules = Object.entries(named("module")).map(([name, { source }]) => {
    const module = readConfiguration(filesIn, join(dir, JSON.parse(source)), name);
    return { ...module, source: JSON.parse(source) };
  });
  const own = all("resource").map(({ labels: [type, name], attributes, blocks: [provisioner] }) => ({
    address: `${key && `module.${key}.`}${type}.${name}`,
    input: attributes.input,
    triggers: attributes.triggers_replace,
    command: provisioner?.attributes.command,
  }));
  return {
    ...{ key, files, modules, variables: named("variable"), remoteStates: named("data"), outputs: named("output") },
    // An override file comes last.
    backend: all("terraform")
      .flatMap((block) => block.blocks)
      .at(-1),
    resources: [...own, ...modules.flatMap(({ resources }) => resources)],
  };
}

/** `valueOf` gives the `{ value, sensitive }` of a reference. The value is undefined until an apply makes it known. */
export function evaluate(expression, valueOf) {
  if (expression === undefined) return { value: null };
  if (!expression.startsWith('"')) return valueOf(expression);
  const parts = expression.slice(1, -1).split(/\$\{(.*?)\}/);
  const values = parts.map((part, index) => (index % 2 === 0 ? { value: part } : valueOf(part)));
  const isKnown = values.every(({ value }) => value !== undefined);
  return {
    value: isKnown ? values.map(({ value }) => value).join("") : undefined,
    sensitive: values.some(({ sensitive }) => sensitive),
  };
}

/** Each variable's `{ value, sensitive }`. `given` has values by name. */
export const variablesOf = ({ variables }, given) =>
  Object.fromEntries(
    Object.entries(variables).map(([name, declared]) => {
      const value = given[name] ?? (declared.default && JSON.parse(declared.default));
      if (value === undefined) throw new EngineError(`No value for required variable "${name}"`);
      return [name, { value, sensitive: declared.sensitive === "true" }];
    }),
  );

export const valuesIn = (text) =>
  Object.fromEntries(Object.entries(parse(text).attributes).map(([name, value]) => [name, JSON.parse(value)]));

/** The backend's settings, where `overrides` are those of `-backend-config`. */
export function backendSettings(configuration, given, overrides) {
  const valueOf = (reference) => variablesOf(configuration, given)[reference.slice("var.".length)];
  const written = Object.entries(configuration.backend.attributes);
  return {
    ...Object.fromEntries(written.map(([name, value]) => [name, evaluate(value, valueOf).value])),
    ...overrides,
  };
}
