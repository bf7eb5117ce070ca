import { parseArgs } from "node:util";
import parseDuration from "parse-duration";
import { parseAuditBody, type AuditEntry } from "../core/domain/ledger/audit.js";
import { describeEntry } from "../core/domain/render/audit.js";
import { matches, select, selectableByName } from "../core/domain/rules/selection.js";
import { quote } from "../core/domain/text/quoting.js";
import { UserError } from "../core/domain/user-error.js";
import { readConfig } from "../core/flows/stacks/read-config.js";
import { fromLedger } from "./ledger.js";
import { NO_INPUTS, openRepository } from "./repository.js";

/** These events are bookkeeping, and are hidden unless they name a stack or a reason. */
const ROUTINE = [
  "observed",
  "base-moved",
  "replanning",
  "settled",
  "swept",
  "closed",
  "locked",
  "checked",
  "turn-taken",
  "turn-ended",
  "delivered",
  "woken",
];

export async function log(args: string[]): Promise<number> {
  const options = { stack: { type: "string" }, since: { type: "string" }, json: { type: "boolean" } } as const;
  const { stack, since, json } = parseArgs({ args, options }).values;
  const from = since === undefined ? 0 : timeOf(since.trim());

  const all = (await fromLedger((ref) => ref.history())).map(parseAuditBody);
  const foreign = all.filter((entry) => !entry).length;
  if (foreign > 0)
    process.stderr.write(`${foreign} of the ledger's commits were not written by this version of planlock.\n`);

  const known = all.filter((entry) => entry !== undefined);
  const chosen = stack === undefined ? undefined : await stacksNamed(stack, known);
  const entries = known
    .map((entry) => ({ ...entry, stacks: entry.stacks.filter((line) => chosen?.includes(line.stack) ?? true) }))
    .filter(
      ({ stacks, event, reason }) => stacks.length > 0 || (stack === undefined && (reason ?? !ROUTINE.includes(event))),
    )
    .filter(({ at }) => Date.parse(at) >= from);
  process.stdout.write(json ? `${JSON.stringify(entries)}\n` : entries.map(describeEntry).join(""));
  return 0;
}

/** The log names stacks that are gone, and the code has stacks that were never planned. A word for neither is a typo. */
async function stacksNamed(word: string, entries: AuditEntry[]): Promise<string[]> {
  const selector = { words: [word] };
  const logged = [...new Set(entries.flatMap(({ stacks }) => stacks.map(({ stack }) => stack)))];
  if (matches(selector, selectableByName(logged))) return select(selector, selectableByName(logged));
  return select(selector, selectableByName([...new Set([...logged, ...(await stacksAtHead())])]));
}

async function stacksAtHead(): Promise<string[]> {
  const { git, head, branch, defaultBranch } = await openRepository();
  const branches = { base: defaultBranch, head: branch };
  const search = { rules: await readConfig(git, head), defaultCommit: head, branches, inputs: NO_INPUTS };
  // Most calls need no discovery, which is slow to load.
  const { outlineStacks } = await import("../core/flows/stacks/find-stacks.js");
  return (await outlineStacks(git, search)).stacks.map(({ name }) => name);
}

function timeOf(since: string): number {
  const age = /^\d+(\.\d+)? *[a-z]/i.test(since) ? parseDuration(since) : null;
  const time = /^\d{4}-\d\d-\d\d/.test(since) ? Date.parse(since) : Date.now() - (age ?? NaN);
  if (!Number.isNaN(time)) return time;
  throw new UserError(
    `\`--since\` cannot read ${quote(since)}.`,
    "Give an age such as `7d`, or a date such as `2026-03-01`.",
  );
}
