// The model's objects as the REST API and webhooks show them.
import { createHash } from "node:crypto";
import { isBot, MAIN, NAME, OWNER, REPO, REPO_ID } from "./hub.js";

const FORK_ID = 7002;
const ACTIONS_APP = { id: 15368, slug: "github-actions", name: "GitHub Actions" };

export const page = (hub, path) => `${hub.serverUrl}/${REPO}/${path}`;

export function user(hub, login) {
  if (!login) return null;
  return { login, id: 100 + Object.keys(hub.people).indexOf(login), type: isBot(login) ? "Bot" : "User" };
}

export function repository(hub, forkedBy) {
  const owner = forkedBy ? user(hub, forkedBy) : { login: OWNER, id: 1, type: "Organization" };
  return {
    id: forkedBy ? FORK_ID : REPO_ID,
    name: NAME,
    full_name: `${owner.login}/${NAME}`,
    owner,
    private: true,
    fork: Boolean(forkedBy),
    default_branch: MAIN,
    has_issues: hub.settings.issues,
    html_url: `${hub.serverUrl}/${owner.login}/${NAME}`,
    clone_url: `${hub.serverUrl}/${owner.login}/${NAME}.git`,
  };
}

const association = (hub, login) => ((hub.people[login] ?? "none") === "none" ? "NONE" : "COLLABORATOR");
const stamped = ({ id, created_at, updated_at }) => ({ id, created_at, updated_at });
const threadPage = (hub, thread) => page(hub, `${thread.isPull ? "pull" : "issues"}/${thread.number}`);

function thread(hub, it) {
  return {
    ...stamped(it),
    number: it.number,
    title: it.title,
    body: it.body,
    state: it.state,
    locked: Boolean(it.locked),
    closed_at: it.closed_at,
    user: user(hub, it.author),
    author_association: association(hub, it.author),
    labels: it.labels.map((name) => hub.labels.find((label) => label.name === name)),
    comments: hub.comments.filter(({ number }) => number === it.number).length,
    html_url: threadPage(hub, it),
  };
}

export function issue(hub, it) {
  const link = { url: `${hub.url}/repos/${REPO}/pulls/${it.number}`, html_url: threadPage(hub, it) };
  return {
    ...thread(hub, it),
    state_reason: it.state_reason,
    closed_by: user(hub, it.closed_by),
    ...(it.isPull && { draft: it.draft, pull_request: { ...link, merged_at: it.merged_at } }),
  };
}

export function listedPull(hub, it) {
  const side = (ref, sha, repo) => ({ ref, sha, repo, label: `${repo.owner.login}:${ref}`, user: repo.owner });
  return {
    ...thread(hub, it),
    comments: undefined,
    draft: it.draft,
    stack: it.stacked ? { base: { ref: it.base, sha: it.baseSha } } : null,
    requested_reviewers: (it.requested ?? []).map((login) => user(hub, login)),
    head: side(it.branch, it.head, repository(hub, it.fork && it.author)),
    base: side(it.base, it.baseSha, repository(hub)),
    merged_at: it.merged_at,
    merge_commit_sha: it.mergeCommit ?? it.testMerge?.sha ?? null,
  };
}

export function pull(hub, it, { mergeable = null, mergeable_state = "unknown" } = {}) {
  return {
    ...listedPull(hub, it),
    comments: thread(hub, it).comments,
    merged: Boolean(it.merged_at),
    merged_by: user(hub, it.merged_by),
    mergeable,
    mergeable_state,
  };
}

export function comment(hub, it) {
  return {
    ...stamped(it),
    body: it.body,
    user: user(hub, it.author),
    author_association: association(hub, it.author),
    html_url: `${threadPage(hub, hub.issues[it.number - 1])}#issuecomment-${it.id}`,
    issue_url: `${hub.url}/repos/${REPO}/issues/${it.number}`,
  };
}

export function review(hub, { author, ...it }) {
  return { ...it, user: user(hub, author), author_association: association(hub, author) };
}

export const withCreator = (hub, it) => ({ ...it, creator: user(hub, it.creator) });

export function checkRun(hub, { output, ...it }) {
  const { annotations, ...text } = output;
  return {
    ...it,
    app: ACTIONS_APP,
    html_url: page(hub, `runs/${it.id}`),
    output: { ...text, annotations_count: annotations.length },
  };
}

export function workflowRun(hub, run) {
  return {
    ...stamped(run),
    name: run.name ?? "planlock",
    path: run.path,
    workflow_id: createHash("sha256").update(run.path).digest().readUInt32BE(),
    run_attempt: run.attempt,
    event: run.event.name,
    head_sha: run.event.headSha,
    head_branch: run.event.headBranch,
    status: run.status,
    conclusion: run.conclusion,
    actor: user(hub, run.event.actor),
    triggering_actor: user(hub, run.triggeredBy),
    repository: repository(hub),
    head_repository: repository(hub, run.event.forkedBy),
    html_url: page(hub, `actions/runs/${run.id}`),
  };
}

export function job(hub, { id, run, name, status, conclusion, created_at, completed_at, runner_name }) {
  return {
    ...{ id, name, status, conclusion, created_at, completed_at, runner_name },
    started_at: created_at,
    run_id: run.id,
    run_attempt: run.attempt,
    head_sha: run.event.headSha,
    html_url: page(hub, `actions/runs/${run.id}/job/${id}`),
  };
}

export function artifact(hub, it) {
  const { id, event } = it.job.run;
  return {
    ...stamped(it),
    name: it.name,
    size_in_bytes: it.zip.length,
    digest: it.digest,
    expires_at: it.expires_at,
    expired: it.expired,
    archive_download_url: `${hub.url}/repos/${REPO}/actions/artifacts/${it.id}/zip`,
    workflow_run: {
      id,
      repository_id: REPO_ID,
      head_repository_id: event.forkedBy ? FORK_ID : REPO_ID,
      head_branch: event.headBranch,
      head_sha: event.headSha,
    },
  };
}
