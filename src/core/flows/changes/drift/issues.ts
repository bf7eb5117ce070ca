import { dirname } from "node:path/posix";
import type { Issue, IssueText } from "../../../adapters/github/issues.js";
import { renderDriftIssue, renderMended } from "../../../domain/render/drift-issue.js";
import { issueFromScope } from "../../../domain/render/scopes.js";
import { scopeToName } from "../../../domain/ledger/scope-name.js";
import type { OwnersOf } from "../../../domain/rules/codeowners.js";
import { issueWork, type Health } from "../../../domain/rules/drift-news.js";
import { teamsIn } from "../../../domain/rules/people.js";
import { UserError } from "../../../domain/user-error.js";
import { readCodeowners } from "../../access/permissions.js";
import type { LayoutPorts, Ports } from "../../ports.js";
import { resultAt } from "../../sync/reports.js";
import { topicOf } from "../../sync/threads.js";
import { needsOverrideOn } from "./new-code.js";
import type { Checked, Deployed, Target } from "./plans.js";

/** To keep the drift issues. */
export type IssuePorts = LayoutPorts &
  Ports<"artifacts" | "comments" | "defaultBranch" | "issues" | "job" | "links" | "repository" | "teams">;

/** Makes the stacks' issues match a check, and notes each one's number. Returns the stacks that are past the cap. */
export async function keepDriftIssues(
  s: IssuePorts,
  deployed: Deployed,
  checked: Checked[],
  issues: Issue[],
  cap: number,
): Promise<Health[]> {
  const byTopic = new Map(issues.map((issue) => [issue.marker, issue]));
  const issueOf = ({ holder }: Health) => byTopic.get(topicOf(holder));
  const work = issueWork(checked, (health) => issueOf(health)?.open ?? false, cap);
  const ownersOf = await readCodeowners(s);

  for (const each of work.open)
    each.issue = await s.issues.keep(topicOf(each.holder), await textOf(s, deployed, each, ownersOf));
  for (const each of work.update) {
    each.issue = issueOf(each)?.number;
    if (each.issue) await s.issues.rewrite(each.issue, topicOf(each.holder), await textOf(s, deployed, each, ownersOf));
  }
  for (const each of work.close)
    await closeDriftIssue(s, issueOf(each), renderMended(each.stack, deployed.tree.commit));
  return work.list;
}

export async function closeDriftIssue(
  s: Ports<"comments" | "issues" | "job">,
  issue: Issue | undefined,
  why: string,
): Promise<void> {
  if (!issue?.open) return;
  await s.comments.reply(issue.number, `${s.job.run}-${s.job.attempt}-closed`, why);
  await s.issues.setState(issue.number, "closed");
}

async function textOf(
  s: LayoutPorts & Ports<"artifacts" | "defaultBranch" | "links" | "repository" | "teams">,
  deployed: Deployed,
  checked: Checked,
  ownersOf?: OwnersOf,
): Promise<IssueText> {
  const { stack, holder, target, result } = checked;
  const ledger = await s.ledger.current();
  const known = ledger.drift?.[holder];
  if (!known) throw new Error(`the ledger has lost the check of ${stack}`);
  const [{ branch }, { failure }, { found }] = [deployed, result, known];
  // This only chooses the advice, so it must not cost the issue. An apply asks again, and reports what goes wrong.
  const needsOverride =
    found?.fingerprint !== undefined &&
    (await needsOverrideOn(s, { deployed, target }, found).catch((error: unknown) => {
      if (error instanceof UserError) return false;
      throw error;
    }));
  const text = renderDriftIssue({
    ...{ stack, known, failure, needsOverride, logUrl: s.links.log, contents: ledger.states[target.key]?.contents },
    branch: branch === s.defaultBranch ? undefined : branch,
    result: failure ? known.found && (await resultAt(s, known.found.report)) : result,
    owners: await withMembers(s, ownersOf ? ownFiles(target).flatMap(ownersOf) : []),
  });
  return issueFromScope(scopeToName(ledger), text);
}

/** A bot's mention of a team notifies nobody, so each team that can be read is followed by its members. */
async function withMembers(s: Ports<"teams">, owners: string[]): Promise<string[]> {
  const members: string[] = [];
  for (const team of teamsIn(owners)) members.push(...((await s.teams.membersOf(team)) ?? []));
  return [...new Set([...owners, ...members.map((login) => `user:${login}`)])];
}

/** A stack's files without those of its modules, whose owners do not answer for every stack that uses them. */
const ownFiles = ({ stack, tree }: Target): string[] =>
  [...(tree.layout.files.get(stack.name) ?? [])].filter((path) => dirname(path) === stack.dir);
