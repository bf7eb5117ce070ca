import { renderCommands, statusLines } from "../../domain/render/status.js";
import type { Outcome } from "../../domain/rules/outcome.js";
import { some } from "../../domain/text/markdown.js";
import { prose } from "../../domain/text/prose.js";
import type { SyncPorts } from "../ports.js";
import { reconcile } from "../sync/reconcile.js";

export const listCommands = (): Outcome => ({
  result: "done",
  summary: "The commands are listed.",
  reply: renderCommands(),
});

export async function showStatus(s: SyncPorts): Promise<Outcome> {
  await reconcile(s);
  const lines = statusLines(await s.ledger.current(), s.now());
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
