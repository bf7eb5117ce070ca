import { inputsByKey, type DirtyStack } from "../../../domain/ledger/affected-stacks.js";
import { sourcePullsOf } from "../../../domain/ledger/branches.js";
import { authorsOf, ofKind, pullsIn, type BranchChange } from "../../../domain/ledger/change.js";
import { holderFor } from "../../../domain/ledger/holder.js";
import { askedBy } from "../../../domain/ledger/locks.js";
import { unsettledOf } from "../../../domain/ledger/needs.js";
import { appliesOf } from "../../../domain/ledger/stack-status.js";
import { rangeAt, rangesBeforeTip, rangeUpToTip, type CommitRange } from "../../../domain/rules/branch-range.js";
import type { PushRequest } from "../../../domain/rules/request.js";
import type { LayoutAtCommit } from "../../../domain/stacks/at-commit.js";
import { UserError } from "../../../domain/user-error.js";
import { directPushers, unrecordedPushers } from "../../access/pushers.js";
import { resolveUnattended, type ResolvedChange } from "../../pipeline/resolved.js";
import type { DiscoveryPorts, LayoutPorts, Ports } from "../../ports.js";
import { orBlocked, type Discovered, type Subject } from "../../stacks/discover.js";
import { baseTreeAt, lastTreeWith, layoutAt, refsOf, treeAt } from "../../stacks/layouts.js";
import { recordClosedInto } from "../../sync/repair.js";
import { compareMerged } from "./compare-merged.js";
import { stacksOfLateMerges } from "./late-merges.js";
import { appliesPushesAfter, sinceModeBegan } from "./modes.js";
import { mayBeUndone } from "./undone.js";

export type Push = Pick<PushRequest, "actor" | "after" | "before">;

/** The commits up to the next merge that no later commit may have undone, or else up to the tip. */
export async function nextRange(
  s: LayoutPorts & Ports<"defaultBranch" | "log" | "now" | "pulls" | "repository" | "runs">,
  branch: string,
  push?: Push,
): Promise<CommitRange> {
  const seen = await s.workspace.fetchTip(branch);
  await recordClosedInto(s, branch);
  // Otherwise a merge between the two fetches would pass for a direct push, or for a merge that the branch's change
  // already includes.
  if (seen !== (await s.workspace.fetchTip(branch))) return nextRange(s, branch, push);
  const ledger = await s.ledger.current();
  const from = ledger.branches[branch]?.at ?? push?.before ?? (await s.workspace.parentOf(seen ?? s.defaultCommit));

  const known = await s.workspace.fetchCommits(from);
  const tip =
    seen === undefined || (known && push?.before !== from && (await lags(s, branch, seen, from))) ? from : seen;
  const commits = known ? await s.workspace.stepsBetween(from, tip) : [tip];
  const backlog = await sinceModeBegan(s, { branch, from, tip, commits });
  const own = push?.after === undefined ? undefined : { before: push.before, after: push.after, by: push.actor };
  for (const range of rangesBeforeTip(ledger, backlog, s.now()))
    if (!(await mayBeUndone(s, range))) return { ...range, push: own };
  return { ...rangeUpToTip(ledger, backlog), push: own };
}

/** Whether a tip that is behind the commit `from` was read too early. Only a force push moves a branch backwards. */
async function lags(s: Ports<"repository" | "workspace">, branch: string, tip: string, from: string): Promise<boolean> {
  if (tip === from || !(await s.workspace.contains(from, tip))) return false;
  return !(await s.repository.movesSince(branch, from)).some(({ forced, after }) => forced && after === tip);
}

