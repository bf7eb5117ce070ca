import type { Issue } from "../../adapters/github/issues.js";
import { comment } from "../../domain/advice.js";
import { pullsIn } from "../../domain/ledger/change.js";
import { numberOf } from "../../domain/ledger/holder.js";
import { shownTagOf, splitTag, type KnownScope } from "../../domain/ledger/scopes.js";
import { otherScopes, ownScope } from "../../domain/ledger/seats.js";
import { elsewhereIn } from "../../domain/ledger/siblings.js";
import type { Ledger } from "../../domain/ledger/state.js";
import { explainStillRun } from "../../domain/render/scopes.js";
import { nameOfScope } from "../../domain/ledger/scope-name.js";
import type { Command } from "../../domain/rules/commands.js";
import { ignored, refused, refusedFor, type Outcome } from "../../domain/rules/outcome.js";
import { prose } from "../../domain/text/prose.js";
import { quote } from "../../domain/text/quoting.js";
import type { Ports, SyncPorts } from "../ports.js";
import { declaredAt } from "../stacks/workflow-files.js";
import { reconcileAll } from "../sync/reconcile.js";
import { endDeadClaims } from "../sync/repair.js";
import { takesCommands, unlessIssuesOff } from "../sync/threads.js";
import { reportRemovedScopes } from "./removed-scopes.js";

/** The scope's comments and issues would go on advising commands that no run takes. */
async function withdraw(
  s: Ports<"comments" | "issues">,
  before: Ledger,
  scope: KnownScope,
  issues: Issue[],
): Promise<void> {
  const [shown, text] = [
    shownTagOf(scope),
    prose(`${nameOfScope(scope)} has been retired, so nothing applies its plans.`),
  ];
  for (const { number } of issues.filter((issue) => issue.open && takesCommands(issue))) {
    await s.comments.reply(number, `retired-${scope.tag}`, text);
    await s.issues.setState(number, "closed");
  }
  for (const [holder, { state }] of pullsIn(elsewhereIn(before))) {
    const { name, tag } = splitTag(holder);
    const isShown = tag === scope.tag && state === "open" && (await s.comments.planShown(numberOf(name), shown));
    if (isShown) await s.comments.showPlan(numberOf(name), "retired", text, shown);
  }
}

/** Whether a scope has run, and a workflow that is switched on still has just its inputs. */
async function isStillRun(
  s: Ports<"defaultCommit" | "runs" | "workspace">,
  { id, unseen }: KnownScope,
): Promise<boolean> {
  for (const declared of unseen || !id ? [] : await declaredAt(s, s.defaultCommit))
    if (declared.id === id && !(await s.runs.isDisabled(declared.file))) return true;
  return false;
}

/** Forgets a scope that no workflow runs any more, so that no gate waits for it. */
export async function retireScope(
  s: SyncPorts & Ports<"defaultCommit" | "workspace">,
  { selector, reason }: Command,
): Promise<Outcome> {
  const [tag = ""] = selector.words;
  const ledger = await s.ledger.current();
  const others = otherScopes(ledger);
  if (ownScope(ledger)?.tag === tag && others.length > 0) return ignored("A workflow does not retire itself.");

  const scope = others.find((each) => each.tag === tag);
  if (!scope && !/^[0-9a-f]{8}$/.test(tag))
    return refusedFor({
      cause: `${quote(tag)} is no workflow's id.`,
      remedy: comment("status", { note: "to list them" }),
    });
  if (scope && (await isStillRun(s, scope))) return refusedFor(explainStillRun(scope));
  await endDeadClaims(s, (_, holder) => splitTag(holder).tag === tag, "in any scope");
  const issues = (scope && (await s.issues.listOf(tag).catch(unlessIssuesOff))) ?? [];
  const decision = await s.ledger.commit({ kind: "retired", tag, reason });
  if (decision.kind === "refused") return refused(decision.refusal);

  if (scope) await withdraw(s, ledger, scope, issues);
  await reportRemovedScopes(s).catch(unlessIssuesOff);
  // Another workflow may have got the comment first, and could not publish this one's pull requests.
  await reconcileAll(s);
  const summary = scope
    ? `No gate waits for ${nameOfScope(scope)} any more.`
    : `No other workflow has the id ${quote(tag)}.`;
  return { result: "done", summary, reply: prose(summary) };
}
