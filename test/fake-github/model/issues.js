import { limit, Violation } from "../refusal.js";
import { issueEvent } from "./events.js";

const BODY_LIMIT = 65_536;

export const findLabel = (hub, name) => hub.labels.find((label) => label.name.toLowerCase() === name.toLowerCase());

export function createLabel(hub, { name, color = "ededed", description = null }) {
  limit("name", name, 50);
  limit("description", description, 100);
  const label = { id: hub.stamp().id, name, color, description };
  hub.labels.push(label);
  return label;
}

export function createIssue(hub, author, fields) {
  const issue = { ...hub.stamp(), number: hub.issues.length + 1, author, body: null, labels: [] };
  Object.assign(issue, { state: "open", state_reason: null, closed_at: null, closed_by: null });
  editIssue(hub, issue, fields);
  hub.issues.push(issue);
  return issue;
}

export function editIssue(hub, issue, { title, body, labels }) {
  limit("title", title, 256);
  limit("body", body, BODY_LIMIT);
  if (title !== undefined) issue.title = String(title);
  if (body !== undefined) issue.body = body;
  if (labels) {
    const names = labels.map((label) => label.name ?? label);
    issue.labels = names.map((name) => (findLabel(hub, name) ?? createLabel(hub, { name })).name);
  }
  issue.updated_at = hub.clock.iso();
}

export function setState(hub, issue, state, by, reason) {
  if (issue.state === state) return;
  const closed = state === "closed";
  Object.assign(issue, {
    state,
    state_reason: reason ?? (closed ? "completed" : "reopened"),
    closed_at: closed ? hub.clock.iso() : null,
    closed_by: closed ? by : null,
    updated_at: hub.clock.iso(),
  });
  if (!issue.isPull) issueEvent(hub, issue, by, closed ? "closed" : "reopened");
}

export function checkCommentBody(body) {
  limit("Body", body, BODY_LIMIT);
  if (body.trim() === "") throw new Violation(422, "Body cannot be blank");
}

export function addComment(hub, issue, author, body) {
  checkCommentBody(body);
  const comment = { ...hub.stamp(), number: issue.number, author, body, reactions: [] };
  hub.comments.push(comment);
  issue.updated_at = hub.clock.iso();
  issueEvent(hub, issue, author, "created", comment);
  return comment;
}
