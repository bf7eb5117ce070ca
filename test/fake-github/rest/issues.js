import { allows, BOT, forbidden } from "../model/hub.js";
import {
  addComment,
  checkCommentBody,
  createIssue,
  createLabel,
  editIssue,
  findLabel,
  setState,
} from "../model/issues.js";
import { setPullState } from "../model/pulls.js";
import * as shapes from "../model/shapes.js";
import { found, Refusal } from "../refusal.js";

const either = (level) => [`issues: ${level}`, `pull-requests: ${level}`];

function requireIssues(hub) {
  if (!hub.settings.issues) throw new Refusal(410, "Issues are disabled for this repo");
}

/** These routes list two permissions, because each covers its own kind of thread. */
function threadOf({ hub, grant }, number, level) {
  const thread = found(hub.issues[number - 1]);
  found(!thread.hidden);
  if (!allows(grant, `${thread.isPull ? "pull-requests" : "issues"}: ${level}`)) throw forbidden(either(level));
  if (!thread.isPull) requireIssues(hub);
  return thread;
}

/** Only a collaborator may write in a locked conversation, and a bot is none. */
function unlocked(thread, act) {
  if (thread.locked) throw new Refusal(403, `Unable to ${act} because issue is locked.`);
  return thread;
}

function commentOf(request, act) {
  const comment = found(request.hub.comments.find(({ id }) => id === Number(request.params.comment_id)));
  unlocked(threadOf(request, comment.number, "write"), act);
  return comment;
}

const updatedSince = (since) => (it) => !since || Date.parse(it.updated_at) >= Date.parse(since);

export function listThreads(threads, { state = "open", sort, direction = "desc" }) {
  const chosen = threads.filter((thread) => !thread.hidden && (state === "all" || thread.state === state));
  if (sort === "updated") chosen.sort((a, b) => a.updated_at.localeCompare(b.updated_at));
  return direction === "desc" ? chosen.reverse() : chosen;
}

export const issueRoutes = {
  "issues/list-for-repo": {
    needs: "issues: read",
    handle({ hub, query, page }) {
      const labels = query.labels?.split(",").map((name) => findLabel(hub, name.trim())?.name) ?? [];
      const threads = listThreads(hub.settings.issues ? hub.issues : hub.pulls, query)
        .filter((thread) => labels.every((label) => thread.labels.includes(label)))
        .filter(({ author }) => !query.creator || author === query.creator)
        .filter(updatedSince(query.since));
      return [200, page(threads).map((thread) => shapes.issue(hub, thread))];
    },
  },

  "issues/get": {
    needs: either("read"),
    handle: (request) => [200, shapes.issue(request.hub, threadOf(request, request.params.issue_number, "read"))],
  },

  "issues/create": {
    needs: "issues: write",
    handle({ hub, body }) {
      requireIssues(hub);
      if (!String(body.title).trim()) throw new Refusal(422, "Validation Failed: title can't be blank");
      return [201, shapes.issue(hub, createIssue(hub, BOT, body))];
    },
  },

  "issues/update": {
    needs: either("write"),
    handle(request) {
      const { hub, params, body } = request;
      const thread = threadOf(request, params.issue_number, "write");
      editIssue(hub, thread, body);
      if (body.state) (thread.isPull ? setPullState : setState)(hub, thread, body.state, BOT, body.state_reason);
      return [200, shapes.issue(hub, thread)];
    },
  },

  "issues/list-comments": {
    needs: either("read"),
    handle(request) {
      const { hub, params, query, page } = request;
      const { number } = threadOf(request, params.issue_number, "read");
      const comments = hub.comments.filter((comment) => comment.number === number).filter(updatedSince(query.since));
      return [200, page(comments).map((comment) => shapes.comment(hub, comment))];
    },
  },

  "issues/create-comment": {
    needs: either("write"),
    handle(request) {
      const { hub, params, body } = request;
      const thread = unlocked(threadOf(request, params.issue_number, "write"), "create comment");
      const comment = addComment(hub, thread, BOT, body.body);
      return [201, shapes.comment(hub, comment)];
    },
  },

  "issues/update-comment": {
    needs: either("write"),
    handle(request) {
      const { hub, body } = request;
      const comment = commentOf(request, "update comment");
      checkCommentBody(body.body);
      Object.assign(comment, { body: body.body, updated_at: hub.clock.iso() });
      return [200, shapes.comment(hub, comment)];
    },
  },

  "issues/delete-comment": {
    needs: either("write"),
    handle(request) {
      const { comments } = request.hub;
      comments.splice(comments.indexOf(commentOf(request, "delete comment")), 1);
      return [204];
    },
  },

  "reactions/create-for-issue-comment": {
    needs: either("write"),
    handle(request) {
      const { hub, body } = request;
      const { reactions } = commentOf(request, "create reaction");
      const existing = reactions.find(({ content }) => content === body.content);
      if (!existing) reactions.push({ ...hub.stamp(), content: body.content, user: shapes.user(hub, BOT) });
      return existing ? [200, existing] : [201, reactions.at(-1)];
    },
  },

  "issues/create-label": {
    needs: either("write"),
    handle({ hub, body }) {
      const errors = [{ resource: "Label", code: "already_exists", field: "name" }];
      if (findLabel(hub, body.name)) throw new Refusal(422, "Validation Failed", { errors });
      return [201, createLabel(hub, body)];
    },
  },
};
