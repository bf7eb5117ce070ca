// The ledger has no place for what a survey notes about a change, so the run keeps it, and after it the comment.
import type { Holder } from "../../domain/ledger/holder.js";
import type { Services } from "../ports.js";

interface Change {
  holder: Holder;
  head: string;
}

const notes = new WeakMap<Services["books"], Map<string, string>>();

export function keepNote({ books }: Services, { holder, head }: Change, note: string): void {
  notes.set(books, (notes.get(books) ?? new Map<string, string>()).set(`${holder} ${head}`, note));
}

/** Undefined where this run has not surveyed that head. */
export const noteFor = ({ books }: Services, { holder, head }: Change): string | undefined =>
  notes.get(books)?.get(`${holder} ${head}`);

/** The value of a comment's marker, from which a run that has not surveyed the change takes the note. */
export const withNote = (looks: string, note: string): string =>
  note ? `${looks}.${Buffer.from(note).toString("base64url")}` : looks;

export const noteIn = (marker = ""): string => Buffer.from(marker.split(".")[1] ?? "", "base64url").toString();
