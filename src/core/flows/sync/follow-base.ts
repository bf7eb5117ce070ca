import pMap from "p-map";
import { changedPaths } from "../../adapters/git/trees.js";
import { pullModeOf, pullsIn, type PullRequestChange } from "../../domain/ledger/change.js";
import type { OnNewBase } from "../../domain/ledger/events.js";
import type { Holder } from "../../domain/ledger/holder.js";
import { modeOf } from "../../domain/ledger/modes.js";
import { lacksEffects } from "../../domain/ledger/siblings.js";
import type { DiscoveryPorts, Ports } from "../ports.js";
import { discoverStacks, type Discovered } from "../stacks/discover.js";
import { asOf, rulingCommitFor } from "../stacks/earlier-rules.js";
import { effectsOf } from "../stacks/other-scopes.js";

const MOST_ROUNDS = 3;
/** Git works on one pull request while this process works on another. */
const AT_ONCE = 2;

/** Discovers the stacks of a branch's open pull requests again on its tip, or of just one of them, in one write. */
export async function followBase(
  s: DiscoveryPorts & Ports<"runs">,
  branch: string,
  { only, isSweep }: { only?: Holder; isSweep?: boolean } = {},
): Promise<void> {
  const leftAlone = new Set<Holder>();
  // A slower run may record an older tip after this one, so each run fetches the tip again after its own write.
  for (let round = 0; round <= MOST_ROUNDS; round++) {
    const base = await s.workspace.fetchTip(branch);
    if (base === undefined) return;
    // The default branch may have got other rules since this job began, even by this job's own merge.
    const now = await asOf(
      s,
      branch === s.defaultBranch ? base : ((await s.workspace.fetchTip(s.defaultBranch)) ?? s.defaultCommit),
    );
    const [mode, ruledAt] = [pullModeOf(now.rules.mode), rulingCommitFor(now, branch)];
    const ledger = await s.ledger.current();
    const behind = pullsIn(ledger).filter(
      ([holder, pull]) =>
        holder === (only ?? holder) &&
        !leftAlone.has(holder) &&
        pull.state === "open" &&
        pull.baseRef === branch &&
        (pull.base !== base ||
          pull.ruledAt !== ruledAt ||
          pull.mode !== modeOf(ledger, holder, mode, pull.effects) ||
          lacksEffects(ledger, pull)),
    );
    if (behind.length === 0) return;

    await s.workspace.fetchHeads(
      behind.map(([, { head }]) => head),
      base,
    );
    const missing = new Set<string>();
    for (const [, { head }] of behind) if (!(await s.workspace.fetchCommits(head))) missing.add(head);
    const onNewBase = async ([holder, pull]: (typeof behind)[number]): Promise<OnNewBase[]> => {
      // The older base stays on record, so that the next push or sweep tries again.
      const unknown = { holder, head: pull.head, base: pull.base, baseRef: branch };
      if (missing.has(pull.head)) return [{ ...unknown, problem: { kind: "head-missing" } }];
      const hasMoved = pull.base !== base || pull.ruledAt !== ruledAt;
      if (round === MOST_ROUNDS) return hasMoved ? [{ ...unknown, problem: { kind: "base-kept-moving" } }] : [];

      const found = await discoverStacks(now, { ...pull, holder, base });
      if (isSweep || !(await mayBeMerged(s, pull, found)))
        return [{ ...found, effects: await effectsOf(now, found), ruledAt }];
      leftAlone.add(holder);
      return [];
    };
    const pulls = (await pMap(behind, onNewBase, { concurrency: AT_ONCE })).flat();
    if (pulls.length === 0) return;
    await s.ledger.commit({ kind: "base-moved", pulls, mode });
  }
}

/** After a push or a merge. The default branch has the rules for pull requests into every branch. */
export const followMove = (s: DiscoveryPorts & Ports<"runs">, branch: string): Promise<void> =>
  branch === s.defaultBranch ? followEveryBase(s) : followBase(s, branch);

export async function followEveryBase(
  s: DiscoveryPorts & Ports<"runs">,
  options?: { isSweep: boolean },
): Promise<void> {
  const bases = pullsIn(await s.ledger.current()).flatMap(([, { state, baseRef }]) =>
    state === "open" ? baseRef : [],
  );
  for (const branch of new Set(bases)) await followBase(s, branch, options);
}

/**
 * Whether the base already has all of a pull request that its merge applies. GitHub can go on calling it open for minutes
 * after that merge, and its plans must still be on record then. One that is open at the sweep is a duplicate.
 */
async function mayBeMerged(s: Ports<"workspace">, known: PullRequestChange, { base, tree, affected }: Discovered) {
  if (known.mode !== "after-merge" || known.stacks.length === 0 || affected?.length !== 0 || !tree) return false;
  return (await changedPaths(s.workspace.git, base, tree.commit)).length === 0;
}
