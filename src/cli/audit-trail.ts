// What `planlock log` and `planlock history` share: the ledger's entries, and the stacks and times that choose among them.
import parseDuration from "parse-duration";
import { parseAuditBody, type AuditEntry } from "../core/domain/ledger/audit.js";
import { select, selectableByName, type Selectable } from "../core/domain/rules/selection.js";
import { momentIn } from "../core/domain/rules/until.js";
import { quote } from "../core/domain/text/quoting.js";
import { UserError } from "../core/domain/user-error.js";
import { fromLedger } from "./ledger.js";
import { stacksAtHead } from "./stacks-at-head.js";

const DAY = 86_400_000;

/** Oldest first. */
export async function readEntries(): Promise<AuditEntry[]> {
  const all = (await fromLedger((ref) => ref.history())).map(parseAuditBody);
  const foreign = all.filter((entry) => !entry).length;
  if (foreign > 0)
    process.stderr.write(`${foreign} of the ledger's commits were not written by this version of planlock.\n`);
  return all.filter((entry) => entry !== undefined);
}

/**
 * The log names stacks that are gone, and the code has stacks that were never planned. A word for neither is a typo. A
 * tag query goes by a stack's tags today, and by those that it had at any of its applies.
 */
export async function stacksNamed(words: string[], entries: AuditEntry[]): Promise<Set<string>> {
  const lines = entries.flatMap(({ stacks }) => stacks);
  const logged = new Set(lines.map(({ stack }) => stack));
  if (words.every((word) => logged.has(word))) return new Set(words);

  const applied = lines.flatMap(({ stack: name, apply }): Selectable[] =>
    apply ? [{ name, ...apply.selectable }] : [],
  );
  const known = [
    ...new Map(applied.map((stack) => [JSON.stringify(stack), stack])).values(),
    ...(await stacksAtHead()),
  ];
  for (const { name } of known) logged.delete(name);
  return new Set(select({ words }, [...known, ...selectableByName([...logged])]));
}

/** An age, or a date. A time without an offset is UTC, and `--until` takes in all of its day, minute or second. */
export function timeOf(option: "since" | "until", given: string | undefined): number | undefined {
  if (given === undefined) return undefined;
  const text = given.trim();
  const age = /^\d+(\.\d+)? *[a-z]/i.test(text) ? parseDuration(text) : null;
  const time = /^\d{4}-/.test(text) ? momentIn(text) : Date.now() - (age ?? NaN);
  if (!Number.isNaN(time)) return option === "until" && age === null ? time + lengthOf(text) - 1 : time;
  throw new UserError(
    `\`--${option}\` cannot read ${quote(given)}.`,
    "Give an age such as `7d`, or a date such as `2026-03-01`.",
  );
}

function lengthOf(moment: string): number {
  const [time, seconds, fraction] = /[T ]\d\d:\d\d(:\d\d(\.\d+)?)?/i.exec(moment) ?? [];
  return fraction ? 1 : seconds ? 1000 : time ? 60_000 : DAY;
}
