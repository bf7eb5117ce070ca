import { parseArgs } from "node:util";
import parseDuration from "parse-duration";
import { parseAuditBody, type AuditEntry } from "../core/domain/ledger/audit.js";
import { nameOf } from "../core/domain/render/holder-name.js";
import { shortCommit } from "../core/domain/text/prose.js";
import { quote } from "../core/domain/text/quoting.js";
import { UserError } from "../core/domain/user-error.js";
import { fromLedger } from "./ledger.js";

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

  const entries = all
    .filter((entry) => entry !== undefined)
    .map((entry) => ({ ...entry, stacks: entry.stacks.filter((line) => line.stack === (stack ?? line.stack)) }))
    .filter(
      ({ stacks, event, reason }) => stacks.length > 0 || (stack === undefined && (reason ?? !ROUTINE.includes(event))),
    )
    .filter(({ at }) => Date.parse(at) >= from);
  process.stdout.write(json ? `${JSON.stringify(entries)}\n` : entries.map(describe).join(""));
  return 0;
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

function describe({ at, event, by, run, reason, stacks }: AuditEntry): string {
  const lines = stacks.map(({ stack, what, holder, commit, plan, approvers }) => {
    const facts = [
      holder && nameOf(holder),
      commit && `commit ${shortCommit(commit)}`,
      plan && `plan ${plan}`,
      approvers && `approved by ${approvers.join(", ")}`,
    ];
    return `    ${quote(stack)}: ${[what, ...facts].filter(Boolean).join(", ")}\n`;
  });
  return `${at.slice(0, 19)}Z ${event} by ${by} in run ${run}${reason ? `, because ${quote(reason)}` : ""}\n${lines.join("")}`;
}
