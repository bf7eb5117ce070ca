// Closing the issue about an apply that broke glass signs it off, if another writer does so. No event tells of that.
import { signOffIn } from "../../domain/ledger/hotfixes.js";
import { Ledger } from "../../domain/ledger/state.js";
import { isAtLeast } from "../../domain/rules/access.js";
import { isElsewhere } from "../../domain/ledger/seats.js";
import { renderNotSignedOff } from "../../domain/render/hotfix.js";
import type { Ports } from "../ports.js";

export async function recordSignOffs(s: Ports<"comments" | "issues" | "job" | "ledger" | "repository">): Promise<void> {
  const ledger = await s.ledger.current();
  const awaited = (ledger.signOffs ?? []).filter(({ holder }) => !isElsewhere(ledger, holder));
  const issues = awaited.length > 0 ? await s.issues.list() : [];
  for (const { holder, topic, by } of awaited) {
    const issue = issues.findLast(({ marker }) => marker === topic);
    const closer = issue?.open === false ? await s.issues.closerOf(issue.number) : undefined;
    if (!issue || closer === undefined) continue;
    if (await maySignOff(s, closer, by)) await s.ledger.commit({ kind: "signed-off", holder, topic }, closer);
    else {
      await s.issues.setState(issue.number, "open");
      await s.comments.reply(issue.number, `reopened-${s.job.run}`, renderNotSignedOff(closer, by));
    }
  }
}

/** For a lost ledger: the applies whose issue is open, or was closed by somebody who may not sign off. */
export async function awaitedSignOffs(s: Ports<"issues" | "repository">): Promise<Ledger["signOffs"]> {
  const awaited: Ledger["signOffs"] = [];
  for (const { marker, number, open } of await s.issues.listEverywhere()) {
    const signOff = signOffIn(marker);
    if (signOff && (open || !(await maySignOff(s, await s.issues.closerOf(number), signOff.by)))) awaited.push(signOff);
  }
  return awaited.length > 0 ? awaited : undefined;
}

const maySignOff = async (s: Ports<"repository">, closer: string | undefined, by: string): Promise<boolean> =>
  closer !== undefined &&
  closer.toLowerCase() !== by.toLowerCase() &&
  !closer.endsWith("[bot]") &&
  isAtLeast(await s.repository.roleOf(closer), "write");
