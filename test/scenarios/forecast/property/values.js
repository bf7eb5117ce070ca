// Random expressions. A value is `{ code, shape, open, secret, life }`: `open` says that some part may be unknown in a
// plan, and `life` that only one version of the code has it.
import { edit } from "./edits.js";

const ODD = ['say \\"hi\\"', "$${x}", "%%{y}", "a\\\\b", "two\\nlines", "größe", ""];

export const TYPES = {
  text: "string",
  number: "number",
  list: "list(string)",
  set: "set(string)",
  map: "map(string)",
  object: "object({ name = string, parts = list(string) })",
};

const madeOf = (parts, shape, code) => ({
  ...{ code, shape },
  open: parts.some(({ open }) => open),
  secret: parts.some(({ secret }) => secret),
});

export function literal(dice) {
  const word = () => `"${dice.chance(0.15) ? dice.pick(ODD) : ""}word${dice.between(100, 999)}"`;
  return { shape: "text", code: dice.chance(0.4) ? edit(word(), word()) : word() };
}

/** A value of this shape, made of `texts`. A collection may gain or lose an element. */
export function compose(dice, shape, texts) {
  if (shape === "number") return { shape, code: edit(dice.between(0, 3), dice.between(0, 3)) };
  if (shape === "text") return dice.pick(texts);
  const parts = [dice.pick(texts), dice.pick(texts), dice.pick(texts)];
  const [a, b, c] = parts.map(({ code }) => code);
  const perhaps = (text) => dice.pick([text, edit("", text), edit(text, "")]);
  const list = `[${perhaps(`${c}, `)}${a}, ${b}]`;
  const map = `{ ${perhaps(`c = ${c}, `)}a = ${a}, b = ${b} }`;
  const forms = {
    list: [list, `tolist(${list})`],
    set: [`toset(${list})`],
    map: [map, `tomap(${map})`],
    object: [`{ name = ${a}, parts = ${list} }`],
  };
  return madeOf(parts, shape, dice.pick(forms[shape]));
}

/** By the shape that they take: the shape that each gives, and its code. */
const FUNCTIONS = {
  text: [
    ["text", (x) => `"<\${${x}}>"`],
    ["text", (x) => `upper(${x})`],
    ["text", (x) => `"%{ if length(${x}) > 20 }is-long%{ else }\${${x}}%{ endif }"`],
    ["text", (x) => `(${x} == "" ? "is-empty" : "is-filled")`],
    ["text", (x) => `templatefile("\${path.module}/note.tftpl", { text = ${x} })`],
    ["list", (x) => `[${x}, "fixed"]`],
    ["set", (x) => `toset([${x}, "fixed"])`],
    ["map", (x) => `{ a = ${x}, b = "fixed" }`],
  ],
  number: [
    ["text", (x) => `format("%03d", ${x})`],
    ["text", (x) => `(${x} > 1 ? "is-many" : "is-few")`],
  ],
  list: [
    ["text", (x) => `${x}[0]`],
    ["text", (x) => `join(",", ${x})`],
    ["list", (x) => `[for part in ${x} : lower(part)]`],
    ["list", (x) => `concat(${x}, ["last-part"])`],
    ["set", (x) => `toset(${x})`],
  ],
  set: [
    ["list", (x) => `sort(${x})`],
    ["set", (x) => `setunion(${x}, ["one-extra"])`],
  ],
  map: [
    ["text", (x) => `${x}["a"]`],
    ["text", (x) => `lookup(${x}, "c", "no-such-key")`],
    ["text", (x) => `jsonencode(${x})`],
    ["list", (x) => `values(${x})`],
    ["map", (x) => `merge(${x}, { z = "fixed" })`],
  ],
  object: [
    ["text", (x) => `${x}.name`],
    ["list", (x) => `${x}.parts`],
  ],
};

export function derive(dice, value) {
  const [shape, codeOf] = dice.pick(FUNCTIONS[value.shape]);
  return { ...value, shape, code: codeOf(value.code) };
}

export function asText(dice, value) {
  return value.shape === "text" ? value : asText(dice, derive(dice, value));
}

/** The arguments by which a block can repeat over the value, each with what one instance then holds. */
export function repetitionsOver({ code, shape, open, secret }) {
  if (secret) return [];
  // The keys of a map are known even where its values are not.
  if (shape === "map") return [[`for_each = ${code}`, "each.value"]];
  if (open) return [];
  const forms = {
    text: [[`count = ${code} == upper(${code}) || endswith(${code}, "1") ? 0 : 1`, code]],
    number: [[`count = ${code}`, "count.index"]],
    list: [
      [`count = length(${code})`, `${code}[count.index]`],
      [`for_each = toset(${code})`, "each.key"],
    ],
    set: [[`for_each = ${code}`, "each.key"]],
  };
  return forms[shape] ?? [];
}
