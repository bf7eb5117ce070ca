import { DEFAULT_CONFIG } from "../config/parse.js";
import type { Layout } from "./stack.js";

/** The layout of an empty tree. Compared with it, every stack is new. */
export const NO_STACKS: Layout = {
  stacks: [],
  excluded: [],
  ignored: new Set(),
  config: DEFAULT_CONFIG,
  warnings: [],
  files: new Map(),
  links: new Map(),
  pruned: new Set(),
  leavesOut: () => false,
  units: { readBy: () => [], readers: () => [], mayReadStates: () => false },
  isSubmodule: () => false,
  cover: () => ({ kind: "absent" }),
};
