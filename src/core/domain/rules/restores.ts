// Which sealed state `planlock restore` puts back.
import { comment } from "../advice.js";
import type { StoredFile } from "../ledger/references.js";
import type { State } from "../ledger/state.js";
import { moment } from "../text/prose.js";
import { joined, quote } from "../text/quoting.js";
import type { Command } from "./commands.js";
import { refused, refusedFor, type Refused } from "./outcome.js";

export const BY_HAND = "Restore the state by hand, as Recovery in planlock's manual describes.";

/** The backups that a command can name, the latest first. */
export const backupsOffered = (state: State | undefined): { stored: StoredFile; at: number; digest: string }[] =>
  (state?.contents?.backups ?? [])
    .flatMap(({ stored, at, digest }) => (stored ? { stored, at, digest } : []))
    .reverse();

export const describeBackups = (backups: { stored: StoredFile; at: number }[]): string =>
  joined(backups.map(({ stored, at }) => `${quote(`--from ${stored.run}`)} (${moment(at)})`));

export function sourceToRestore(
  stack: string,
  state: State | undefined,
  actor: string,
  { from, approve }: Command,
): StoredFile | Refused {
  if (approve !== undefined) {
    const asked = state?.contents?.restore;
    if (asked?.id !== approve) return refused({ kind: "no-such-restore", stack });
    return asked.by.toLowerCase() !== actor.toLowerCase()
      ? asked.source
      : refusedFor({
          cause: `${quote(actor)} asked for this restore, and so may not approve it.`,
          remedy: comment("restore --approve", { words: [stack, approve], note: "instead" }),
        });
  }
  // A backup would lack what the apply did, and its higher serial would lift the block.
  if (state?.unsaved) {
    if (from !== undefined)
      return refusedFor({
        cause: `${quote(stack)} has an unsaved state, which is newer than any backup.`,
        remedy: comment("restore", { words: [stack] }),
      });
    return (
      state.unsaved.stored ??
      refusedFor({ cause: `planlock has no copy of the unsaved state of ${quote(stack)}.`, remedy: BY_HAND })
    );
  }
  const offered = backupsOffered(state);
  const chosen = offered.find(({ stored }) => from === undefined || String(stored.run) === from);
  if (chosen) return chosen.stored;
  return refusedFor(
    offered.length > 0
      ? {
          cause: `planlock knows no backup of ${quote(stack)} from that run.`,
          remedy: `Choose from ${describeBackups(offered)}.`,
        }
      : {
          cause: `planlock knows no backup of ${quote(stack)}. An apply makes one, unless the state is empty.`,
          remedy: BY_HAND,
        },
  );
}
