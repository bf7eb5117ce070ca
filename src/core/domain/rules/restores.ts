// Which sealed state `planlock restore` puts back.
import { comment, inOrder } from "../advice.js";
import type { Backup } from "../ledger/contents.js";
import type { StoredState } from "../ledger/references.js";
import type { State } from "../ledger/state.js";
import { keyOfDigest } from "../plan/inventory.js";
import { moment } from "../text/prose.js";
import { joined, quote } from "../text/quoting.js";
import { refused, refusedFor, type Refused } from "./outcome.js";

export const BY_HAND =
  "Restore the state by hand: from the backend's own versions, or as Recovery in planlock's manual describes.";

type Offered = Backup & { stored: StoredState };

/** The backups that differ from the state as it was last read, the latest first. */
export function backupsOffered({ contents }: Pick<State, "contents"> = {}): Offered[] {
  const { inventory, digest: current = "", backups = [] } = contents ?? {};
  const isCurrent = ({ digest, lineage, serial }: Backup) =>
    keyOfDigest(digest) === inventory?.key
      ? digest === current && lineage === inventory.lineage
      : lineage === inventory?.lineage && serial === inventory.serial;
  return backups
    .flatMap(({ stored, ...backup }) => (stored && !isCurrent(backup) ? { ...backup, stored } : []))
    .reverse();
}

const idOf = ({ stored }: Offered): string => stored.sha256.slice(0, 6);

export const describeBackups = (backups: Offered[]): string =>
  joined(backups.map((backup) => `${quote(`--from ${idOf(backup)}`)} (serial ${backup.serial}, ${moment(backup.at)})`));

export function sourceApproved(
  stack: string,
  state: State | undefined,
  actor: string,
  id: string,
): StoredState | Refused {
  const asked = state?.contents?.restore;
  if (asked?.id !== id) return refused({ kind: "no-such-restore", stack });
  if (asked.by.toLowerCase() !== actor.toLowerCase()) return asked.source;
  return refusedFor({
    cause: `${quote(actor)} asked for this restore, and so may not approve it.`,
    remedy: comment("restore --approve", { words: [stack, id], note: "instead" }),
  });
}

export function sourceAskedFor(
  stack: string,
  state: State | undefined,
  from: string | undefined,
): StoredState | Refused {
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
  const chosen = offered.find((backup) => from === undefined || idOf(backup) === from.toLowerCase());
  if (chosen) return chosen.stored;
  return refusedFor(
    offered.length > 0
      ? {
          cause: `planlock knows no such backup of ${quote(stack)}.`,
          remedy: `Choose from ${describeBackups(offered)}.`,
        }
      : {
          cause: `planlock knows no backup of ${quote(stack)} that differs from its state. Each apply makes one.`,
          remedy: state?.contents?.blocked
            ? inOrder(BY_HAND, comment("accept", { words: [stack], note: "if the stack is still blocked" }))
            : BY_HAND,
        },
  );
}

export function whyGone(stack: string, state: State | undefined, source: StoredState, how: string): Refused {
  const others = state?.unsaved ? [] : backupsOffered(state).filter(({ stored }) => stored.sha256 !== source.sha256);
  const rest = others.length > 0 ? ` Other backups may be left: ${describeBackups(others)}.` : "";
  return refusedFor({ cause: `The artifact with that state of ${quote(stack)} is ${how}.${rest}`, remedy: BY_HAND });
}
