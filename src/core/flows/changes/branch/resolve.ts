import type { DirtyStack } from "../../../domain/ledger/affected-stacks.js";
import { holderFor, type Holder } from "../../../domain/ledger/holder.js";
import { mergesInto } from "../../../domain/ledger/merges.js";
import { unsettledOf } from "../../../domain/ledger/needs.js";
import type { Request } from "../../../domain/rules/request.js";
import { lookOf, type ResolvedChange } from "../../pipeline/resolved.js";
import type { Services } from "../../ports.js";
import { compareTrees, orBlocked, scopeOf, treeAt, type Discovered, type Subject } from "../../stacks/discover.js";
import { recordClosedInto } from "../../sync/repair.js";

/** A branch's way from one commit to the next that is applied. */
export interface CommitRange {
  branch: string;
  from: string;
  to: string;
  /** The pull requests that are merged by then. */
  merges: Holder[];
  /** The commits on the way. */
  commits: string[];
  last: boolean;
  pusher?: string;
}

export type Push = Pick<Extract<Request, { kind: "push" }>, "actor" | "before">;

/** To the next merge of a pull request, or else to the tip. */
export async function nextRange(s: Services, branch: string, push?: Push): Promise<CommitRange> {
  const seen = await s.workspace.fetchTip(branch);
  await recordClosedInto(s, branch);
  // Otherwise a merge between the two looks would pass for a direct push, or for one that has been taken on.
  if (seen !== (await s.workspace.fetchTip(branch))) return nextRange(s, branch, push);

  const ledger = await s.books.current();
  const from = ledger.branches[branch]?.at ?? push?.before ?? (await s.workspace.parentOf(seen ?? s.defaultCommit));
  const known = await s.workspace.fetchCommits(from);
  // A lagging read must not take the branch back, but a push from where it stood may.
  const tip =
    seen === undefined || (known && push?.before !== from && (await s.workspace.contains(from, seen))) ? from : seen;
  const all = known ? await s.workspace.stepsBetween(from, tip) : [tip];

  const queued = mergesInto(ledger, branch, "queued").map(([holder, { delivery }]) => ({
    holder,
    at: all.indexOf(delivery?.commit ?? ""),
  }));
  const end = Math.min(all.length - 1, ...queued.map(({ at }) => at).filter((at) => at >= 0));
  const to = all[end] ?? tip;
  const merges = queued.filter(({ at }) => at <= end).map(({ holder }) => holder);
  return { branch, from, to, merges, commits: all.slice(0, end + 1), last: to === tip, pusher: push?.actor };
}

export async function resolveBranch(s: Services, range: CommitRange): Promise<ResolvedChange> {
  const { branch, to, merges, commits } = range;
  const holder = holderFor("branch", branch);
  const ledger = await s.books.current();
  const subject = { holder, head: to, base: to, headRef: branch, baseRef: branch, scope: scopeOf(s) };
  const surveyed = await orBlocked(s, subject, discoverInRange(s, subject, range));

  const merged = merges.flatMap((merge) => ledger.pulls[merge] ?? []);
  const direct = commits.filter((commit) => !merged.some(({ delivery }) => delivery?.commit === commit));
  const earlier = ledger.pulls[holder]?.state === "open" ? (ledger.pulls[holder].authors ?? []) : [];
  const pushers = direct.length > 0 ? await s.repository.pushersOf(branch, direct) : [];
  // The listing may lag, and whoever is missing from it could approve their own push.
  if (direct.length > 0 && pushers.length === 0 && range.pusher) pushers.push(range.pusher);
  const authors = [...new Set([...earlier, ...merged.flatMap(({ author, diff }) => [author, diff.by]), ...pushers])];
  return { ...(await lookOf(s, surveyed, { authors })), merges };
}

async function discoverInRange(s: Services, subject: Subject, { from, to }: CommitRange): Promise<Discovered> {
  const ledger = await s.books.current();
  const known = ledger.pulls[subject.holder];
  const tree = await treeAt(s, to, subject);
  // A commit that could not be surveyed hid its changes, so the comparison starts before it.
  const start = known?.surveyed ?? from;
  const before = (await s.workspace.fetchCommits(start)) ? await treeAt(s, start, subject) : undefined;

  const carried: DirtyStack[] = [];
  for (const { key, name, from: since } of known?.state === "open"
    ? unsettledOf(ledger, subject.holder, s.now())
    : []) {
    const has = (where?: typeof tree) => where?.layout.stacks.some(({ lockKey }) => lockKey === key);
    const origin = since && (await s.workspace.fetchCommits(since)) ? since : undefined;
    const builtFrom = origin && !has(tree) ? await treeAt(s, origin, subject) : undefined;
    // One that came and went without an apply has left nothing behind.
    if (has(tree) || has(builtFrom)) carried.push({ key, name, builtFrom, from: origin });
  }
  // With its history rewritten, any stack of the branch may have changed.
  const unknown = { commit: to, layout: { ...tree.layout, stacks: [] } };
  return compareTrees(s, subject, { before: before ?? unknown, tree, deployed: tree, carried });
}
