import { changeIdOf, numberOf, pullOf, type Holder } from "../../domain/ledger/holder.js";
import type { OutboxTask } from "../../domain/ledger/state.js";
import { nameOf } from "../../domain/render/holder-name.js";
import { renderIssue, renderNotice } from "../../domain/render/outbox.js";
import { placeOf } from "../../domain/rules/place.js";
import type { Ports } from "../ports.js";
import { threadFor, unlessIssuesOff } from "./threads.js";

/** Every task can be done twice without harm, since a run may die before it records having done it. */
export async function runTask(
  s: Ports<"comments" | "defaultBranch" | "deployments" | "issues" | "links" | "runs">,
  { id, holder, task, run }: OutboxTask,
): Promise<void> {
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
      return task.next ? s.runs.dispatch("apply", pull, s.defaultBranch) : wake(s, holder);
    case "record-deployment":
      return s.deployments.record(id, task, s.links.run(task.run));
    case "tell-member":
    case "warn-idle":
    case "tell-requeued":
    case "tell-interrupted":
      return reply(id, renderNotice(task, s.links.run(run), placeOf(holder)));
    case "report-dirty":
      return openIssue(`dirty-${numberOf(holder)}`, renderIssue(task, holder));
    case "report-outstanding":
      return openIssue(`outstanding-${numberOf(holder)}`, renderIssue(task, holder));
    case "report-forced":
      return openIssue(id, renderIssue(task, nameOf(holder)));
    case "resolve-dirty":
      return closeIssue(
        s,
        `dirty-${numberOf(holder)}`,
        id,
        `${holder} was reopened, or its stacks are no longer locked to it.`,
      );
  }
}

/** Starts a run that carries on with a holder's change. */
async function wake({ runs, defaultBranch }: Ports<"defaultBranch" | "runs">, holder: Holder): Promise<void> {
  const id = changeIdOf(holder);
  switch (id?.kind) {
    case "pull-request":
      return runs.dispatch("plan", id.pull, defaultBranch);
    case "sandbox":
      return runs.dispatch("sandbox", id.pull, defaultBranch);
    case "branch":
    case "train":
    case "drift":
      return runs.dispatch("apply", undefined, defaultBranch);
    case "rollback":
    case undefined:
      return;
  }
}

async function closeIssue(
  { issues, comments }: Ports<"comments" | "issues">,
  topic: string,
  id: string,
  why: string,
): Promise<void> {
  const issue = await issues.find(topic).catch(unlessIssuesOff);
  if (!issue?.open) return;
  await comments.reply(issue.number, id, why);
  await issues.setState(issue.number, "closed");
}
