import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type Alias,
  type Document,
  type Node,
  type YAMLError,
  type YAMLMap,
} from "yaml";
import { invalidFile, type KeyPath, type Problem, type Remark } from "./problem.js";

const MAX_BYTES = 1024 * 1024;
/** Aliases can make a small file stand for a huge or an endless one. */
const MAX_EXPANDED = { characters: 16 * MAX_BYTES, values: 1_000_000, depth: 64 };
const QUOTE_IT = "Put quotes around a value that starts with `*` or `!`.";

export interface YamlFile {
  /** Numbers are kept as the text they were written in, so that version `1.10` is not `1.1`. Null is `undefined`. */
  value: unknown;
  /** Gives a remark the line of its value, or of the nearest one above it that exists. */
  locate: (remark: Remark) => Problem;
}

/** A value, with the line of its key and the same for everything in it. */
interface Located {
  value: unknown;
  line: number;
  children?: Map<PropertyKey, Located>;
}

export function readYaml(file: string, bytes: Uint8Array): YamlFile {
  const refuse = (line: number, message: string) => invalidFile([{ file, line, message }]);
  if (bytes.length > MAX_BYTES) throw refuse(1, "The file is larger than the limit of 1 MiB.");

  // YAML counts a lone CR as a line break. The library does not, and would let one comment swallow the file.
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
  if (text.includes("\0")) throw refuse(1, "The file is not UTF-8 text. Save it as UTF-8.");

  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;
  // The library's own search for repeated keys is quadratic.
  const document = parseDocument(text, { lineCounter, prettyErrors: false, uniqueKeys: false });
  // Later syntax errors mostly follow from the first.
  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    const line = lineAt(error.pos[0]);
    throw refuse(line, explainSyntax(error, text.split("\n")[line - 1] ?? ""));
  }

  const root = expand(document, (node) => lineAt(node.range?.[0] ?? 0), refuse);
  return { value: root.value, locate: ({ path, message }) => ({ file, line: lineOf(root, path), message }) };
}

function explainSyntax({ code, message }: YAMLError, line: string): string {
  if (code === "MULTIPLE_DOCS") return "The file holds more than one YAML document. Remove this `---`.";
  if (line.includes("\u00a0"))
    return "This line has a no-break space, as web pages do. Type an ordinary space instead.";
  const advice = code === "TAG_RESOLVE_FAILED" || code === "BAD_ALIAS" ? ` ${QUOTE_IT}` : "";
  return `This is not valid YAML: ${message}.${advice}`;
}

function lineOf(located: Located, [key, ...rest]: KeyPath): number {
  const child = key === undefined ? undefined : located.children?.get(key);
  return child ? lineOf(child, rest) : located.line;
}

function aliasTargets(document: Document): Map<Alias, Node | undefined> {
  const anchors = new Map<string, Node>();
  const targets = new Map<Alias, Node | undefined>();
  visit(document, {
    Node(_, node) {
      if (isAlias(node)) targets.set(node, anchors.get(node.source));
      else if (node.anchor) anchors.set(node.anchor, node);
    },
  });
  return targets;
}

/** Follows aliases and merge keys as `toJS` would, but keeps each value's line. */
function expand(document: Document, lineOfNode: (node: Node) => number, refuse: (line: number, why: string) => Error) {
  const targets = aliasTargets(document);
  const spent = { characters: 0, values: 0 };

  function locate(node: unknown, line: number, depth: number): Located {
    if (
      ++spent.values > MAX_EXPANDED.values ||
      spent.characters > MAX_EXPANDED.characters ||
      depth > MAX_EXPANDED.depth
    ) {
      throw refuse(line, "The file is too large or too deep once its aliases are expanded.");
    }
    if (isAlias(node)) {
      const target = targets.get(node);
      if (!target)
        throw refuse(lineOfNode(node), `There is no anchor \`&${node.source}\` above this alias. ${QUOTE_IT}`);
      return locate(target, line, depth + 1);
    }
    if (isMap<Node>(node)) {
      const children = entriesOf(node, depth + 1);
      return { line, children, value: Object.fromEntries([...children].map(([key, { value }]) => [key, value])) };
    }
    if (isSeq<Node>(node)) {
      const items = node.items.map((item) => locate(item, lineOfNode(item), depth + 1));
      return { line, children: new Map(items.entries()), value: items.map(({ value }) => value) };
    }
    if (!isScalar(node) || node.value === null) return { line, value: undefined };
    spent.characters += node.source?.length ?? 0;
    return { line, value: typeof node.value === "boolean" ? node.value : node.source };
  }

  function entriesOf(map: YAMLMap<Node>, depth: number): Map<PropertyKey, Located> {
    const own = new Map<PropertyKey, Located>();
    const merged = new Map<PropertyKey, Located>();
    for (const pair of map.items) {
      const line = lineOfNode(pair.key);
      if (!isScalar(pair.key)) throw refuse(line, `A key must be plain text. ${QUOTE_IT}`);
      const key = pair.key.source ?? "";
      const entry = locate(pair.value, line, depth);
      if (key === "<<") {
        for (const [name, value] of mergeSources(entry).flat()) if (!merged.has(name)) merged.set(name, value);
      } else if (own.has(key)) {
        throw refuse(entry.line, `\`${key}\` is set twice.`);
      } else {
        own.set(key, entry);
      }
    }
    return new Map([...merged, ...own]);
  }

  function mergeSources(entry: Located): [PropertyKey, Located][][] {
    const sources = Array.isArray(entry.value) ? [...(entry.children?.values() ?? [])] : [entry];
    return sources.map(({ value, children }) => {
      if (!children || Array.isArray(value)) throw refuse(entry.line, "`<<` takes a map, or a list of maps.");
      return [...children];
    });
  }

  return locate(document.contents, 1, 0);
}
