// What keeps a hotfix from being applied, and the issue that follows an apply which broke glass.
import { Advice, comment, either, inOrder, push, REPEAT, waitFor } from "../advice.js";
import { pullOf, type Holder } from "../ledger/holder.js";
import { splitTag } from "../ledger/scopes.js";
import { Task } from "../ledger/state.js";
import { Problem } from "../problem.js";
import { renderAdvice } from "../text/advice.js";
import { problemProse, prose, shortCommit } from "../text/prose.js";
import { joined, names, quote } from "../text/quoting.js";
import { nameOf } from "./holder-name.js";

export interface Occupant {
  holder: Holder;
  stack: string;
  /** The number of the holder's pull request or issue. */
  thread?: number;
  /** Set where the stack is dirty: the objects that the holder has set out to change, as far as they are known. */
  changed?: string[];
  /** No run will finish the holder's apply. */
  isLeftBehind: boolean;
  /** The run that is applying the stack now. */
  applying?: number;
  /** The merged pull requests whose changes the holder is to apply. */
  merges: Holder[];
}

const FIRST = "The hotfix takes no lock from its holder, and is now first in the queue.";

export function explainOccupied({ holder, stack, thread, changed, isLeftBehind, applying, merges }: Occupant): Problem {
  const [on, pull] = [thread ?? "the issue", pullOf(splitTag(holder).name)] as const;
  const [who, words] = [nameOf(holder), [stack]];
  const say = (cause: string, ...ways: (Advice | false)[]) => ({
    cause: `${cause} ${FIRST}`,
    remedy: either(...ways.map((way) => way && inOrder(way, REPEAT))),
  });
  if (applying !== undefined)
    return say(`${quote(stack)} is being applied for ${who}, in run ${applying}.`, waitFor("that run to end"));
  if (!changed) {
    const unreleased =
      merges.length > 0 ? ` It has yet to apply ${joined(merges)} there, which would ship with this hotfix.` : "";
    return say(
      `${quote(stack)} is locked by ${who}, which has applied nothing to it.${unreleased}`,
      comment("unlock", { on, words }),
    );
  }
  const what = changed.length > 0 ? `has changed ${names(changed)} there` : "has applied changes there";
  return say(
    `${quote(stack)} is dirty: ${who} ${what}, and the base branch does not match that. This hotfix would revert it.`,
    isLeftBehind && comment("adopt", { words, note: "to repair it here" }),
    !isLeftBehind && pull !== undefined && { kind: "merge", pull },
    comment("rollback", { on, words }),
    comment("unlock --force", { on, words, note: "to accept that" }),
  );
}

export const explainUpstreamLeftOut = (upstream: string[], named: string[]): Problem => ({
  cause: `${names(named)} must wait for ${names(upstream)}, which this pull request changes too.`,
  remedy: comment("apply --break-glass", { words: [...upstream, ...named], note: "to apply them in order" }),
});

export interface Unreleased {
  stack: string;
  /** What the base branch's own plan would change too. Undefined if that plan failed. */
  addresses?: string[];
  commits: string[];
  /** It reads what the hotfix has applied already, which shows in the base branch's plan too. */
  readsOwn: boolean;
  /** The stacks that it reads, which others have applied and not merged. */
  upstream: { stack: string; holder: Holder }[];
}

export function explainUnreleased(all: Unreleased[], planIds: string[]): Problem {
  const causes = all.flatMap(({ stack, addresses, commits, readsOwn, upstream }) => {
    const from = commits.length > 0 ? `, from ${names(commits.map(shortCommit))}` : "";
    return [
      ...(addresses?.length
        ? [
            readsOwn
              ? `${quote(stack)} reads what this pull request has applied, so planlock cannot tell whether the changes to ${names(addresses)} are all its own.`
              : `The base branch has changes to ${names(addresses)} in ${quote(stack)} that were never applied${from}. They would ship with this hotfix.`,
          ]
        : []),
      ...(addresses
        ? []
        : [
            `The base branch cannot be planned for ${quote(stack)}, so it may have changes that would ship with this hotfix.`,
          ]),
      ...upstream.map(
        (read) =>
          `${quote(stack)} reads ${quote(read.stack)}, where ${nameOf(read.holder)} has applied changes that are not merged. Its outputs would ship with this hotfix.`,
      ),
    ];
  });
  return {
    cause: causes.join(" "),
    remedy: either(
      comment("apply --break-glass", { words: planIds, note: "to ship the whole plan as it is shown" }),
      all.some(({ addresses, readsOwn }) => addresses?.length && !readsOwn) &&
        inOrder(push("revert those changes in this pull request"), REPEAT),
    ),
  };
}

const signOffBy = (by: string): Advice =>
  `Close this issue to sign it off, if you are a writer other than ${quote(by)}.`;

export function renderSignOff(
  task: Extract<Task, { kind: "ask-sign-off" }>,
  holder: Holder,
  runUrl: string,
): { title: string; body: string } {
  const { stacks, skipped = [], by, reason, commit } = task;
  const paragraphs = [
    `${quote(by)} broke glass to apply ${names(stacks)} for ${nameOf(holder)} at ${quote(shortCommit(commit))}, without the usual approvals and checks. The reason given: ${quote(reason)}.`,
    ...(skipped.length > 0
      ? [`It skipped ${names(skipped)}. Once ${holder} is merged, what is still unapplied there is outstanding.`]
      : []),
  ];
  return {
    title: `Sign off the break-glass apply of ${stacks.join(", ")}`,
    body: [
      ...paragraphs.map(prose),
      `Check the plan and [the apply's log](${runUrl}). ${prose(renderAdvice(signOffBy(by)))}`,
    ].join("\n\n"),
  };
}

export const renderNotSignedOff = (closer: string, by: string): string =>
  problemProse({
    cause: `${quote(closer)} cannot sign this apply off, so the issue is open again.`,
    remedy: signOffBy(by),
  });
