import { allDone } from "../../domain/all-done.js";
import { topicIn } from "../../domain/ledger/outside-issues.js";
import { asStored } from "../../domain/ledger/seats.js";
import { renderDashboard } from "../../domain/render/dashboard.js";
import { boardOf } from "../../domain/rules/board.js";
import type { Ports } from "../ports.js";
import { takesCommands } from "./threads.js";

/** For a run's last step. It makes one write at most, and none while the API's budget is low. */
export async function keepDashboard(
  s: Ports<"budget" | "dashboard" | "issues" | "ledger" | "links" | "now" | "rules">,
): Promise<void> {
  if (!s.rules.dashboard || !s.rules.enabled || s.budget.isLow) return;
  const [[issue, ...surplus], others] = await allDone(s.dashboard.list(), s.issues.listEverywhere());
  // Read last, so that this run does not replace what another has just shown with something older.
  const ledger = asStored(await s.ledger.read());
  const known = new Set([
    ...Object.values(ledger.states).map(({ contents }) => contents?.topic),
    ...(ledger.signOffs ?? []).map(({ topic }) => topic),
  ]);
  const reminders = others
    .filter((other) => other.open && !takesCommands(other) && !known.has(topicIn(other.marker)))
    .map(({ number }) => number);
  const board = boardOf(ledger, s.now());
  const hasWritten = await s.dashboard.show(issue, renderDashboard(board, s.links, reminders));
  const duplicate = surplus.find(({ open }) => open);
  if (duplicate && !hasWritten) await s.dashboard.close(duplicate);
}
