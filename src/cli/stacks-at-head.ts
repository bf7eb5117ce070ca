import type { Selectable } from "../core/domain/rules/selection.js";
import { UserError } from "../core/domain/user-error.js";
import { readConfig } from "../core/flows/stacks/read-config.js";
import { NO_INPUTS, openRepository } from "./repository.js";

/** The stacks that a clone has checked out. The ledger can be read even if that code is broken, which only warns. */
export async function stacksAtHead(clone?: string): Promise<Selectable[]> {
  const { git, head, branch, defaultBranch } = await openRepository(clone);
  // Most calls need no discovery, which is slow to load.
  const { outlineStacks } = await import("../core/flows/stacks/find-stacks.js");
  try {
    const search = {
      rules: await readConfig(git, head),
      defaultCommit: head,
      branches: { base: defaultBranch, head: branch },
      inputs: NO_INPUTS,
    };
    return (await outlineStacks(git, search)).stacks;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    process.stderr.write(`Only the stacks in the ledger are known. ${error.message}\n`);
    return [];
  }
}
