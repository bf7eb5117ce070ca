import { normalize } from "node:path/posix";
import picomatch from "picomatch";
import { matchesQuery, parseTagQuery, type TagQuery } from "../config/tag-query.js";
import { names, quote } from "../render/prose.js";
import { UserError } from "../user-error.js";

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

const tidy = (path: string) => normalize(path).replace(/(?<=.)\/$/, "");

/** The names of the chosen stacks; all of them for an empty selector. A word that means nothing chooses nothing. */
export function select({ words, dir, workspace, project }: Selector, stacks: Selectable[]): string[] {
  const unknown = (what: string) =>
    new UserError(
      `No stack here matches ${quote(what)}.`,
      stacks.length > 0 ? `Choose from ${names(stacks.map(({ name }) => name))}.` : "There is none to choose from.",
    );
  const named = (word: string) => {
    const matches = picomatch(tidy(word), { dot: true });
    const exact = stacks.filter(({ name, planId }) => name === tidy(word) || planId === word.toLowerCase());
    return exact.length > 0
      ? exact
      : stacks.filter((stack) => matches(stack.name) || matches(stack.dir) || stack.dir === tidy(word));
  };

  let chosen = stacks;
  if (words.length > 0 && words.every((word) => named(word).length > 0)) {
    const all = new Set(words.flatMap(named));
    chosen = stacks.filter((stack) => all.has(stack));
  } else if (words.length > 0) {
    const query = parseTagQuery(
      words.map((word) => (/\s/.test(word) && words.length > 1 ? JSON.stringify(word) : word)).join(" "),
    );
    // Otherwise the sentence "planlock apply not working" would choose every stack.
    const meaningless = termsOf(query).some((term) => !stacks.some((stack) => matchesQuery(term, stack)));
    chosen = meaningless ? [] : stacks.filter((stack) => matchesQuery(query, stack));
  }
  if (dir !== undefined) chosen = chosen.filter((stack) => stack.dir === tidy(dir));
  if (workspace !== undefined) chosen = chosen.filter((stack) => stack.workspace === workspace);
  if (project !== undefined) chosen = chosen.filter((stack) => stack.name === project || stack.tags.includes(project));

  const asked = [...words, dir ?? [], workspace ?? [], project ?? []].flat();
  if (chosen.length === 0 && asked.length > 0) throw unknown(asked.join(" "));
  return chosen.map(({ name }) => name);
}

/** For stacks that only the ledger knows for sure. A layout adds the tags of those that it has. */
export const selectableByName = (names: string[], layout: Selectable[] = []): Selectable[] =>
  names.map(
    (name) =>
      layout.find((stack) => stack.name === name) ?? {
        name,
        dir: name.replace(/@[^/]*$/, ""),
        workspace: "default",
        tags: [],
      },
  );

function termsOf(query: TagQuery): TagQuery[] {
  if (query.kind === "not") return termsOf(query.query);
  return "left" in query ? [...termsOf(query.left), ...termsOf(query.right)] : [query];
}
