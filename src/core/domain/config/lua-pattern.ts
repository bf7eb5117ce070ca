import { UserError } from "../user-error.js";

// Lua 5.4's patterns, as `string.find` reads them. Lua works on bytes, so here every character stands for one byte.

type Accepts = (char: string) => boolean;

type Item =
  | { kind: "char"; accepts: Accepts; repeat: "" | "?" | "*" }
  | { kind: "open" | "close" | "again"; capture: number }
  | { kind: "balanced"; open: string; close: string }
  | { kind: "frontier"; accepts: Accepts }
  | { kind: "start" | "end" };

const MAX_BYTES = 256;
const MAX_STEPS = 1_000_000;

const CLASSES: Partial<Record<string, RegExp>> = {
  a: /[a-z]/i,
  c: /[^ -~\x80-\xff]/,
  d: /\d/,
  g: /[!-~]/,
  l: /[a-z]/,
  p: /[!-/:-@[-`{-~]/,
  s: /[\t-\r ]/,
  u: /[A-Z]/,
  w: /[a-z\d]/i,
  x: /[a-f\d]/i,
};

// The first member of a set is never its end, so `[]]` holds `]`.
const SET = String.raw`\[(?:\^|(?!\^))(?:%.|[^%])(?:%.|[^%\]])*\]`;
const ITEM = new RegExp(String.raw`^\^|\$$|\(\)|[()]|%b..|%f${SET}|%\d|(${SET}|%[^bf]|[^%[])([*+?-]?)|.`, "gs");

const bytesOf = (text: string) => Array.from(new TextEncoder().encode(text), (b) => String.fromCharCode(b)).join("");

const badPattern = (problem: string) =>
  new UserError(`The Lua pattern ${problem}.`, "It is not a regular expression: `%` escapes, as in `^release%-%d+$`.");

function escaped(letter: string): Accepts {
  const members = CLASSES[letter.toLowerCase()];
  if (!members) return (char) => char === letter;
  return (char) => members.test(char) === (letter === letter.toLowerCase());
}

function set(source: string): Accepts {
  const negated = source.startsWith("[^");
  const members = (source.slice(negated ? 2 : 1, -1).match(/%.|.-.|./gs) ?? []).map((member): Accepts => {
    if (member.length === 2) return escaped(member.charAt(1));
    return (char) => member.charAt(0) <= char && char <= member.slice(-1);
  });
  return (char) => members.some((accepts) => accepts(char)) !== negated;
}

function single(source: string): Accepts {
  if (source.startsWith("[")) return set(source);
  if (source.startsWith("%")) return escaped(source.charAt(1));
  return (char) => source === "." || char === source;
}

/** Only whether there is a match matters, so the lazy `-` is the same as `*`. */
function repeated(accepts: Accepts, suffix: string): Item[] {
  const item = (repeat: "" | "?" | "*"): Item => ({ kind: "char", accepts, repeat });
  if (suffix === "+") return [item(""), item("*")];
  return [item(suffix === "" || suffix === "?" ? suffix : "*")];
}

function parse(pattern: string): Item[] {
  const open: number[] = [];
  const positions: number[] = [];
  let captures = 0;
  const items = [...pattern.matchAll(ITEM)].flatMap(([source, atom, suffix = ""]): Item | Item[] => {
    if (atom !== undefined) return repeated(single(atom), suffix);
    if (source === "^") return { kind: "start" };
    if (source === "$") return { kind: "end" };
    if (source === "[") throw badPattern("has a `[` that is never closed");
    if (source === "%") throw badPattern("has a `%` that lacks what must follow it");
    if (source.startsWith("%b")) return { kind: "balanced", open: source.charAt(2), close: source.charAt(3) };
    if (source.startsWith("%f")) return { kind: "frontier", accepts: set(source.slice(2)) };
    if (source === "()") {
      positions.push(++captures);
      return [];
    }
    if (source === "(") {
      open.push(++captures);
      return { kind: "open", capture: captures };
    }
    if (source === ")") {
      const capture = open.pop();
      if (capture === undefined) throw badPattern("has a `)` that closes nothing");
      return { kind: "close", capture };
    }
    const capture = Number(source.charAt(1));
    if (capture < 1 || capture > captures || open.includes(capture)) throw badPattern(`has no capture \`${source}\``);
    // `()` captures a position, and no text repeats that.
    return positions.includes(capture) ? repeated(() => false, "") : { kind: "again", capture };
  });
  if (open.length > 0) throw badPattern("has a `(` that is never closed");
  return items;
}

/** One way of having matched the items so far. */
interface Thread {
  at: number;
  /** Start and end of each capture that a later `%1` refers to. */
  captures: Partial<Record<number, [number, number]>>;
}

function endOfBalanced(text: string, start: number, open: string, close: string): number[] {
  if (text[start] !== open) return [];
  for (let at = start + 1, depth = 1; at < text.length; at++) {
    if (text[at] === close && --depth === 0) return [at + 1];
    if (text[at] !== close && text[at] === open) depth++;
  }
  return [];
}

/** Every place at which an item can end. */
function ends(item: Item, { at, captures }: Thread, text: string): number[] {
  switch (item.kind) {
    case "char": {
      const found = item.repeat === "" ? [] : [at];
      const limit = item.repeat === "*" ? text.length : Math.min(at + 1, text.length);
      for (let end = at; end < limit && item.accepts(text.charAt(end));) found.push(++end);
      return found;
    }
    case "again": {
      const captured = text.slice(...(captures[item.capture] ?? []));
      return text.startsWith(captured, at) ? [at + captured.length] : [];
    }
    case "balanced":
      return endOfBalanced(text, at, item.open, item.close);
    case "frontier":
      return !item.accepts(text[at - 1] ?? "\0") && item.accepts(text[at] ?? "\0") ? [at] : [];
    case "start":
      return at === 0 ? [at] : [];
    case "end":
      return at === text.length ? [at] : [];
    case "open":
    case "close":
      return [at];
  }
}

/** Advances every way of matching together and merges equal ones, so only back references can make it slow. */
function search(items: Item[], text: string): boolean {
  const referred = new Set(items.flatMap((item) => (item.kind === "again" ? [item.capture] : [])));
  let threads = Array.from({ length: text.length + 1 }, (_, at): Thread => ({ at, captures: {} }));
  let steps = 0;
  for (const item of items) {
    const next = new Map<string, Thread>();
    for (const thread of threads) {
      let { captures } = thread;
      if ((item.kind === "open" || item.kind === "close") && referred.has(item.capture)) {
        captures = { ...captures, [item.capture]: [captures[item.capture]?.[0] ?? thread.at, thread.at] };
      }
      const key = JSON.stringify(captures);
      for (const at of ends(item, thread, text)) {
        if (referred.size > 0 && ++steps > MAX_STEPS) throw badPattern("has back references that take too long to try");
        next.set(`${at}${key}`, { at, captures });
      }
    }
    threads = [...next.values()];
  }
  return threads.length > 0;
}

/** Returns a test of whether the pattern occurs in a text. Throws a `UserError` if it is malformed. */
export function compileLuaPattern(pattern: string): (text: string) => boolean {
  const bytes = bytesOf(pattern);
  if (bytes.length > MAX_BYTES) throw badPattern(`is longer than the limit of ${MAX_BYTES} bytes`);
  const items = parse(bytes);
  return (text) => search(items, bytesOf(text));
}
