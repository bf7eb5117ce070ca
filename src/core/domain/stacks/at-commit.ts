import type { Layout, Stack } from "./stack.js";

export interface LayoutAtCommit {
  commit: string;
  layout: Layout;
}

/** A stack, and the tree that it is planned from. */
export interface StackAtCommit {
  stack: Stack;
  tree: LayoutAtCommit;
  deleted: boolean;
}

export const livingIn = (tree: LayoutAtCommit): StackAtCommit[] =>
  tree.layout.stacks.map((stack) => ({ stack, tree, deleted: false }));
