import { markerOf, topicIn } from "../../domain/ledger/outside-issues.js";
import type { OutboxTask, Task } from "../../domain/ledger/state.js";
import { renderOutsideIssue } from "../../domain/render/state-writes.js";
import type { Ports } from "../ports.js";
import { unlessIssuesOff } from "./threads.js";

/** States belong to no scope, so the issue may be one that another scope has opened. */
export async function showOutside(
  s: Ports<"comments" | "issues" | "links">,
  { id, run }: Pick<OutboxTask, "id" | "run">,
  task: Extract<Task, { kind: "show-outside" }>,
): Promise<void> {
  const issues = await s.issues.listEverywhere().catch(unlessIssuesOff);
  if (!issues) return;
  const issue = issues.findLast(({ marker }) => topicIn(marker) === task.topic);
  if (task.count === 0) {
    if (!issue?.open) return;
    await s.comments.reply(issue.number, id, "Each of these states has been accepted or restored.");
    return s.issues.setState(issue.number, "closed");
  }
  const text = renderOutsideIssue(task, s.links.run(run));
  await (issue ? s.issues.rewrite(issue.number, markerOf(task), text) : s.issues.keep(markerOf(task), text));
  if (issue?.open === false) await s.issues.setState(issue.number, "open");
}

/** A drift check leaves the rest of the outbox alone, and this cannot wait for the other workflow's next run. */
export async function showOutsideFoundHere(
  s: Ports<"comments" | "issues" | "job" | "ledger" | "links">,
): Promise<void> {
  const tasks: string[] = [];
  for (const { id, run, task } of (await s.ledger.current()).outbox) {
    if (task.kind !== "show-outside" || run !== s.job.run) continue;
    await showOutside(s, { id, run }, task);
    tasks.push(id);
  }
  if (tasks.length > 0) await s.ledger.commit({ kind: "published", tasks, publications: [] });
}
