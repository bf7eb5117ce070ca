// Discovery writes a note on the parts of a change that no plan shows. The run keeps the note in memory, and the
// comment's marker keeps it for later runs.
import type { Holder } from "../../domain/ledger/holder.js";
import type { Ports } from "../ports.js";

interface AtHead {
  holder: Holder;
  head: string;
}

export function keepNote(s: Ports<"notes">, { holder, head }: AtHead, note: string): void {
  s.notes.set(`${holder} ${head}`, note);
}

/** Undefined where this run has not discovered the stacks of that head. */
export const noteFor = (s: Ports<"notes">, { holder, head }: AtHead): string | undefined =>
  s.notes.get(`${holder} ${head}`);

const DUE = "due";

/** The value of a comment's marker. `isDue` says that the comment promises an apply after the merge. */
export const markerValue = (digest: string, note: string, isDue: boolean): string =>
  [digest, Buffer.from(note).toString("base64url"), isDue ? DUE : ""].join(".").replace(/\.+$/, "");

export const promisesApply = (marker = ""): boolean => marker.split(".")[2] === DUE;

export const noteIn = (marker = ""): string => Buffer.from(marker.split(".")[1] ?? "", "base64url").toString();
