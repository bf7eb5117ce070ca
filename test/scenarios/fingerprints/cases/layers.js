// A case is layers of files. Starting an engine costs more than planning a case, so cases share a configuration:
// `@` in a case stands for a prefix of its own, and what is reported is told apart by that prefix.

const prefixOf = (name) => `${name.replaceAll("-", "_")}__`;

export const block = (header, ...lines) => `${header} {\n${lines.map((line) => `  ${line}\n`).join("")}}\n`;
export const value = (name, input, ...lines) =>
  block(`resource "terraform_data" "@${name}"`, ...(input === undefined ? [] : [`input = ${input}`]), ...lines);
export const server = (name, ...lines) => block(`resource "cloud_server" "@${name}"`, `name = "@${name}"`, ...lines);
export const local = (name, expression) => block("locals", `@${name} = ${expression}`);
export const provider = (region, ...lines) => block('provider "cloud"', `region = ${region}`, ...lines);
export const command = (text) => `provisioner "local-exec" { command = "${text}" }`;

/** An unknown value with another one hidden in it. */
export const grant = (hidden) => value("user") + value("grant", `"\${terraform_data.@user.id}:\${${hidden}}"`);

/** One layer of each case as files. A key without an extension is a `.tf` file, and `wrapped` makes each a module. */
export function layer(cases, which, { wrapped = false } = {}) {
  const files = Object.entries(cases).flatMap(([name, layers]) => {
    const prefix = prefixOf(name);
    const own = Object.entries(layers[which] ?? {}).map(([path, text]) => [
      `${wrapped ? `${prefix}/` : ""}${prefix}${path}${path.includes(".") ? "" : ".tf"}`,
      text.replaceAll("@", prefix),
    ]);
    if (!wrapped) return own;
    return [...own, [`${prefix}/main.tf`, ""], [`${prefix}.tf`, block(`module "${prefix}"`, `source = "./${prefix}"`)]];
  });
  return Object.fromEntries(files);
}

/** The lines about one case, as they would read if it stood alone at the root. */
export function about(name, lines) {
  const prefix = prefixOf(name);
  const own = new RegExp(`\\b${prefix}`);
  return lines
    .filter((line) => own.test(line))
    .map((line) => line.replaceAll(`module.${prefix}.`, "").replaceAll(prefix, ""));
}

/** Sorts cases into those that can share a configuration: at the root, a default provider block would reach them all. */
export function batches(cases, kindOf, { wrapped = false } = {}) {
  const sorted = new Map();
  for (const [name, it] of Object.entries(cases)) {
    const title = it.alone && !wrapped ? name : kindOf(it);
    sorted.set(title, { ...sorted.get(title), [name]: it });
  }
  return [...sorted];
}

/** A difference in a few words. */
export const brief = ({ kind, address, attributes = [], source = [] }) =>
  [kind, address, ...attributes, ...source.map((label) => `<${label}>`)].join(" ");
