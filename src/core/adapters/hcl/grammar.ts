import { readFile } from "node:fs/promises";
import grammarPath from "@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm";
import { Language, Parser, type TreeCursor } from "web-tree-sitter";
import runtimePath from "web-tree-sitter/web-tree-sitter.wasm";

/** A node of the concrete syntax tree, copied out of WebAssembly's memory. */
export interface Node {
  type: string;
  start: number;
  end: number;
  children: Node[];
}

export type Grammar = (source: string) => { root: Node; broken: boolean };

const PUNCTUATION = /^(comment|_whitespace|[.,=:?()[\]]|(block|tuple|object|quoted_template)_(start|end))$/;
const LEAVES = /^(identifier|variable_expr|get_attr|template_literal|\w+_lit)$/;

let loading: Promise<Grammar> | undefined;

export const loadGrammar = (): Promise<Grammar> => (loading ??= load());

async function load(): Promise<Grammar> {
  const asset = (path: string) => readFile(new URL(path, import.meta.url));
  await Parser.init({ wasmBinary: await asset(runtimePath) });
  const parser = new Parser().setLanguage(await Language.load(await asset(grammarPath)));

  return (source) => {
    const tree = parser.parse(source);
    if (!tree) throw new Error("The HCL parser returned no tree.");
    const cursor = tree.walk();
    try {
      return { root: copy(cursor, cursor.nodeType), broken: tree.rootNode.hasError };
    } finally {
      cursor.delete();
      tree.delete();
    }
  };
}

/** Every use of the cursor is a call into WebAssembly, so this makes as few as it can. */
function copy(cursor: TreeCursor, type: string): Node {
  const node: Node = { type, start: cursor.startIndex, end: cursor.endIndex, children: [] };
  if (LEAVES.test(type) || !cursor.gotoFirstChild()) return node;
  do {
    const child = cursor.nodeType;
    if (!PUNCTUATION.test(child)) node.children.push(copy(cursor, child));
  } while (cursor.gotoNextSibling());
  cursor.gotoParent();
  return node;
}
