import { normalize } from "node:path/posix";
import picomatch from "picomatch";
import { comment, type Advice } from "../advice.js";
import { matchesQuery, parseTagQuery, type TagQuery } from "../config/tag-query.js";
import { planIdOf, type StackRecord } from "../ledger/stack-record.js";
import { names, quote } from "../text/quoting.js";
import { Mistyped, UserError } from "../user-error.js";

/** How a command names stacks. */
export interface Selector {
  words: string[];
  dir?: string;
  workspace?: string;
  project?: string;
}

export interface Selectable {
  name: string;
  dir: string;
  workspace: string;
  tags: string[];
  planId?: string;
}

export const chooses = (selector: Selector): boolean => Object.values(selector).flat().length > 0;

const tidy = (path: string) => normalize(path).replace(/(?<=.)\/$/, "");

/** The names of the chosen stacks; all of them for an empty selector. A word that matches no stack is a `UserError`. */
export function select({ words, dir, workspace, project }: Selector, stacks: Selectable[]): string[] {
  const unknown = (what: string) =>
    new Mistyped(
      `No stack here matches ${quote(what)}.${what.includes(",") ? " Names are separated by spaces, not commas." : ""}`,
      stacks.length > 0
        ? `Choose from ${names([...new Set(stacks.map(({ name }) => name))])}.`
        : "There is none to choose from.",
    );
  const named = (word: string) => {
    const fits = picomatch(tidy(word), { dot: true });
    const exact = stacks.filter(({ name, planId }) => name === tidy(word) || planId === word.toLowerCase());
    return exact.length > 0
      ? exact
      : stacks.filter((stack) => fits(stack.name) || fits(stack.dir) || stack.dir === tidy(word));
  };

  const isThere = (stack: Selectable) =>
    (dir === undefined || stack.dir === tidy(dir)) &&
    (workspace === undefined || stack.workspace === workspace) &&
    (project === undefined || stack.name === project || stack.tags.includes(project));
  const where = [dir ?? [], workspace ?? [], project ?? []].flat();

  // An empty word would be the root's directory, or the query that matches everything.
  if (words.some((word) => !word.trim())) throw unknown('""');

  let chosen = stacks;
  if (words.length > 0 && words.every((word) => named(word).length > 0)) {
    // A glob with `!` takes stacks away. Added to the others, it would bring nearly all.
    const isException = (word: string) => picomatch.scan(word).negated;
    const wanted = words.filter((word) => !isException(word));
    const exceptions = words.filter(isException).map((word) => word.slice(1));
    const inVain = [
      ...wanted.filter((word) => !named(word).some(isThere)),
      ...exceptions.filter((word) => named(word).length === 0),
    ];
    if (inVain.length > 0) throw unknown([...inVain, ...where].join(" "));
    const [all, excepted] = [
      new Set(wanted.length > 0 ? wanted.flatMap(named) : stacks),
      new Set(exceptions.flatMap(named)),
    ];
    chosen = stacks.filter((stack) => all.has(stack) && !excepted.has(stack));
  } else if (words.length > 0) {
    const query = parseTagQuery(
      words.map((word) => (/\s/.test(word) && words.length > 1 ? JSON.stringify(word) : word)).join(" "),
    );
    // Otherwise the sentence "planlock apply not working" would choose every stack.
    const meaningless = termsOf(query).some((term) => !stacks.some((stack) => matchesQuery(term, stack)));
    const mistyped = words.filter((word) => named(word).length === 0);
    // Among plain names, only the one that is mistyped is named.
    if (
      meaningless &&
      mistyped.length < words.length &&
      mistyped.every((word) => /^[\w./@-]+$/.test(word) && !/^(and|or|not|in)$/i.test(word))
    )
      throw unknown(mistyped.join(" "));
    chosen = meaningless ? [] : stacks.filter((stack) => matchesQuery(query, stack));
  }
  chosen = chosen.filter(isThere);

  const asked = [...words, ...where];
  if (chosen.length === 0 && asked.length > 0) throw unknown(asked.join(" "));
  return chosen.map(({ name }) => name);
}

export function matches(selector: Selector, stacks: Selectable[]): boolean {
  try {
    return select(selector, stacks).length > 0;
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}

/** The stacks of the repository, and why a command cannot have those that it is not offered. */
interface Rest {
  all?: Selectable[];
  /** Follows "but", and ends before "it" or "them". */
  but: string;
  otherwise?: Advice;
}

/** As `select`, for a command that can have only some stacks. It tells a stack that is not among them from a typo. */
export function selectAmong(selector: Selector, stacks: Selectable[], { all = [], but, otherwise }: Rest): string[] {
  const offered = stacks.map(({ name }) => name);
  const every = [...stacks, ...all.filter(({ name }) => !offered.includes(name))];
  const isOutside = chooses(selector) && !matches(selector, stacks) && matches(selector, every);
  const outside = isOutside ? select(selector, every).filter((name) => !offered.includes(name)) : [];
  if (outside.length === 0) return select(selector, stacks);
  const [exist, them] = outside.length > 1 ? ["exist", "them"] : ["exists", "it"];
  throw new Mistyped(
    `${names(outside)} ${exist}, but ${but} ${them}.`,
    offered.length > 0
      ? `Choose from ${names(offered)}.`
      : (otherwise ?? comment("status", { note: "to see what is locked" })),
  );
}

/** For stacks that only the ledger knows for sure. A layout adds the tags of those that it has. */
export const selectableByName = (names: string[], layout: Selectable[] = []): Selectable[] =>
  names.map(
    (name) =>
      layout.find((stack) => stack.name === name) ?? {
        name,
        dir: name.replace(/@[^/]*$/, ""),
        workspace: /@([^/+]+)[^/]*$/.exec(name)?.[1] ?? "default",
        tags: [],
      },
  );

function termsOf(query: TagQuery): TagQuery[] {
  if (query.kind === "not") return termsOf(query.query);
  return "left" in query ? [...termsOf(query.left), ...termsOf(query.right)] : [query];
}

/** The stacks whose plans a selector names by id. Empty unless it chooses by such ids alone. */
export function namedById({ words, ...where }: Selector, records: StackRecord[]): StackRecord[] {
  const byId = new Map(
    records.flatMap((record) => (record.plan?.fingerprint ? [[planIdOf(record.plan), record]] : [])),
  );
  const named = words.flatMap((word) => byId.get(word.toLowerCase()) ?? []);
  return named.length === words.length && Object.keys(where).length === 0 ? named : [];
}
