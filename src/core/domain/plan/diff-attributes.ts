// Reads the engine's diff of one object. That text is masked already, so nothing read from it can be a secret.

/** A top-level attribute or nested block, as its diff has it. */
export interface DiffAttribute {
  name: string;
  /** `+`, `-`, `~`, or a space where it does not change. */
  marker: string;
  /** The first is what follows the name, without the padding that aligns it. */
  lines: string[];
}

export interface ReadDiff {
  /** The lines before and after the attributes. */
  frame: string[];
  attributes: DiffAttribute[];
}

// A value can imitate these lines, but is always indented deeper.
const ATTRIBUTE = /^ {6}([-+~ ]) ([a-z_][\w-]*) +((?:= |\{).*)$/s;
const END = /^ {0,4}\}$/;
const HIDDEN_COUNT = /^ {8}# \(\d+ unchanged \w+ hidden\)$/;

export function readDiff(text: string): ReadDiff {
  const diff: ReadDiff = { frame: [], attributes: [] };
  let hasEnded = false;
  for (const line of text.split("\n")) {
    hasEnded ||= END.test(line);
    const [, marker, name, rest = ""] = (!hasEnded && ATTRIBUTE.exec(line)) || [];
    const open = hasEnded ? undefined : diff.attributes.at(-1);
    if (marker && name) diff.attributes.push({ name, marker, lines: [rest] });
    else if (!HIDDEN_COUNT.test(line)) (open?.lines ?? diff.frame).push(line);
  }
  for (const { lines } of diff.attributes) while (lines.at(-1) === "") lines.pop();
  return diff;
}

const UNKNOWN = "(known after apply)";
const COMPUTED = / -> \(known after apply\)( # forces replacement)?$/;
const NESTED_COMPUTED = /^( +~ \S+ +=) .* (-> \(known after apply\)(?: # forces replacement)?)$/s;
const NAME_TAG = /^ {12}(?:"Name" +=|# \(\d+ unchanged)/;

export const isComputedAnew = ({ marker, lines }: DiffAttribute): boolean =>
  lines.join() === `= ${UNKNOWN}` || (marker === "~" && COMPUTED.test(lines.at(-1) ?? ""));

const forcesReplacement = ({ lines }: DiffAttribute): boolean =>
  lines.some((line) => line.endsWith("# forces replacement"));

/**
 * What a diff does, without what only tells one stack's object from another's: the `id`, `name` and `tags` that the
 * engine prints although they stay, a destroyed object's `id` and `arn`, and the old values of what is computed anew.
 */
export function withoutIdentity({ frame, attributes }: ReadDiff, isDestroyed: boolean): ReadDiff {
  const kept = attributes.flatMap((attribute): DiffAttribute[] => {
    const { name, marker, lines } = attribute;
    const forces = forcesReplacement(attribute);
    if (marker === " " && !forces && ["id", "name", "tags"].includes(name)) return [];
    if (isDestroyed && ["id", "arn"].includes(name)) return [];
    if (isComputedAnew(attribute))
      return [{ name, marker, lines: [`= ${UNKNOWN}${forces ? " # forces replacement" : ""}`] }];
    // A heredoc's lines can look like anything.
    if (lines.some((line) => line.includes("<<-EOT"))) return [attribute];
    const changing = /^tags(_all)?$/.test(name) ? lines.filter((line) => !NAME_TAG.test(line)) : lines;
    return [{ name, marker, lines: changing.map((line) => line.replace(NESTED_COMPUTED, "$1 $2")) }];
  });
  return { frame, attributes: kept };
}

/** One value that changes. It has no `before` and `after` where they are hidden, or more than a short word. */
export interface Edit {
  path: string;
  before?: string;
  after?: string;
}

const SCALAR = String.raw`"(?:[^"\\]|\\.){0,60}"|[\w.+-]{1,60}`;
const VALUES = new RegExp(`^= (${SCALAR})(?: -> (${SCALAR}))?$`);
const ENTRY = /^ {10}([-+~]) "?([\w./:-]+)"? +(= .*[^{[(])$/;

function editOf(path: string, marker: string, rest: string): Edit {
  const [, first, second] = VALUES.exec(rest) ?? [];
  if (first !== undefined && marker === "+") return { path, before: "null", after: first };
  return second === undefined ? { path } : { path, before: first, after: second };
}

/** An attribute's edits: one for each entry of a flat map or block that changes, or else one for the whole. */
export function editsOf({ name, marker, lines: [first = "", ...inner] }: DiffAttribute): Edit[] {
  if (marker === " ") return [];
  if (inner.length === 0) return [editOf(name, marker, first)];
  const entries = inner.filter((line) => /^ +[-+~] /.test(line)).map((line) => ENTRY.exec(line));
  if (marker !== "~" || !first.endsWith("{") || entries.length === 0 || entries.includes(null)) return [{ path: name }];
  return entries.map((entry) => editOf(`${name}.${entry?.[2] ?? ""}`, entry?.[1] ?? "", entry?.[3] ?? ""));
}
