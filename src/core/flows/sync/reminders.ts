import { isSameData } from "../../domain/digest.js";
import { topicIn } from "../../domain/ledger/outside-issues.js";
import type { Ports } from "../ports.js";
import { takesCommands } from "./threads.js";

/** `planlock status` reads only the ledger, and no event tells that an issue was closed. */
export async function recordReminders(s: Ports<"issues" | "ledger">): Promise<void> {
  const all = await s.issues.listEverywhere();
  const { states, signOffs = [], reminders = [], sequence } = await s.ledger.current();
  const known = new Set([
    ...Object.values(states).map(({ contents }) => contents?.topic),
    ...signOffs.map(({ topic }) => topic),
  ]);
  const issues = all
    .filter((issue) => issue.open && !takesCommands(issue) && !known.has(topicIn(issue.marker)))
    .map(({ number }) => number)
    .sort((a, b) => a - b);
  // A first write would hide that the ledger has been lost.
  if (sequence > 0 && !isSameData(issues, reminders)) await s.ledger.commit({ kind: "reminders-listed", issues });
}
