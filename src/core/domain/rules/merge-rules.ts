// What would keep planlock from merging a pull request. A train must know that before it applies.
import type { Config } from "../config/schema.js";
import type { MergeObstacle } from "../ledger/refusal.js";

export type MergeMethod = Config["train"]["method"];

/** What GitHub asks of a merge into one branch. */
export interface MergeRules {
  methods: MergeMethod[];
  linearHistory: boolean;
  signatures: boolean;
  resolvedThreads: boolean;
  /** A pull request must have the branch's tip. */
  upToDate: boolean;
  mergeQueue: boolean;
  /** Only those who may bypass the rule may update the branch. */
  restricted: boolean;
  /** The environments to which a pull request must have been deployed. */
  deployments: string[];
}

/** How a pull request stands against those rules. A fact that no rule asks for may be left out. */
export interface MergeFacts {
  stacked?: boolean;
  /** It edits a workflow, and the token may not. */
  editsWorkflows?: boolean;
  hasUnresolvedThreads?: boolean;
  hasUnsignedCommits?: boolean;
  isBehind?: boolean;
  undeployed?: string[];
}

const when = (condition: boolean | undefined, obstacle: MergeObstacle): MergeObstacle[] =>
  condition ? [obstacle] : [];

/** The rules that no pull request could meet. `together` is how many may be merged one after another. */
export function obstaclesIn(rules: MergeRules, method: MergeMethod, together: number): MergeObstacle[] {
  // GitHub cannot sign the commits of a rebase.
  const allowed = rules.methods.filter(
    (each) => !(each === "merge" && rules.linearHistory) && !(each === "rebase" && rules.signatures),
  );
  return [
    ...when(!allowed.includes(method), { kind: "method", method, allowed }),
    ...when(rules.mergeQueue, { kind: "merge-queue" }),
    ...when(rules.restricted, { kind: "restricted" }),
    ...when(rules.upToDate && together > 1, { kind: "one-at-a-time" }),
  ];
}

export function obstaclesOf(rules: MergeRules, { undeployed = [], ...facts }: MergeFacts): MergeObstacle[] {
  return [
    ...when(facts.stacked, { kind: "stacked" }),
    ...when(facts.editsWorkflows, { kind: "workflows" }),
    ...when(rules.resolvedThreads && facts.hasUnresolvedThreads, { kind: "unresolved" }),
    ...when(rules.signatures && facts.hasUnsignedCommits, { kind: "unsigned" }),
    ...when(rules.upToDate && facts.isBehind, { kind: "behind" }),
    ...when(undeployed.length > 0, { kind: "undeployed", environments: undeployed }),
  ];
}