/** Whether the branch still has the code for a change's stacks that it had at the tip `seen`, or the change's own. */
export async function isBranchCurrent(s: LayoutPorts, change: ResolvedChange, seen: string): Promise<boolean> {
  const tip = await s.workspace.fetchTip(change.baseRef);
  if (tip === undefined || tip === seen) return tip !== undefined;
  try {
    const [then, now] = [await layoutAt(s, seen, change), await layoutAt(s, tip, change)];
    const [before, after] = [inputsByKey([then]), inputsByKey([now])];
    return (change.affected ?? []).every(
      ({ key, inputs }) => before(key).join() === after(key).join() || after(key).includes(inputs),
    );
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}

export async function resolveBranch(
  s: DiscoveryPorts & Ports<"defaultBranch" | "now" | "pulls" | "repository">,
  range: CommitRange,
): Promise<ResolvedChange<"branch">> {
  const { branch, to, merges } = range;
  const holder = holderFor("branch", branch);
  const ledger = await s.ledger.current();
  const subject = { ...refsOf(s, branch), holder, head: to, base: to };
  const found = await orBlocked(s, subject, discoverInRange(s, subject, range));

  const merged = pullsIn(ledger).filter(([pull]) => merges.includes(pull));
  const known = ofKind(ledger.changes[holder], "branch");
  const open = known?.state === "open" ? known : undefined;
  const { pushers, unlistedAfter } = await directPushers(s, range, open);
  const late = await unrecordedPushers(s, [...sourcePullsOf(ledger, holder), ...merged]);
  const changes = [...(open ? [open] : []), ...merges.flatMap((merge) => ledger.changes[merge] ?? [])];
  const authors = [...new Set([...changes.flatMap(authorsOf), ...pushers, ...late.pushers])];
  const change = await resolveUnattended(s, found, { kind: "branch", authors, unlistedAfter, merges } as const);
  return { ...change, pusherUnknown: late.pusherUnknown || unlistedAfter !== undefined };
}

/** The branch's change at the commit where it stopped. */
export async function resolveOutstanding(
  s: DiscoveryPorts & Ports<"defaultBranch" | "now" | "pulls" | "repository">,
  known: BranchChange,
): Promise<ResolvedChange> {
  await s.workspace.fetchCommits(known.head);
  return resolveBranch(s, rangeAt(known));
}

async function discoverInRange(
  s: LayoutPorts & Ports<"defaultBranch" | "env" | "notes" | "now" | "repository" | "runs">,
  subject: Subject,
  range: CommitRange,
): Promise<Discovered> {
  const { branch, from, to, merges } = range;
  const ledger = await s.ledger.current();
  const known = ofKind(ledger.changes[subject.holder], "branch");
  const tree = await treeAt(s, to, subject);
  // A commit whose stacks could not be worked out hid its changes, so the comparison starts before that commit.
  const first = known?.lastDiscovered ?? from;
  // Under another mode, new commits add no stacks. Those that are left over still follow the branch's code.
  const addsStacks = merges.length > 0 || known?.problem !== undefined || (await appliesPushesAfter(s, branch, first));
  const start = addsStacks ? first : to;
  const before = (await s.workspace.fetchCommits(start)) ? await baseTreeAt(s, start, subject) : undefined;

  const carried: DirtyStack[] = [];
  const unsettled = known?.state === "open" ? unsettledOf(ledger, subject.holder, s.now()) : [];
  for (const { key, name, presence, from: since } of [...unsettled, ...(await stacksOfLateMerges(s, range))]) {
    if (carried.some((stack) => stack.key === key)) continue;
    const has = (where?: LayoutAtCommit) => where?.layout.stacks.some(({ lockKey }) => lockKey === key);
    const origin = since && (await s.workspace.fetchCommits(since)) ? since : undefined;
    const earlier = async () => (origin ? treeAt(s, origin, subject) : lastTreeWith(s, key, to, subject));
    const builtFrom = since && !has(tree) ? await earlier() : undefined;
    // A stack that was added and removed again without an apply has left nothing behind.
    const mayRun = since !== undefined && origin === undefined && appliesOf(ledger, key) > 0;
    // An unlock is the way to give up a stack whose code is lost.
    const isGivenUp = presence === "stranded" && !(key in askedBy(ledger, subject.holder));
    if (has(tree) || has(builtFrom) || (mayRun && !isGivenUp)) carried.push({ key, name, builtFrom, from: origin });
  }
  // Where the branch's history has been rewritten, any of its stacks may have changed.
  const unknown = { commit: to, layout: { ...tree.layout, stacks: [] } };
  return compareMerged(s, subject, { from, start }, { before: before ?? unknown, tree, deployed: tree, carried });
}
