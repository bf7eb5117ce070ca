/** Control characters other than tab and line feed, and those that reorder text on screen. */
const UNPRINTABLE = /(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu;

/** Markup anywhere, markup at the start of a line, and bare links. An underscore inside a word is none. */
const MARKUP = /[\\`*[\]<>&|~$]|(?<![a-z\d])_|_(?![a-z\d])|^[#+=-]|(?<=^\d+)[.)]|:(?=\/\/)|(?<=www)\./gi;

/** GitHub finds mentions and references in the rendered text, so an entity would not stop them. */
const REFERENCE = /(?<![a-z\d])@(?=\w)|(?<!&)#(?=\d)|(?<=^&#35;)(?=\d)|\bGH-(?=\d)/gi;
const ZERO_WIDTH_SPACE = "&#8203;";

export const oneLine = (value: string): string =>
  value.replace(/\r\n|[\t\r\n\u2028\u2029]/g, " ").replace(UNPRINTABLE, "");

const backticksAround = (value: string, fewest: number): string =>
  "`".repeat((value.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), fewest));

/**
 * Somebody else's words on one line, escaped so that none of it is markup. The escapes are entities, so the result
 * serves in HTML too.
 */
export function text(value: string): string {
  return oneLine(value)
    .trim()
    .replace(MARKUP, (character) => `&#${character.charCodeAt(0)};`)
    .replace(REFERENCE, `$&${ZERO_WIDTH_SPACE}`);
}

/** Inline code, in a table or outside one. */
export function code(value: string): string {
  const line = oneLine(value);
  // Between backticks a pipe needs a backslash in a table, which would show everywhere else.
  if (line.includes("|") || line.trim() === "") return `<code>${text(line)}</code>`;
  const ticks = backticksAround(line, 1);
  const padding = /^[` ]|[` ]$/.test(line) ? " " : "";
  return ticks + padding + line + padding + ticks;
}

/** A code block that its content cannot close. */
export function fence(value: string, language = ""): string {
  const body = value.replace(UNPRINTABLE, "");
  const ticks = backticksAround(body, 3);
  return `${ticks}${language}\n${body}\n${ticks}`;
}

/** The starts of HTML, of a link's or a footnote's definition, of a mention or a reference, and of an entity for one. */
const REACHES_OUT = /<(?=[a-z/!?])|\](?=:)|(?<![a-z\d])@(?=\w)|(?<![\w&])#(?=\d)|\bGH-(?=\d)|&(?=#|commat;|num;)/gi;

/**
 * Somebody else's Markdown, which cannot affect what is around it. The end of a quote closes whatever was left open
 * in it. What could still reach out is broken by a zero-width space, which unlike an entity is unseen in code too.
 */
export const blockquote = (markdown: string): string =>
  markdown.replace(/\r\n?/g, "\n").replace(UNPRINTABLE, "").replace(REACHES_OUT, "$&\u200b").replace(/^/gm, "> ");

export const details = (summaryHtml: string, body: string): string =>
  `<details><summary>${summaryHtml}</summary>\n\n${body}\n\n</details>`;

export type Column = string | { title: string; align: "right" };

/** Titles and cells are Markdown already: pass other people's words through `text` or `code`. */
export function table(columns: readonly Column[], rows: readonly (readonly string[])[]): string {
  const row = (cells: readonly string[]) => `| ${cells.join(" | ")} |`;
  const titles = columns.map((column) => (typeof column === "string" ? column : column.title));
  const rule = columns.map((column) => (typeof column === "string" ? "---" : "--:"));
  return [titles, rule, ...rows].map(row).join("\n");
}

/** `plural(2, "stack")` is "2 stacks". */
export const plural = (count: number, word: string): string => `${count} ${word}${count === 1 ? "" : "s"}`;

/** Cuts plain text between characters, and marks the cut. Cutting Markdown would leave it open. */
export function fitBytes(value: string, maxBytes: number): string {
  if (Buffer.byteLength(value) <= maxBytes) return value;
  const room = maxBytes - Buffer.byteLength("…");
  if (room < 0) return "";
  const { read } = new TextEncoder().encodeInto(value, new Uint8Array(room));
  return `${value.slice(0, read)}…`;
}

/** The draft with the most items, up to `most`, that fits. Nothing, if even the one without items is too large. */
export function fullestDraft(most: number, maxBytes: number, draft: (items: number) => string): string | undefined {
  let best: string | undefined;
  // The complete draft is tried first: it needs no remark on what is missing, so it may fit where the next does not.
  for (let low = 0, high = most, items = most; low <= high; items = Math.floor((low + high) / 2)) {
    const candidate = draft(items);
    if (Buffer.byteLength(candidate) > maxBytes) high = items - 1;
    else [best, low] = [candidate, items + 1];
  }
  return best;
}

export const andMore = (count: number, word: string): string =>
  count > 0 ? `\n\nAnd ${plural(count, `more ${word}`)}: see the log.` : "";

/** As many sections as fit, and a count of the rest. */
export const some = (sections: string[], maxBytes: number, word: string, separator = "\n\n"): string =>
  fullestDraft(
    sections.length,
    maxBytes,
    (shown) => sections.slice(0, shown).join(separator) + andMore(sections.length - shown, word),
  ) ?? "";
