import { changeIdOf, type Holder } from "../ledger/holder.js";
import type { Task } from "../ledger/state.js";
import type { ChangeView } from "../ledger/view.js";
import { code, some } from "../text/markdown.js";
import { commandFor, moment, names, prose, quote } from "../text/prose.js";
import { renderProblems } from "./refusals.js";

type TaskOf<Kind extends string> = Extract<Task, { kind: `${Kind}-${string}` }>;

export function renderNotice(task: TaskOf<"warn" | "tell">, runUrl: string): string {
  switch (task.kind) {
    case "warn-idle":
      return prose(
        `Others are waiting for a lock that this idle pull request holds. Push or comment \`planlock plan\` before ${moment(task.until)} to keep it, or comment \`planlock unlock\` to hand it over now.`,
      );
    case "tell-member":
      return renderProblems(task.heading, task.problems, runUrl);
    case "tell-requeued":
      return "This pull request stayed idle, so its lock went to the next in line. It is queued, and is planned again when its turn comes.";
    case "tell-interrupted":
      return `### The apply was interrupted\n\n${prose(
        `Run ${task.run} ended while it was applying ${names(task.stacks)}, and left no result. The lock is kept. Objects that it created may be missing from the state, so check its log, then comment \`planlock plan\` to see what is left. If the backend's own lock was left behind, the next apply reports its id for \`planlock unlock-state\`.`,
      )}`;
  }
}

export function renderIssue(task: TaskOf<"report">, holder: Holder): { title: string; body: string } {
  const list = some(
    task.stacks.map((stack) => `- ${code(stack)}`),
    30_000,
    "stack",
    "\n",
  );
  const issue = (title: string, before: string, after: string) => ({
    title,
    body: [prose(before), list, prose(after)].join("\n\n"),
  });
  const replan =
    "Open a pull request that touches each stack. Its plan shows the difference, and applying it closes the gap.";
  switch (task.kind) {
    case "report-dirty":
      return issue(
        `${holder} left applied changes that its base branch lacks`,
        `${holder} was ${task.merged ? "merged with other code than it had applied to" : "closed unmerged after it had started to apply"} these stacks. They stay locked, since the next apply would silently revert its work:`,
        `${task.merged ? "Open" : `Reopen ${holder} and merge it, or open`} a pull request that repairs them and comment ${commandFor("adopt", task.stacks)} there. Or comment \`planlock rollback\` here, to undo what it applied. A maintainer can instead comment \`planlock unlock --force --reason WHY\` on ${holder}.`,
      );
    case "report-outstanding":
      return issue(
        `${holder} was merged without being applied`,
        `When ${holder} was merged, these stacks were neither applied nor known to be unchanged:`,
        replan,
      );
    case "report-forced":
      return issue(
        `The lock of ${holder} was forced while it had applied changes`,
        `${quote(task.by)} forced the lock of ${holder}, because: ${quote(task.reason)}. These stacks may not match their base branch, and the next apply may revert what ${holder} applied:`,
        replan,
      );
  }
}

/** The title for the issue of a holder that has something outstanding. */
export function titleOf({ holder, baseRef }: ChangeView): string {
  const changeId = changeIdOf(holder);
  if (changeId?.kind === "train") return `The train into ${baseRef} has stopped`;
  if (changeId?.kind === "sandbox") return `The sandbox of #${changeId.pull} could not be destroyed`;
  return `Changes merged into ${baseRef} are not applied`;
}
