// Reads the command in a comment or a dispatch, and checks who gave it.
import { ofKind, pullAt } from "../../domain/ledger/change.js";
import { changeIdOf, holderFor, holderOf, runHolder } from "../../domain/ledger/holder.js";
import { isAtLeast } from "../../domain/rules/access.js";
import { readCommand, type Command } from "../../domain/rules/commands.js";
import { countsOnce } from "../../domain/rules/once.js";
import { refused, refusedFor, type Refused } from "../../domain/rules/outcome.js";
import { WAKER, type CommandRequest, type GivenCommand } from "../../domain/rules/request.js";
import { worksAnywhere, type CommandFacts, type Operation } from "../../domain/rules/router.js";
import { namedById } from "../../domain/rules/selection.js";
import { asksForNextLayer, asNextLayer, roleNeeded } from "../../domain/rules/wake-ups.js";
import type { Ports } from "../ports.js";
import { holderAt } from "../sync/threads.js";

/** Undefined for a comment that is no command. A mistyped one is refused only if this step `answers`. */
export async function commandIn(
  s: Ports<"comments" | "rules" | "scrubber">,
  request: CommandRequest,
  answers: boolean,
): Promise<Command | Refused | undefined> {
  const triggers = ["planlock", ...s.rules.commands.triggers.map((word) => word.replace(/^\//, ""))];
  const reading = triggers.includes(request.trigger) ? readCommand(request.text) : undefined;
  if (reading?.kind === "command") return { ...reading.command, reason: s.scrubber.scrub(reading.command.reason) };
  if (!reading || !answers || (reading.kind === "prose" && request.comment)) return undefined;

  if (request.comment) await s.comments.react(request.comment, "confused");
  return refusedFor(
    reading.kind === "invalid"
      ? reading.problem
      : { cause: "That is not a planlock command.", remedy: "`help` lists them." },
  );
}

/** Checks the role of whoever gave the command, and acknowledges it. */
export async function admit(
  s: Ports<"budget" | "comments" | "job" | "ledger" | "now" | "repository" | "rules" | "runs">,
  asked: GivenCommand,
): Promise<GivenCommand | Refused> {
  const { pull } = asked.request;
  const begun =
    pull !== undefined && asksForNextLayer(asked) ? pullAt(await s.ledger.current(), holderOf(pull)) : undefined;
  const given = asNextLayer(asked, begun?.layeredApply);
  const { actor, comment } = given.request;

  const needs = roleNeeded(given, s.rules.commands.override_role);
  if (needs !== "none" && !isAtLeast(await s.repository.roleOf(actor), needs))
    return refused({ kind: "no-access", actor, needs });
  if (comment && !s.budget.isLow) await s.comments.react(comment, "eyes");
  const { name } = given.command;
  const isApply = pull !== undefined && name === "apply" && !asksForNextLayer(asked);
  const needsTime = !comment && (isApply || ["queue", "freeze", "unfreeze"].includes(name));
  return needsTime ? { ...given, request: { ...given.request, at: await dispatchedAt(s) } } : given;
}

/** A dispatch's event has no time. Where GitHub cannot tell it either, a later attempt is older than every plan. */
const dispatchedAt = async (s: Ports<"job" | "now" | "runs">): Promise<number> =>
  (await s.runs.createdAt(s.job.run)) ?? (s.job.attempt > 1 ? 0 : s.now());

/** Refuses a command that counts only once, unless this is the first attempt of the first run to carry it out. */
export async function refuseRepeat(
  s: Ports<"job" | "ledger">,
  { comment }: CommandRequest,
  operation: Operation,
): Promise<Refused | undefined> {
  if (!countsOnce(operation)) return undefined;
  if (s.job.attempt > 1) return refused({ kind: "run-again" });
  const taken = comment === undefined ? undefined : await s.ledger.commit({ kind: "command-taken", comment });
  return taken?.kind === "refused" ? refused(taken.refusal) : undefined;
}

/** The facts that the router needs about the place where a command was given. */
export async function commandFacts(
  s: Ports<"defaultBranch" | "issues" | "jobScope" | "ledger" | "rules">,
  { request: { actor, pull, thread }, command }: GivenCommand,
): Promise<CommandFacts> {
  const { mode } = s.rules;
  // A wake-up only carries a run on, and never starts one.
  if (command.name === "run" && actor === WAKER) {
    const id = command.selector.words.join();
    const holders = Object.keys((await s.ledger.current()).changes);
    const woken = holders.find((holder) => ofKind(changeIdOf(holder), "run")?.id === id);
    return { mode, woken: woken ?? runHolder(s.defaultBranch, "none"), namesRollback: false };
  }
  if (worksAnywhere(command.name)) return { mode, namesRollback: false };
  const issueOf = pull === undefined && thread !== undefined ? await holderAt(s, thread) : undefined;
  const owner = pull === undefined ? issueOf : holderOf(pull);
  if (owner === undefined || command.name !== "apply") return { mode, issueOf, namesRollback: false };

  const rollback = (await s.ledger.current()).changes[holderFor("rollback", owner)];
  // Where jobs share the stacks, another job may have applied the rollback a moment ago.
  const counts = rollback && (rollback.state === "open" || s.jobScope !== undefined);
  return { mode, issueOf, namesRollback: !!counts && namedById(command.selector, rollback.stacks).length > 0 };
}
