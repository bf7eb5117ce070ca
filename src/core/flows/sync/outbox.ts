import { changeIdOf, pullOf, type ChangeId } from "../../domain/ledger/holder.js";
import type { OutboxTask } from "../../domain/ledger/state.js";
import { nameOf } from "../../domain/render/holder-name.js";
import { renderIssue, renderNotice } from "../../domain/render/outbox.js";
import type { Services } from "../ports.js";
import { threadFor, unlessIssuesOff } from "./threads.js";

/** Every errand can be done twice without harm, since a run may die before it records having done it. */
export async function runTask(s: Services, { id, holder, task, run }: OutboxTask): Promise<void> {
  const pull = pullOf(holder);
  const reply = async (topic: string, text: string) => {
    const thread = await threadFor(s, holder);
    if (thread !== undefined) await s.comments.reply(thread, topic, text);
  };
  const openIssue = async (topic: string, text: { title: string; body: string }) => {
    if (!(await s.issues.keep(topic, text).catch(unlessIssuesOff))) await reply(topic, text.body);
  };
  switch (task.kind) {
    case "wake":
      return task.next ? s.runs.dispatch("apply", pull, s.defaultBranch) : wake(s, changeIdOf(holder));
    case "record-deployment":
      return s.deployments.record(id, task, s.runUrl(task.run));
    case "tell-rider":
    case "warn-idle":
    case "tell-requeued":
    case "tell-interrupted":
      return reply(id, renderNotice(task, s.runUrl(run)));
    case "report-dirty":
      return openIssue(`dirty-${pull ?? 0}`, renderIssue(task, holder));
    case "report-outstanding":
      return openIssue(`outstanding-${pull ?? 0}`, renderIssue(task, holder));
    case "report-forced":
      return openIssue(id, renderIssue(task, nameOf(holder)));
    case "resolve-dirty":
      return closeIssue(
        s,
        `dirty-${pull ?? 0}`,
        id,
        `${holder} was reopened, or its stacks are no longer locked to it.`,
      );
  }
}

async function wake({ runs, defaultBranch }: Services, changeId: ChangeId): Promise<void> {
  if ("pull" in changeId)
    await runs.dispatch(changeId.kind === "pull" ? "plan" : "sandbox", changeId.pull, defaultBranch);
  if ("branch" in changeId) await runs.dispatch("apply", undefined, defaultBranch);
}

async function closeIssue({ issues, comments }: Services, topic: string, id: string, why: string): Promise<void> {
  const issue = await issues.find(topic).catch(unlessIssuesOff);
  if (!issue?.open) return;
  await comments.reply(issue.number, id, why);
  await issues.setState(issue.number, "closed");
}
