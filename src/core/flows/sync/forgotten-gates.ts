// A ledger that is lost while no lock is held starts again unnoticed. The green gates that it knew of stay on GitHub.
import type { PullRequest } from "../../adapters/github/pulls.js";
import { holderOf, type Holder } from "../../domain/ledger/holder.js";
import { isRuledOut } from "../../domain/ledger/siblings.js";
import { gateName } from "../../domain/rules/gate.js";
import type { Ports } from "../ports.js";
import { deploysFrom } from "../stacks/deployed.js";

export type OpenPull = Pick<PullRequest, "number" | "head" | "baseRef" | "fork" | "version">;

/** The open pull requests that are planlock's concern and that the ledger lacks, oldest first. */
export async function unrecorded(
  s: Ports<"defaultBranch" | "ledger" | "rules">,
  open: OpenPull[],
): Promise<OpenPull[]> {
  const ledger = await s.ledger.current();
  return open
    .filter(({ number, baseRef }) => !ledger.changes[holderOf(number)] && deploysFrom(s, ledger, baseRef))
    .filter((pull) => s.rules.enabled && !isRuledOut(ledger, holderOf(pull.number), pull))
    .sort((a, b) => a.number - b.number);
}

export async function withGreenGate(s: Ports<"checks" | "defaultBranch">, pulls: OpenPull[]): Promise<Holder[]> {
  await s.checks.lookAhead(pulls.map(({ head }) => head));
  const green: Holder[] = [];
  for (const { number, baseRef, head } of pulls)
    if (await s.checks.hasPassed(gateName(baseRef, s.defaultBranch), head)) green.push(holderOf(number));
  return green;
}

/** Has each such pull request planned again, since a branch's move may have outdated its gate. Says if there was one. */
export async function wakeForgotten(
  s: Ports<"checks" | "defaultBranch" | "ledger" | "pulls" | "rules">,
  branch: string,
  listing = s.pulls.listOpen(),
): Promise<boolean> {
  const affected = (await listing).filter(({ baseRef }) => [baseRef, s.defaultBranch].includes(branch));
  const forgotten = await withGreenGate(s, await unrecorded(s, affected));
  for (const holder of forgotten) await s.ledger.commit({ kind: "woken", holder });
  return forgotten.length > 0;
}
