import { basename, dirname, normalize } from "node:path/posix";
import { parse as parseYaml } from "yaml";
import { asText, CHECKOUT, FAILED, field, isKnownText, isRecord, lazyFields, UNKNOWN, type Value } from "./value.js";

type Pure = (...args: Value[]) => Value | undefined;

/** A function of strings, all of which must be known. */
const ofText =
  (compute: (...args: string[]) => Value | undefined): Pure =>
  (...args) => {
    const texts = args.map(asText);
    return texts.every(isKnownText) && texts.length >= compute.length ? compute(...texts) : undefined;
  };

const ofBooleans =
  (compute: (...args: boolean[]) => boolean): Pure =>
  (...args) =>
    args.every((arg) => typeof arg === "boolean") ? compute(...args) : undefined;

const decoder = (decode: (text: string) => unknown): Pure =>
  ofText((text) => {
    try {
      return decode(text) as Value;
    } catch {
      return undefined;
    }
  });

/** The functions that paths and state addresses are commonly built with. */
const FUNCTIONS: Record<string, Pure> = {
  "?": (condition, yes, no) => (typeof condition === "boolean" ? (condition ? yes : no) : undefined),
  "==": (a, b) => equal(a, b),
  "!=": (a, b) => FUNCTIONS["!"]?.(equal(a, b) ?? UNKNOWN),
  "!": ofBooleans((a) => !a),
  "&&": ofBooleans((a, b) => a && b),
  "||": ofBooleans((a, b) => a || b),
  abspath: (path) => (asText(path).startsWith(CHECKOUT) ? normalize(asText(path)) : undefined),
  // The name of the checkout's own directory differs from one machine to the next.
  basename: ofText((path) => (normalize(path) === CHECKOUT ? undefined : basename(path))),
  chomp: (text) => (typeof text === "string" ? text.replace(/\n+$/, "") : text),
  coalesce: (...choices) => choices.find((choice) => choice !== null && choice !== ""),
  concat: (...lists) => (lists.every(Array.isArray) ? lists.flat(1) : undefined),
  contains: (list, value) => {
    const found = Array.isArray(list) ? list.map((each) => equal(each, value)) : [undefined];
    return found.includes(true) || (found.includes(undefined) ? undefined : false);
  },
  dirname: ofText(dirname),
  element: (list, index) => field(list, asText(index)),
  format: (pattern, ...args) =>
    asText(pattern).replace(/%[^a-z%]*[a-z%]/gi, (verb) => {
      const arg = verb === "%%" ? "%" : args.shift();
      return /^%[sdv%]$/.test(verb) ? asText(arg) : UNKNOWN;
    }),
  join: (separator, list) => (Array.isArray(list) ? list.map(asText).join(asText(separator)) : undefined),
  jsondecode: decoder(JSON.parse),
  lookup: (from, key, fallback) => (isRecord(from) && isKnownText(key) ? (field(from, key) ?? fallback) : undefined),
  lower: ofText((text) => text.toLowerCase()),
  merge: (...objects) =>
    objects.every(isRecord)
      ? lazyFields(objects.flatMap((from) => Object.keys(from).map((key) => [key, () => from[key] ?? null] as const)))
      : undefined,
  pathexpand: (path) => path,
  replace: ofText((text, old, next) => (/^\/.+\/$/.test(old) ? undefined : text.split(old).join(next))),
  split: ofText((separator, text) => (text.includes(CHECKOUT) ? undefined : text.split(separator))),
  tostring: asText,
  trimprefix: ofText((text, prefix) => (text.startsWith(prefix) ? text.slice(prefix.length) : text)),
  trimspace: ofText((text) => text.trim()),
  trimsuffix: ofText((text, suffix) => (text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text)),
  try: (...choices) => choices.find((choice) => choice !== FAILED),
  upper: ofText((text) => text.toUpperCase()),
  yamldecode: decoder((text) => parseYaml(text, { merge: true, logLevel: "error" })),
};

export function callPure(name: string, args: Value[]): Value {
  const value = Object.hasOwn(FUNCTIONS, name) ? FUNCTIONS[name]?.(...args) : undefined;
  return value === undefined ? UNKNOWN : value;
}

function equal(a: Value, b: Value): boolean | undefined {
  return [a, b].every((side) => side === null || isKnownText(asText(side))) ? a === b : undefined;
}
