import { partyOf, pullOf, type Party } from "../../domain/ledger/holder.js";
import type { Errand } from "../../domain/ledger/state.js";
import { renderIssue, renderNotice } from "../../domain/render/errands.js";
import { nameOf } from "../../domain/render/prose.js";
import type { Services } from "../services.js";
import { threadFor, unlessIssuesOff } from "./threads.js";

/** Every errand can be done twice without harm, since a run may die before it records having done it. */
export async function runErrand(s: Services, { id, holder, task, run }: Errand): Promise<void> {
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
      return task.next ? s.runs.dispatch("apply", pull, s.defaultBranch) : wake(s, partyOf(holder));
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

async function wake({ runs, defaultBranch }: Services, party: Party): Promise<void> {
  if ("pull" in party) await runs.dispatch(party.kind === "pull" ? "plan" : "sandbox", party.pull, defaultBranch);
  if ("branch" in party) await runs.dispatch("apply", undefined, defaultBranch);
}

async function closeIssue({ issues, comments }: Services, topic: string, id: string, why: string): Promise<void> {
  const issue = await issues.find(topic).catch(unlessIssuesOff);
  if (!issue?.open) return;
  await comments.reply(issue.number, id, why);
  await issues.setState(issue.number, "closed");
}
