// The ledger knows no tags, so each affected stack is recorded with what the rules' tag queries say of it.
import type { Config } from "../config/schema.js";
import type { AffectedStack } from "../ledger/stack-record.js";
import type { StackAtCommit } from "../stacks/at-commit.js";
import { windowsFor } from "./windows.js";

export function noteRules(rules: Config, affected: AffectedStack[], stacks: Map<string, StackAtCommit>): void {
  for (const each of affected) {
    const { stack } = stacks.get(each.name) ?? {};
    each.windows = stack && windowsFor(rules, stack);
  }
}
