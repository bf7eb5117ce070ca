import { pullModeOf, pullsIn } from "../../domain/ledger/change.js";
import type { OnNewBase } from "../../domain/ledger/events.js";
import type { Holder } from "../../domain/ledger/holder.js";
import { modeOf } from "../../domain/ledger/modes.js";
import { lacksEffects } from "../../domain/ledger/siblings.js";
import type { DiscoveryPorts, Ports } from "../ports.js";
import { discoverStacks, type Subject } from "../stacks/discover.js";
import { effectsOf } from "../stacks/other-scopes.js";

const MOST_ROUNDS = 3;

/** Discovers the stacks of a branch's open pull requests again on its tip, or of just one of them, in one write. */
export async function followBase(s: DiscoveryPorts & Ports<"runs">, branch: string, only?: Holder): Promise<void> {
  const mode = pullModeOf(s.rules.mode);
  // A slower run may record an older tip after this one, so each run fetches the tip again after its own write.
  for (let round = 0; round <= MOST_ROUNDS; round++) {
    const base = await s.workspace.fetchTip(branch);
    if (base === undefined) return;
    const ledger = await s.ledger.current();
    const behind = pullsIn(ledger).filter(
      ([holder, pull]) =>
        holder === (only ?? holder) &&
        pull.state === "open" &&
        pull.baseRef === branch &&
        (pull.base !== base || pull.mode !== modeOf(ledger, holder, mode, pull.effects) || lacksEffects(ledger, pull)),
    );
    if (behind.length === 0) return;

    const pulls: OnNewBase[] = [];
    for (const [holder, pull] of behind) {
      // The older base stays on record, so that the next push or sweep tries again.
      const unknown = { holder, head: pull.head, base: pull.base, baseRef: branch };
      if (!(await s.workspace.fetchCommits(pull.head))) pulls.push({ ...unknown, problem: { kind: "head-missing" } });
      else if (round < MOST_ROUNDS) pulls.push(await onNewBase(s, { ...pull, holder, base }));
      else if (pull.base !== base) pulls.push({ ...unknown, problem: { kind: "base-kept-moving" } });
    }
    await s.ledger.commit({ kind: "base-moved", pulls, mode });
  }
}

/**
 * The default branch has the rules for pull requests into every branch. Where its configuration has broken, or may have
 * been repaired, this judges those into the other branches again, although their own base has not moved.
 */
export async function followRules(s: DiscoveryPorts & Ports<"runs">): Promise<void> {
  const pulls: OnNewBase[] = [];
  for (const [holder, pull] of pullsIn(await s.ledger.current())) {
    const isDue = pull.state === "open" && pull.baseRef !== s.defaultBranch && (pull.problem ?? s.rules.unreadable);
    const base = isDue && (await s.workspace.fetchTip(pull.baseRef));
    if (base && (await s.workspace.fetchCommits(pull.head))) pulls.push(await onNewBase(s, { ...pull, holder, base }));
  }
  if (pulls.length > 0) await s.ledger.commit({ kind: "base-moved", pulls, mode: pullModeOf(s.rules.mode) });
}

async function onNewBase(s: DiscoveryPorts & Ports<"runs">, subject: Subject): Promise<OnNewBase> {
  const found = await discoverStacks(s, subject);
  return { ...found, effects: await effectsOf(s, found) };
}
