import { IssuesOff } from "../adapters/github/issues.js";
import { numberOf, type Errand } from "../domain/ledger/state.js";
import { renderIssue, renderNotice } from "../domain/render/errands.js";
import type { Services } from "./services.js";

/** Every errand can be done twice without harm, since a run may die before it records having done it. */
export async function runErrand(s: Services, { id, holder, task }: Errand): Promise<void> {
  const pull = numberOf(holder);
  const leftBehind = `dirty-${pull}`;
  switch (task.kind) {
    case "wake":
      return s.runs.wake(pull, s.defaultBranch);
    case "warn-idle":
    case "tell-requeued":
    case "tell-interrupted":
      return s.comments.reply(pull, id, renderNotice(task));
    case "report-dirty":
      return openIssue(s, pull, leftBehind, renderIssue(task, holder));
    case "report-outstanding":
      return openIssue(s, pull, `outstanding-${pull}`, renderIssue(task, holder));
    case "report-forced":
      return openIssue(s, pull, id, renderIssue(task, holder));
    case "resolve-dirty":
      return closeIssue(s, leftBehind, id, `${holder} was reopened, or its stacks are no longer locked to it.`);
  }
}

async function openIssue(
  { issues, comments }: Services,
  pull: number,
  topic: string,
  text: { title: string; body: string },
): Promise<void> {
  try {
    const issue = await issues.find(topic);
    if (!issue) return await issues.create(topic, text);
    await issues.rewrite(issue.number, topic, text);
    if (!issue.open) await issues.setState(issue.number, "open");
  } catch (error) {
    if (!(error instanceof IssuesOff)) throw error;
    await comments.reply(pull, topic, text.body);
  }
}

async function closeIssue({ issues, comments }: Services, topic: string, id: string, why: string): Promise<void> {
  const issue = await issues.find(topic).catch((error: unknown) => {
    if (!(error instanceof IssuesOff)) throw error;
  });
  if (!issue?.open) return;
  await comments.reply(issue.number, id, why);
  await issues.setState(issue.number, "closed");
}
