export const SHORTEST_SECRET = 4;

/** Part of a shorter secret's base64 would turn up in unrelated text by chance. */
const SHORTEST_EMBEDDED = 8;

const TRIVIAL = /^(?:true|false|null|[\s{}[\](),:;"'|>*=#-]*)$/;

/** Masking `true` or `},` would hide nothing, and garble every plan. */
const worthMasking = (text: string): boolean => text.length >= SHORTEST_SECRET && !TRIVIAL.test(text);

/** The ways in which an engine, a provider or a script prints a secret. */
export function printedForms(secret: string): string[] {
  if (!worthMasking(secret)) return [];
  // A heredoc indents each line of a value, and a diff may show only some.
  const lines = secret.split(/[\r\n]+/).map((line) => line.trim());
  const parts = [...new Set([secret, ...lines])].filter(worthMasking);
  return [...parts, ...parts.flatMap(quoted), ...urlEncoded(secret), ...base64Encoded(secret)];
}

const hex = (character: string, digits: number): string =>
  (character.codePointAt(0) ?? 0).toString(16).padStart(digits, "0");

const unicodeEscape = (character: string): string =>
  character.length > 1 ? `\\U${hex(character, 8)}` : `\\u${hex(character, 4)}`;

const COMMON_ESCAPES: Record<string, string> = { '"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };
const GO_ESCAPES: Record<string, string> = { ...COMMON_ESCAPES, "\x07": "\\a", "\b": "\\b", "\f": "\\f", "\v": "\\v" };
const NEEDS_ESCAPE = /["\\\p{C}]|(?! )\p{Z}/gu;

/** Values in a diff are quoted as Go does it, keys in an address as HCL does, and events as Go's JSON. */
function quoted(text: string): string[] {
  const json = JSON.stringify(text).slice(1, -1);
  const goJson = json.replace(/[<>&\u2028\u2029]/g, unicodeEscape);
  const go = text.replace(NEEDS_ESCAPE, (c) => GO_ESCAPES[c] ?? (c < "\x80" ? `\\x${hex(c, 2)}` : unicodeEscape(c)));
  const hcl = text.replace(NEEDS_ESCAPE, (c) => COMMON_ESCAPES[c] ?? unicodeEscape(c)).replace(/([$%])\{/g, "$1$1{");
  return [json, goJson, go, hcl];
}

function urlEncoded(secret: string): string[] {
  // The trip through bytes mends a lone surrogate, on which encodeURIComponent throws.
  const lenient = encodeURIComponent(Buffer.from(secret).toString());
  const strict = lenient.replace(/[!'()*]/g, (c) => `%${hex(c, 2).toUpperCase()}`);
  return [lenient, strict, strict.replaceAll("%20", "+")];
}

function base64Encoded(secret: string): string[] {
  const bytes = Buffer.from(secret);
  // Inside a longer text, such as `user:password`, a secret starts at any of three places in a group of bytes.
  const embedded = (bytes.length < SHORTEST_EMBEDDED ? [] : [0, 1, 2]).map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString("base64")
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  return [bytes.toString("base64"), bytes.toString("base64url"), ...embedded];
}
