// Reads the JSON of a plan or a state from its bytes. A plan has each object's values four times, and may be longer
// than a string can be. So only its frame is walked here: each value goes to `JSON.parse`, and equal ones go once.
import { isSafeNumber, LosslessNumber } from "lossless-json";
import { sha256 } from "../../digest.js";
import type { Value } from "./values.js";

/** The places that lead to objects' values. Any other choice would give the same result, in more memory. */
const FRAME = new Set([
  ...["top", "prior_state", "prior_state.values", "planned_values", "root_module", "child_modules"],
  ...["resources", "instances", "resource_changes", "resource_drift", "change"],
]);
/** A larger object or list is walked too. */
const LARGEST_WHOLE = 2 ** 24;
/** A shorter value is quicker to look up by its text than by its digest. */
const SHORTEST_DIGESTED = 256;
/** A double holds any number of 15 digits that has no exponent. */
const MAY_BE_INEXACT = /(^|[:,[])\s*-?([\d.]{16}|[\d.]+[eE])/;

const byteOf = (character: string) => character.charCodeAt(0);
const [QUOTE, BACKSLASH, COMMA, COLON] = [byteOf('"'), byteOf("\\"), byteOf(","), byteOf(":")];
const [OPEN_MAP, CLOSE_MAP, OPEN_LIST, CLOSE_LIST] = [byteOf("{"), byteOf("}"), byteOf("["), byteOf("]")];
const isSpace = (byte?: number) => byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09;

type Inexact = (digits: string) => Value;

/**
 * Like `JSON.parse`, except that a number which a double cannot hold is given to `inexact`. Equal parts of the result
 * may be one object, so none may be changed.
 */
export const readJson = (bytes: Buffer, inexact: Inexact = (digits) => new LosslessNumber(digits)): Value =>
  new Reader(bytes, inexact).document();

class Reader {
  private at = 0;
  private readonly known = new Map<string, Value>();

  constructor(
    private readonly bytes: Buffer,
    private readonly inexact: Inexact,
  ) {}

  document(): Value {
    const value = this.value("top");
    if (this.next() !== undefined) throw this.unexpected();
    return value;
  }

  /** `place` is the nearest key above the value. */
  private value(place: string): Value {
    const first = this.next();
    const hasParts = first === OPEN_MAP || first === OPEN_LIST;
    if (hasParts && FRAME.has(place)) return this.walk(place);

    const start = this.at;
    const end = this.endOfValue();
    if (hasParts && end - start > LARGEST_WHOLE) return this.walk(place);
    const short = end - start < SHORTEST_DIGESTED ? this.bytes.toString("utf8", start, end) : undefined;
    // No value's text starts with a space.
    const key = short ?? ` ${sha256(this.bytes.subarray(start, end))}`;
    let value = this.known.get(key);
    if (value === undefined) {
      value = this.parse(short ?? this.bytes.toString("utf8", start, end), place);
      this.known.set(key, value);
    }
    this.at = end;
    return value;
  }

  private parse(text: string, place: string): Value {
    const value = JSON.parse(text) as Value;
    if (typeof value === "string" || !MAY_BE_INEXACT.test(text)) return value;
    if (typeof value !== "number") return this.walk(place);
    return isSafeNumber(text) ? value : this.inexact(text);
  }

  private walk(place: string): Value {
    if (this.takes(OPEN_LIST)) return this.parts(CLOSE_LIST, () => this.value(place));
    this.expect(OPEN_MAP);
    return Object.fromEntries(
      this.parts(CLOSE_MAP, () => {
        if (this.next() !== QUOTE) throw this.unexpected();
        const key = this.value(place) as string;
        this.expect(COLON);
        return [key, this.value(key === "values" ? `${place}.values` : key)];
      }),
    );
  }

  private parts<Part>(close: number, read: () => Part): Part[] {
    if (this.takes(close)) return [];
    const parts = [read()];
    while (this.takes(COMMA)) parts.push(read());
    this.expect(close);
    return parts;
  }

  /** Only follows strings and brackets. What is between them is checked when the value is parsed. */
  private endOfValue(): number {
    const { bytes } = this;
    let depth = 0;
    for (let at = this.at; at < bytes.length; at++) {
      const byte = bytes[at];
      const closes = byte === CLOSE_MAP || byte === CLOSE_LIST;
      if (depth === 0 && (closes || byte === COMMA || byte === COLON || isSpace(byte))) return at;
      if (byte === QUOTE) for (at++; at < bytes.length && bytes[at] !== QUOTE;) at += bytes[at] === BACKSLASH ? 2 : 1;
      else if (byte === OPEN_MAP || byte === OPEN_LIST) depth++;
      else if (closes) depth--;
    }
    return bytes.length;
  }

  /** Moves to the next byte that is no space. */
  private next(): number | undefined {
    while (isSpace(this.bytes[this.at])) this.at++;
    return this.bytes[this.at];
  }

  private takes(byte: number): boolean {
    const found = this.next() === byte;
    if (found) this.at++;
    return found;
  }

  private expect(byte: number): void {
    if (!this.takes(byte)) throw this.unexpected();
  }

  private unexpected(): SyntaxError {
    return new SyntaxError(`The JSON is not valid at byte ${this.at}`);
  }
}
