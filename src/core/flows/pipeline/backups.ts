import { Keyring } from "../../adapters/vault/keyring.js";
import { allDone } from "../../domain/all-done.js";
import type { StackEnding } from "../../domain/ledger/events.js";
import { StoredFile } from "../../domain/ledger/references.js";
import type { ApplyResult } from "../../domain/render/apply-report.js";
import type { ApprovalRule } from "../../domain/rules/approval-rule.js";
import { UserError } from "../../domain/user-error.js";
import { fileNameOf } from "../engine/file-name.js";
import type { Ports } from "../ports.js";
import type { Opened } from "../stack-apply/open-plan.js";
import { warnOf } from "../sync/warnings.js";

const fileOf = (stack: string) => `${fileNameOf(stack)}.sealed`;

/** The results, with where `keepStatesAfter` will put their states. */
export const withCopies = ({ artifacts }: Ports<"artifacts">, results: ApplyResult[]): StackEnding[] =>
  results.map((result) => ({
    ...result,
    copy: result.sealedState && artifacts.stateAt(fileOf(result.stack), result.sealedState),
  }));

/** Begins to upload the states as the applies have left them. Nothing waits for that until the job ends. */
export function keepStatesAfter(s: Ports<"artifacts" | "log">, results: ApplyResult[]): void {
  const states = results.flatMap(({ stack, sealedState }) =>
    sealedState ? [[fileOf(stack), sealedState] as const] : [],
  );
  s.artifacts.storeStatesAside(new Map(states), warnOf(s));
}

/**
 * Uploads the states as they are before an apply, and the plans that it is about to use, which a rollback is judged by.
 * Both last as long as the repository keeps artifacts. Returns where each stack's two files are.
 */
export async function keepForRecovery(
  s: Ports<"artifacts" | "log">,
  { keys, rule }: { keys: Keyring; rule: ApprovalRule },
  ready: { name: string; opened: Opened }[],
): Promise<(stack: string) => { kept?: StoredFile; backup?: StoredFile }> {
  const backups = ready
    .filter(({ opened }) => opened.backup.trim())
    .map(({ name, opened }) => [fileOf(name), keys.seal("state", Buffer.from(opened.backup))] as const);
  const plans = ready.flatMap(({ name, opened: { sealed } }) => [
    [fileOf(name), sealed.bundle] as const,
    ...sealed.pieces,
  ]);
  try {
    const [backupAt, planAt] = await allDone(
      s.artifacts.store("state-backup", new Map(backups)),
      s.artifacts.store("applied", new Map(plans)),
    );
    const backedUp = new Set(backups.map(([file]) => file));
    return (stack) => ({
      kept: planAt(fileOf(stack)),
      backup: backedUp.has(fileOf(stack)) ? backupAt(fileOf(stack)) : undefined,
    });
  } catch (error) {
    // A full storage quota lasts for days, and an emergency cannot wait for that.
    if (rule.kind !== "break-glass" || !(error instanceof UserError)) throw error;
    s.log.warn(`${error.message} The apply breaks glass, so it goes on without a backup of the state.`);
    return () => ({});
  }
}
