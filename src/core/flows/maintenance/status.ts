import { asStored } from "../../domain/ledger/seats.js";
import { explainAttention } from "../../domain/render/board.js";
import { environmentLines, renderCommands, statusLines } from "../../domain/render/status.js";
import { attentionIn } from "../../domain/rules/attention.js";
import type { Outcome } from "../../domain/rules/outcome.js";
import { some } from "../../domain/text/markdown.js";
import { prose, sentence } from "../../domain/text/prose.js";
import type { SyncPorts } from "../ports.js";
import { reconcile } from "../sync/reconcile.js";
import { recordReminders } from "../sync/reminders.js";
import { unlessIssuesOff } from "../sync/threads.js";
import { warnOf } from "../sync/warnings.js";

export const listCommands = (): Outcome => ({
  result: "done",
  summary: "The commands are listed.",
  reply: renderCommands(),
});

export async function showStatus(s: SyncPorts): Promise<Outcome> {
  await reconcile(s);
  await recordReminders(s).catch(unlessIssuesOff).catch(warnOf(s));
  const ledger = await s.ledger.current();
  const attention = attentionIn(asStored(ledger), s.now()).map((item) => sentence(explainAttention(item)));
  const lines = [...statusLines(ledger, s.now()), ...environmentLines(ledger), ...attention];
  return {
    result: "done",
    summary: lines.slice(0, 100).join("\n"),
    reply: some(
      lines.map((line) => `- ${prose(line)}`),
      60_000,
      "line",
      "\n",
    ),
  };
}
