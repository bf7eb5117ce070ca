import { parseArgs } from "node:util";
import { describeEntry } from "../core/domain/render/audit.js";
import { readEntries, stacksNamed, timeOf } from "./audit-trail.js";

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
  "states-read",
  "restore-ended",
];

export async function log(args: string[]): Promise<number> {
  const options = { stack: { type: "string" }, since: { type: "string" }, json: { type: "boolean" } } as const;
  const { stack, since, json } = parseArgs({ args, options }).values;
  const from = timeOf("since", since) ?? 0;
  const known = await readEntries();
  const chosen = stack === undefined ? undefined : await stacksNamed([stack], known);
  const entries = known
    .map((entry) => ({ ...entry, stacks: entry.stacks.filter((line) => chosen?.has(line.stack) ?? true) }))
    .filter(
      ({ stacks, event, reason }) => stacks.length > 0 || (stack === undefined && (reason ?? !ROUTINE.includes(event))),
    )
    .filter(({ at }) => Date.parse(at) >= from);
  process.stdout.write(json ? `${JSON.stringify(entries)}\n` : entries.map(describeEntry).join(""));
  return 0;
}
