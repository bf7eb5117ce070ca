// Splits a command as a shell would, but for two things: a key in an address keeps its quotes, and a reason needs none.

export type SplitWords = { kind: "words"; words: string[] } | { kind: "open-quote" };

// Phones and word processors curl quotes and join hyphens.
const straight = (text: string) => text.replace(/[“”]/g, '"').replace(/[‘’]/g, "'");
const JOINED_HYPHENS = /^[—–](?=\w)/;

/** `["key"]`, in the engine's own notation. */
const KEY = /^\[(?:"((?:[^"\\]|\\.)*)"|[“”]((?:[^"“”\\]|\\.)*)[“”])\]/su;
/** `[\"key\"]`, as one escapes it for a shell. */
const ESCAPED_KEY = /^\\?\[\\"((?:[^"\\]|\\\\(?:\\.|[^"\\])|\\[^"\\])*)\\"\\?\]/su;

const REASON = /^--reason(?:=\s*|\s+|$)/i;
const QUOTED_REASON = /^(["'])(.*?)\1(?=\s|$)/s;

type Taken = [value: string, rest: string];

/** A reason becomes the one word `--reason=WHY`. Unless it is quoted, it ends where `isOption` holds for the rest. */
export function splitWords(text: string, isOption: (rest: string) => boolean): SplitWords {
  const words = [];
  for (let rest = text.trim(); rest;) {
    rest = rest.replace(JOINED_HYPHENS, "--");
    const opening = REASON.exec(rest)?.[0];
    const taken = opening ? takeReason(rest.slice(opening.length), isOption) : takeWord(rest);
    if (!taken) return { kind: "open-quote" };
    words.push(opening ? `--reason=${taken[0].replace(/\s/g, " ").trim()}` : taken[0]);
    rest = taken[1].trimStart();
  }
  return { kind: "words", words };
}

function takeReason(text: string, isOption: (rest: string) => boolean): Taken | undefined {
  const plain = straight(text);
  const [whole, , quoted] = QUOTED_REASON.exec(plain) ?? [];
  if (whole) return [quoted ?? "", text.slice(whole.length)];
  if (/^(["'])(?!.*\1)/s.test(plain)) return undefined;
  const starts = [...text.matchAll(/(?<=^|\s)\S/g)].map(({ index }) => index);
  const end = starts.find((index) => isOption(text.slice(index).replace(JOINED_HYPHENS, "--"))) ?? text.length;
  return [plain.slice(0, end), text.slice(end)];
}

function takeWord(text: string): Taken | undefined {
  let [word, rest, open] = ["", text, ""];
  while (rest && (open || /^\S/.test(rest))) {
    const key = takeKey(rest);
    const mark = straight(rest.charAt(0));
    if (key) word += key[0];
    else if (open ? mark === open : /["']/.test(mark)) open = open ? "" : mark;
    else word += rest.charAt(0).replace(/\s/, " ");
    rest = key ? key[1] : rest.slice(1);
  }
  return open ? undefined : [word, rest];
}

function takeKey(text: string): Taken | undefined {
  const [whole, key, curled] = KEY.exec(text) ?? [];
  if (whole) return [`["${key ?? curled ?? ""}"]`, text.slice(whole.length)];
  const [escaped, inner = ""] = ESCAPED_KEY.exec(text) ?? [];
  return escaped ? [`["${inner.replace(/\\(["\\$`])/g, "$1")}"]`, text.slice(escaped.length)] : undefined;
}
