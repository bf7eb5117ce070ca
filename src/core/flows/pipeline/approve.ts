import type { StackRecord } from "../../domain/ledger/change.js";
import { planIdOf } from "../../domain/ledger/claims.js";
import type { Command } from "../../domain/rules/commands.js";
import { refused, type Refused } from "../../domain/rules/outcome.js";
import { deniedTo } from "../access/permissions.js";
import type { Services } from "../ports.js";
import type { Applying } from "./apply-layers.js";

/** The entries whose plans a command names by id. Empty unless it chooses by such ids alone. */
export function namedIn({ selector: { words, ...where } }: Command, entries: StackRecord[]): StackRecord[] {
  const byId = new Map(entries.flatMap((entry) => (entry.plan?.fingerprint ? [[planIdOf(entry.plan), entry]] : [])));
  const named = words.flatMap((word) => byId.get(word.toLowerCase()) ?? []);
  return named.length === words.length && Object.keys(where).length === 0 ? named : [];
}

/** Records the commenter's approval of the plans that the command names, or breaks glass on just those. */
export async function approve(
  s: Services,
  applying: Applying,
  actor: string,
  command: Command,
): Promise<Applying | Refused> {
  const { change } = applying;
  const { breakGlass, reason } = command;
  const named = namedIn(command, (await s.books.current()).pulls[change.holder]?.stacks ?? []);
  if (named.length === 0) return refused({ kind: "needs-plan-id" });
  const denied = await deniedTo(
    s,
    actor,
    breakGlass ? "apply_force" : "apply",
    change,
    named.map(({ name }) => name),
  );
  if (denied.length > 0) return refused(...denied);

  if (breakGlass) {
    const reviewOf = ({ name, plan }: StackRecord) => {
      const isNamed = named.some((entry) => entry.plan?.fingerprint === plan?.fingerprint);
      return { approvers: [], refusals: isNamed ? [] : [{ kind: "unreviewed" as const, stacks: [name] }] };
    };
    return { change, breakGlass, exception: `break-glass: ${reason}`, reviewer: () => Promise.resolve(reviewOf) };
  }
  const plans = named.flatMap(({ plan }) => (plan ? planIdOf(plan) : []));
  const decision = await s.books.commit({ kind: "approved", holder: change.holder, plans });
  return decision.kind === "refused" ? refused(decision.refusal) : applying;
}
