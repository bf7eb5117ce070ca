import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { LedgerRef } from "../core/adapters/git/ledger-ref.js";
import { UserError } from "../core/domain/user-error.js";
import { readConfig } from "../core/flows/stacks/read-config.js";
import { commitOf, openRepository, originOf } from "./repository.js";

/** Reads from the ledger of `origin`, with the user's own git credentials, and leaves their clone as it is. */
export async function fromLedger<T>(read: (ledger: LedgerRef) => Promise<T | undefined>, clone?: string): Promise<T> {
  const { git, head, defaultBranch } = await openRepository(clone);
  const remote = await originOf(git);
  const rules = await readConfig(git, (await commitOf(git, `origin/${defaultBranch}`)) ?? head);

  const scratch = await mkdtemp(join(tmpdir(), "planlock-"));
  try {
    const ledger = await LedgerRef.open(scratch, process.env, remote, rules.locks.ledger_ref);
    const found = await read(ledger);
    if (found !== undefined) return found;
    throw new UserError(
      `\`origin\` has no ledger at \`${ledger.name}\`.`,
      "planlock's first run on a pull request starts it. If it has been lost, see Recovery in planlock's manual.",
    );
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
