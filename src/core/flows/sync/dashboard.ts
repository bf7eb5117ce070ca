import { asStored } from "../../domain/ledger/seats.js";
import { renderDashboard } from "../../domain/render/dashboard.js";
import { boardOf } from "../../domain/rules/board.js";
import type { Ports } from "../ports.js";

/** For a run's last step. It makes one write at most, and none while the API's budget is low. */
export async function keepDashboard(
  s: Ports<"budget" | "dashboard" | "ledger" | "links" | "now" | "rules">,
): Promise<void> {
  if (!s.rules.dashboard || !s.rules.enabled || s.budget.isLow) return;
  const [issue, ...surplus] = await s.dashboard.list();
  // Read last, so that this run does not replace what another has just shown with something older.
  const board = boardOf(asStored(await s.ledger.read()), s.now());
  const hasWritten = await s.dashboard.show(issue, renderDashboard(board, s.links));
  const duplicate = surplus.find(({ open }) => open);
  if (duplicate && !hasWritten) await s.dashboard.close(duplicate);
}
