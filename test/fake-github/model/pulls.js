// Branches and the pull requests that follow them.
import { Refusal } from "../refusal.js";
import { NO_COMMIT, pullEvent, pushEvent } from "./events.js";
import { BOT } from "./hub.js";
import { createIssue, setState } from "./issues.js";
import { brokenMergeRule } from "./merge-rules.js";
import { latestStatuses } from "./statuses.js";

/** Brings refs/pull/N/merge up to date. Its `sha` is undefined on a conflict. */
export function testMerge(hub, pull) {
  const { repository } = hub;
  const parents = [repository.branch(pull.base), pull.head];
  if (pull.testMerge?.of === parents.join()) return pull.testMerge;
  const tree = repository.mergeTree(...parents);
  const message = `Merge ${parents[1]} into ${parents[0]}`;
  const sha = tree && repository.commitTree({ tree, parents, by: "GitHub", message });
  repository.setRef(`refs/pull/${pull.number}/merge`, sha);
  pull.testMerge = { of: parents.join(), tree, sha };
  return pull.testMerge;
}

export function announce(hub, pull, by, payload, name) {
  if (!pull.mergeCommit) testMerge(hub, pull);
  pull.updated_at = hub.clock.iso();
  return pullEvent(hub, pull, by, payload, name);
}

/** As on GitHub, `base.sha` is only refreshed with the head, and so falls behind the base branch. */
function setHead(hub, pull, head) {
  Object.assign(pull, { head, baseSha: hub.repository.branch(pull.base) });
  hub.repository.setRef(`refs/pull/${pull.number}/head`, head);
}

export function openPull(hub, { author, title, body, labels, branch, base, head, draft, fork }) {
  const pull = createIssue(hub, author, { title, body, labels });
  Object.assign(pull, { isPull: true, branch, base, draft, fork, reviews: [], merged_at: null, unknownReads: 0 });
  setHead(hub, pull, head);
  announce(hub, pull, author, { action: "opened" });
  return pull;
}

export function synchronize(hub, pull, after, by) {
  const before = pull.head;
  setHead(hub, pull, after);
  announce(hub, pull, by, { action: "synchronize", before, after });
}

export function branchMoved(hub, branch, by, { before, after, type }) {
  const forced = Boolean(!type && before && after && !hub.repository.isAncestor(before, after));
  const kind = !before ? "branch_creation" : !after ? "branch_deletion" : forced ? "force_push" : (type ?? "push");
  hub.activity.push({
    id: hub.stamp().id,
    ref: `refs/heads/${branch}`,
    before: before ?? NO_COMMIT,
    after: after ?? NO_COMMIT,
    timestamp: hub.clock.iso(),
    activity_type: kind,
    actor: by,
  });
  if (!after) return;
  pushEvent(hub, branch, by, { before, after, forced });
  const followers = hub.pulls.filter((pull) => pull.state === "open" && !pull.fork && pull.branch === branch);
  for (const pull of followers) synchronize(hub, pull, after, by);
}

export function moveBranch(hub, branch, after, by, type) {
  const before = hub.repository.branch(branch);
  hub.repository.setRef(`refs/heads/${branch}`, after);
  branchMoved(hub, branch, by, { before, after, type });
}

export const workflowEditIn = ({ repository }, from, to) =>
  repository.changedPaths(from, to).find((path) => path.startsWith(".github/workflows/"));

export function setPullState(hub, pull, state, by) {
  if (pull.mergeCommit) throw new Refusal(422, "The pull request is already merged");
  if (pull.state === state) return;
  setState(hub, pull, state, by);
  if (state === "open") setHead(hub, pull, pull.fork ? pull.head : hub.repository.branch(pull.branch));
  announce(hub, pull, by, { action: state === "open" ? "reopened" : "closed" });
}

/** The pull requests as the API gives them: without the hidden ones, and each that lags as it was earlier. */
export const pullsAsRead = (hub) =>
  hub.pulls.flatMap((pull) => (pull.hidden ? [] : pull.lag?.until > hub.clock.now() ? pull.lag.was : pull));

export function retarget(hub, pull, base, by) {
  const changes = { base: { ref: { from: pull.base }, sha: { from: pull.baseSha } } };
  Object.assign(pull, { base, baseSha: hub.repository.branch(base) });
  announce(hub, pull, by, { action: "edited", changes });
}

/** Each reviewer's last verdict. A dismissed one leaves none, and a mere comment changes nothing. */
export function opinions(hub, pull, writersOnly) {
  const verdicts = pull.reviews.filter(({ state }) => state !== "COMMENTED");
  return [...new Map(verdicts.map((review) => [review.author, review])).values()].filter(
    ({ author, state }) => state !== "DISMISSED" && (!writersOnly || hub.canWrite(author)),
  );
}

export function reviewDecision(hub, pull) {
  if (hub.settings.requiredApprovals === 0 || pull.mergeCommit) return null;
  const verdicts = opinions(hub, pull, true);
  if (verdicts.some(({ state }) => state === "CHANGES_REQUESTED")) return "CHANGES_REQUESTED";
  return verdicts.length >= hub.settings.requiredApprovals ? "APPROVED" : "REVIEW_REQUIRED";
}

export function unmetRule(hub, pull) {
  const statuses = latestStatuses(hub, pull.head);
  for (const required of hub.settings.requiredStatuses) {
    const state = statuses.find(({ context }) => context.toLowerCase() === required.toLowerCase())?.state;
    if (state !== "success") return `Required status check "${required}" is ${state ?? "expected"}.`;
  }
  if ([null, "APPROVED"].includes(reviewDecision(hub, pull))) return undefined;
  return `At least ${hub.settings.requiredApprovals} approving review is required by reviewers with write access.`;
}

export function mergeability(hub, pull) {
  if (pull.state !== "open" || pull.unknownReads-- > 0) return { mergeable: null, mergeable_state: "unknown" };
  if (!testMerge(hub, pull).sha) return { mergeable: false, mergeable_state: "dirty" };
  return { mergeable: true, mergeable_state: unmetRule(hub, pull) ? "blocked" : "clean" };
}

/** A rebase merge lands as one commit, like a squash: the tree is the same. */
export function mergePull(hub, pull, by, { method = "merge", sha, bypass = false }) {
  if (pull.state !== "open" || !testMerge(hub, pull).sha) throw new Refusal(405, "Pull Request is not mergeable");
  if (pull.draft) throw new Refusal(405, "Pull Request is still a draft");
  if (sha && sha !== pull.head) throw new Refusal(409, "Head branch was modified. Review and try the merge again.");
  if (!hub.settings.mergeMethods.includes(method)) throw new Refusal(405, `${method} merges are not allowed.`);
  const rule =
    !bypass && (unmetRule(hub, pull) ?? brokenMergeRule(hub, pull, method, by === BOT && hub.settings.botBypasses));
  if (rule) throw new Refusal(405, rule);

  const tip = hub.repository.branch(pull.base);
  const mergeCommit = hub.repository.commitTree({
    tree: pull.testMerge.tree,
    parents: method === "merge" ? [tip, pull.head] : [tip],
    by,
    message: `${pull.title} (#${pull.number})`,
  });
  setState(hub, pull, "closed", by);
  Object.assign(pull, { mergeCommit, baseSha: tip, merged_at: hub.clock.iso(), merged_by: by });
  hub.repository.setRef(`refs/pull/${pull.number}/merge`, undefined);
  announce(hub, pull, by, { action: "closed" });
  moveBranch(hub, pull.base, mergeCommit, by, "pr_merge");
  return mergeCommit;
}
