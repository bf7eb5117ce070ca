import { holderOf } from "../../domain/ledger/holder.js";
import { isAtLeast, roleFor } from "../../domain/rules/access.js";
import { readCommand, type Command } from "../../domain/rules/commands.js";
import { refused, refusedFor, type Outcome } from "../../domain/rules/outcome.js";
import { WAKER, type Actionable } from "../../domain/rules/request.js";
import type { Services } from "../ports.js";

export type CommandRequest = Extract<Actionable, { kind: "command" }>;

export interface GivenCommand {
  request: CommandRequest;
  command: Command;
}

/** Undefined for a comment that is no command. */
export async function commandIn(
  s: Services,
  request: CommandRequest,
  answers: boolean,
): Promise<Command | Outcome | undefined> {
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
export async function admit(s: Services, asked: GivenCommand): Promise<GivenCommand | Outcome> {
  const { request, command } = await withStandingOrder(s, asked);
  const { actor, comment, thread } = request;
  // These only bring about what somebody has been allowed to ask for already.
  const carriesOn =
    ["plan", "sweep", "sandbox", "status"].includes(command.name) || (command.name === "apply" && thread === undefined);
  const needs = roleFor(command, s.rules.commands.override_role);
  if (!(actor === WAKER && !comment && carriesOn) && !isAtLeast(await s.repository.roleOf(actor), needs)) {
    return refused({ kind: "no-access", actor, needs });
  }
  if (comment) await s.comments.react(comment, "eyes");
  return { request, command };
}

/** With split jobs, each further layer of an apply is a new run, on the authority of the first one's command. */
async function withStandingOrder(s: Services, { request, command }: GivenCommand): Promise<GivenCommand> {
  const isNextLayer =
    request.actor === WAKER && !request.comment && command.name === "apply" && request.pull !== undefined;
  const order = isNextLayer ? (await s.books.current()).pulls[holderOf(request.pull ?? 0)]?.order : undefined;
  if (!order?.stacks.length) return { request, command };
  return {
    request: { ...request, actor: order.by },
    command: { ...command, breakGlass: false, selector: { words: order.stacks } },
  };
}
