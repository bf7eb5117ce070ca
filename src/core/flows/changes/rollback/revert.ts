import { APPROVE, comment, inOrder, push, type Advice } from "../../../domain/advice.js";
import { changeIdOf, ownerOf } from "../../../domain/ledger/holder.js";
import { renderAdvice } from "../../../domain/text/advice.js";
import { prose, shortCommit } from "../../../domain/text/prose.js";
import { names, quote } from "../../../domain/text/quoting.js";
import type { LayoutPorts, Ports } from "../../ports.js";
import { revertingCommit } from "./revert-commit.js";
import type { ResolvedRollback } from "./resolve.js";

const WITH_CONFIG =
  " Its settings had changed too, so this restores the whole configuration file. Put back any later edit that should stay.";

/**
 * After a merge, a stack that is rolled back stays dirty until its base agrees again. Proposes a revert, and returns a
 * message about it.
 */
export async function proposeRevert(
  s: LayoutPorts & Ports<"authoring" | "defaultBranch" | "pulls" | "runs" | "token">,
  change: ResolvedRollback,
): Promise<string> {
  const { stacks, head, baseRef } = change;
  const owner = ownerOf(change.holder);
  const { locks, changes } = await s.ledger.current();
  const dirty = [...stacks.values()].filter(
    ({ stack }) => locks[stack.lockKey]?.holder === owner && locks[stack.lockKey]?.dirty,
  );
  const merged = changeIdOf(owner)?.kind === "branch" || changes[owner]?.state === "merged";
  if (dirty.length === 0) return "The lock is handed on.";

  const these = names(dirty.map(({ stack }) => stack.name));
  const stays = `The lock stays until ${quote(baseRef)} matches the state.`;
  const say = (advice: Advice) => `${stays} ${renderAdvice(advice)}`;
  if (!merged && changes[owner]?.kind === "pull-request" && changes[owner].state === "open")
    return say(inOrder(push("give it code that works"), APPROVE, comment("apply")));
  const tip = merged ? await s.workspace.fetchTip(baseRef) : undefined;
  if (tip === undefined) return say({ kind: "open-pull-and-adopt", stacks: dirty.map(({ stack }) => stack.name) });

  const targets = dirty.map((each) => ({ ...each, good: locks[each.stack.lockKey]?.dirty?.good ?? each.tree.commit }));
  const title = `Revert ${these.replaceAll("`", "")} to ${shortCommit(head)}`;
  const { commit, hasConfig } = await revertingCommit(s, change, { tip, targets, title });
  const couldNot = (why: string) => `${stays} No revert pull request could be opened: ${why}`;
  if (commit === undefined)
    return couldNot("the files are the same, so the difference is in the configuration. Revert that by hand.");

  const branch = `planlock/revert-${shortCommit(tip)}-${shortCommit(head)}`;
  const failure = await s.authoring.publishSigned(commit, title, `${s.rules.locks.ledger_ref}-revert`, branch);
  if (failure) return couldNot(`${quote(failure)}. Revert by hand.`);
  const body = prose(
    `${these} has been rolled back. This gives its files back the contents that it now runs, and merging it releases the lock.${hasConfig ? WITH_CONFIG : ""}`,
  );
  const proposed = await s.pulls.propose(branch, baseRef, { title: title.slice(0, 200), body });
  if ("declined" in proposed)
    return couldNot(`${quote(proposed.declined)}. Open one from the branch ${quote(branch)}.`);
  // A pull request that the job's token opens starts no run, and an apply job among split jobs may not dispatch one.
  const mergeIt: Advice = { kind: "merge", pull: proposed.number, note: "for that" };
  if (!s.token.dispatches) return say(inOrder(comment("plan", { on: proposed.number }), mergeIt));
  await s.runs.dispatch("plan", proposed.number, s.defaultBranch);
  return say(mergeIt);
}
