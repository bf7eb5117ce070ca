// As much of protocol buffers and MessagePack as the engines' plugin protocol needs.

const varint = (number) => (number < 128 ? [number] : [128 + (number % 128), ...varint(number >> 7)]);

/** `fields` maps a field number to text, bytes, a small number, a nested message, or a list of those. */
export function encodeMessage(fields) {
  const encode = (field, value) => {
    if (typeof value === "number") return Buffer.from([...varint(field * 8), ...varint(value)]);
    const bytes = typeof value === "string" || Buffer.isBuffer(value) ? Buffer.from(value) : encodeMessage(value);
    return Buffer.concat([Buffer.from([...varint(field * 8 + 2), ...varint(bytes.length)]), bytes]);
  };
  return Buffer.concat(Object.entries(fields).flatMap(([field, all]) => [all].flat().map((it) => encode(field, it))));
}

export function decodeMessage(bytes) {
  const fields = {};
  let at = 0;
  const next = () => (bytes[at] < 128 ? bytes[at++] : bytes[at++] - 128 + 128 * next());
  while (at < bytes.length) {
    const [tag, number] = [next(), next()];
    fields[tag >> 3] = tag % 8 === 0 ? number : bytes.subarray(at, (at += number));
  }
  return fields;
}

export const UNKNOWN = Symbol("known after apply");

export function pack(value) {
  const sized = (marker, size, parts) => Buffer.concat([Buffer.from([marker, size >> 8, size % 256]), ...parts]);
  if (value === UNKNOWN) return Buffer.from([0xd4, 0, 0]);
  if (value === null) return Buffer.from([0xc0]);
  // The engines take a number as its digits too.
  if (typeof value !== "object") return sized(0xda, Buffer.byteLength(String(value)), [Buffer.from(String(value))]);
  if (Array.isArray(value)) return sized(0xdc, value.length, value.map(pack));
  return sized(0xde, Object.keys(value).length, Object.entries(value).flat().map(pack));
}

export function unpack(bytes) {
  let at = 0;
  const take = (size) => bytes.subarray(at, (at += size));
  const whole = (size) => take(size).readUIntBE(0, size);
  const list = (length) => Array.from({ length }, next);
  const map = (length) => Object.fromEntries(Array.from({ length }, () => list(2)));
  // An extension is an unknown value, with what is known about it.
  const unknown = (size) => take(size + 1) && UNKNOWN;

  function next() {
    const marker = whole(1);
    if (marker < 0x80) return marker;
    if (marker < 0x90) return map(marker - 0x80);
    if (marker < 0xa0) return list(marker - 0x90);
    if (marker < 0xc0) return take(marker - 0xa0).toString();
    if (marker === 0xc0) return null;
    if (marker === 0xc7) return unknown(whole(1));
    if (marker >= 0xd4 && marker <= 0xd8) return unknown(2 ** (marker - 0xd4));
    if (marker === 0xd9 || marker === 0xda) return take(whole(marker - 0xd8)).toString();
    throw new Error(`MessagePack's type 0x${marker.toString(16)} is not supported.`);
  }
  return next();
}
