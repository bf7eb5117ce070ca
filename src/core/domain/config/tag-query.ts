import { join } from "node:path/posix";
import { UserError } from "../user-error.js";

export type TagQuery =
  | { kind: "all" }
  | { kind: "tag"; tag: string }
  | { kind: "in-dir"; segments: string }
  | { kind: "relative-dir"; path: string }
  | { kind: "not"; query: TagQuery }
  | { kind: "and" | "or"; left: TagQuery; right: TagQuery };

export interface Tagged {
  tags: readonly string[];
  dir: string;
}

interface Token {
  kind: "word" | "and" | "or" | "not" | "in" | "(" | ")";
  text: string;
}

const SYMBOLS = ["and", "or", "not", "in", "(", ")"] as const;
const TOKEN = /[()]|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|["']|[^\s()"']+/gs;
/** Parsing and matching recurse, at worst once for each token. */
const MAX_TOKENS = 1000;

const badQuery = (problem: string) =>
  new UserError(
    `The tag query ${problem}.`,
    "Join tags with `and`, `or`, `not` and parentheses, as in `prod and not (dir:legacy or eu in dir)`.",
  );

function toToken(text: string): Token {
  if (text === '"' || text === "'") throw badQuery("has a quote that is never closed");
  if (/^["']/.test(text)) return { kind: "word", text: text.slice(1, -1).replace(/\\(.)/gs, "$1") };
  return { kind: SYMBOLS.find((symbol) => symbol === text.toLowerCase()) ?? "word", text };
}

function toTerm(word: string): TagQuery {
  if (word.startsWith("dir~")) return { kind: "in-dir", segments: word.slice("dir~".length) };
  if (word.startsWith("relative_dir:")) return { kind: "relative-dir", path: word.slice("relative_dir:".length) };
  return { kind: "tag", tag: word };
}

export function parseTagQuery(text: string): TagQuery {
  const tokens = Array.from(text.matchAll(TOKEN), ([token]) => toToken(token));
  if (tokens.length === 0) return { kind: "all" };
  if (tokens.length > MAX_TOKENS) throw badQuery(`is longer than the limit of ${MAX_TOKENS} words`);

  const take = (kind: Token["kind"]) => (tokens[0]?.kind === kind ? tokens.shift() : undefined);
  const expected = (what: string) =>
    badQuery(`${tokens[0] ? `has \`${tokens[0].text}\`` : "ends"} where it needs ${what}`);

  function joined(kind: "and" | "or", operand: () => TagQuery): TagQuery {
    let left = operand();
    while (take(kind)) left = { kind, left, right: operand() };
    return left;
  }

  const expression = (): TagQuery => joined("or", () => joined("and", adjacent));

  /** As in Stategraph, a space means `and` with all the rest: `a b or c` is `a and (b or c)`. */
  function adjacent(): TagQuery {
    const left = term();
    const next = tokens[0]?.kind;
    return next === "word" || next === "not" || next === "(" ? { kind: "and", left, right: expression() } : left;
  }

  function term(): TagQuery {
    if (take("not")) return { kind: "not", query: group() ?? toTerm(word()) };
    return group() ?? tagOrInDir(word());
  }

  function group(): TagQuery | undefined {
    if (!take("(")) return undefined;
    const query = expression();
    if (!take(")")) throw expected("`)`");
    return query;
  }

  function word(): string {
    const token = take("word");
    if (!token) throw expected("a tag");
    return token.text;
  }

  function tagOrInDir(first: string): TagQuery {
    if (!take("in")) return toTerm(first);
    if (tokens[0]?.text !== "dir") throw expected("`dir`, after `in`");
    tokens.shift();
    return { kind: "in-dir", segments: first };
  }

  const query = expression();
  if (tokens.length > 0) throw expected("`and`, `or` or its end");
  return query;
}

/** `relativeTo` is the directory of the stack whose `depends_on` this is. Without it, `relative_dir:` matches nothing. */
export function matchesQuery(query: TagQuery, stack: Tagged, relativeTo?: string): boolean {
  const matches = (part: TagQuery) => matchesQuery(part, stack, relativeTo);
  switch (query.kind) {
    case "all":
      return true;
    case "tag":
      return stack.tags.includes(query.tag);
    case "in-dir":
      return `/${stack.dir}/`.includes(`/${query.segments}/`);
    case "relative-dir":
      return relativeTo !== undefined && join(relativeTo, query.path, "/") === `${stack.dir}/`;
    case "not":
      return !matches(query.query);
    case "and":
      return matches(query.left) && matches(query.right);
    case "or":
      return matches(query.left) || matches(query.right);
  }
}
