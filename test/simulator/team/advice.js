// Finds planlock's advice in what people are shown. Advice is data, and each text that it was rendered as is on record.

/** A page as a person reads it: without its folded parts and its escapes. */
const asRead = (markdown) => markdown.replace(/<details>[^]*?<\/details>|<!--.*?-->/g, "").replace(/\\(?=\W)/g, "");

/** Each way is a list of steps, to be taken in order. Free text is a step of the kind `text`. */
function waysOf(advice) {
  if (typeof advice === "string") return [[{ kind: "text", text: advice }]];
  if (advice.kind === "remark") return waysOf(advice.advice);
  if (advice.kind === "either") return advice.parts.flatMap(waysOf);
  if (advice.kind !== "in-order") return [[advice]];
  return advice.parts
    .map(waysOf)
    .reduce((before, next) => before.flatMap((way) => next.map((rest) => [...way, ...rest])));
}

/** The ways that a page advises, in its order. `advised` has advice by its text. */
export function waysIn(advised, markdown) {
  const page = asRead(markdown);
  const found = [...advised.keys()].map((text) => ({ text, at: page.indexOf(text) })).filter(({ at }) => at >= 0);
  const isWithin = (a, b) => a !== b && b.at <= a.at && a.at + a.text.length <= b.at + b.text.length;
  const whole = found.filter((each) => !found.some((other) => isWithin(each, other)));
  return whole.sort((a, b) => a.at - b.at).flatMap(({ text }) => waysOf(advised.get(text)));
}

/** A gate has no room for all of its advice, and spells one command out. */
export function waysInGate(description = "") {
  const [, command, tag] = /[Cc]omment planlock (\w+)(?: ([0-9a-f]{8}))?/.exec(description) ?? [];
  return command ? [[{ kind: "comment", command, words: tag ? [tag] : [] }]] : [];
}

/** A page's first heading, without its names and numbers. */
export const gistOf = (markdown) =>
  (/^#+ (.+)/m.exec(markdown)?.[1] ?? asRead(markdown))
    .replace(/`[^`]*`|[^a-z ]/gi, " ")
    .trim()
    .split(/\s+/, 7)
    .join("-")
    .toLowerCase();
