import { UserError } from "../user-error.js";

const MARKER_FORMAT = 1;

/** `scope` marks the plan comment of any scope but the first. */
export type MarkerKind = "plan" | "scope" | "reply" | "issue" | "lock" | "dashboard" | "retired";

export const marker = (kind: MarkerKind, value: string): string => `planlock:${kind} v${MARKER_FORMAT} ${value}`;

/** A marker comes first in its text, where no quoted content can appear. */
export const marked = (kind: MarkerKind, value: string, text: string): string =>
  `<!-- ${marker(kind, value)} -->\n${text}`;

export function markerIn(body: string, kind: MarkerKind): string | undefined {
  const [, found, format, value] = /^<!-- planlock:([a-z]+) v(\d+) (\S+) -->/.exec(body) ?? [];
  if (found !== kind) return undefined;
  if (Number(format) <= MARKER_FORMAT) return value;
  throw new UserError(
    `A newer version of planlock wrote a ${kind} marker here, in format ${Number(format)}.`,
    "Use that version in every workflow and branch.",
  );
}
