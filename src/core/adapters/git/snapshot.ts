import { Tree } from "../../domain/stacks/files/tree.js";
import { loadHclParser } from "../hcl/parser.js";
import type { Git } from "./git.js";
import { remember } from "./remember.js";
import { listTree, readBlobs } from "./trees.js";

/** By blob id, which means the same text in every commit. */
const texts = new Map<string, string>();
const trees = remember<Tree>();

/**
 * Runs a pure function on a commit's files. Which texts it needs shows only as it runs, so it is run again
 * with those that it asked for in vain, until it lacks none.
 */
export async function inspectTree<T>(git: Git, commit: string, inspect: (tree: Tree) => T): Promise<T> {
  const tree = await trees(git, [commit], "", async () => {
    const [entries, parse] = await Promise.all([listTree(git, commit), loadHclParser()]);
    return new Tree(entries, texts, parse);
  });
  for (;;) {
    const blobs = await readBlobs(git, [...tree.wanted]);
    // A byte order mark is dropped by the decoder.
    const decoder = new TextDecoder();
    for (const [id, blob] of blobs) {
      texts.set(id, decoder.decode(blob).replaceAll("\r\n", "\n"));
      tree.wanted.delete(id);
    }
    try {
      const result = inspect(tree);
      if (tree.wanted.size === 0) return result;
    } catch (error) {
      if (tree.wanted.size === 0) throw error;
    }
  }
}
