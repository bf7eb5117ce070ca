import type { AffectedStacks } from "../../domain/ledger/events.js";
import { pullOf, type Holder } from "../../domain/ledger/holder.js";
import type { Services } from "../ports.js";
import { modeOf, survey } from "../stacks/discover.js";

const MOST_ROUNDS = 3;

/** Surveys the open pull requests into a branch again on its tip, or just one of them, in one write. */
export async function followBase(s: Services, branch: string, only?: Holder): Promise<void> {
  const mode = modeOf(s);
  // A slower run may record an older tip after this one, so each run looks again after its own write.
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const base = await s.workspace.fetchTip(branch);
    if (base === undefined) return;
    const behind = Object.entries((await s.books.current()).pulls).filter(
      ([holder, pull]) =>
        holder === (only ?? holder) &&
        pullOf(holder) !== undefined &&
        pull.state === "open" &&
        pull.baseRef === branch &&
        (pull.base !== base || pull.mode !== mode),
    );
    if (behind.length === 0) return;

    const surveys: AffectedStacks[] = [];
    for (const [holder, { head, headRef, scope }] of behind) {
      if (await s.workspace.fetchCommits(head))
        surveys.push((await survey(s, { holder, head, headRef, base, baseRef: branch, scope })).survey);
    }
    await s.books.commit({ kind: "base-moved", surveys, mode });
  }
}
