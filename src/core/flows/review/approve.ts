import { planIdOf } from "../../domain/ledger/claims.js";
import type { Entry } from "../../domain/ledger/state.js";
import type { Command } from "../../domain/rules/commands.js";
import { refused, type Refused } from "../../domain/rules/outcome.js";
import type { Applying } from "../apply/apply-layers.js";
import type { Services } from "../services.js";
import { deniedTo } from "./permissions.js";

/** The entries whose plans a command names by id. Empty unless it chooses by such ids alone. */
export function namedIn({ selector: { words, ...where } }: Command, entries: Entry[]): Entry[] {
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
  const { look } = applying;
  const { breakGlass, reason } = command;
  const named = namedIn(command, (await s.books.current()).pulls[look.holder]?.stacks ?? []);
  if (named.length === 0) return refused({ kind: "needs-plan-id" });
  const denied = await deniedTo(
    s,
    actor,
    breakGlass ? "apply_force" : "apply",
    look,
    named.map(({ name }) => name),
  );
  if (denied.length > 0) return refused(...denied);

  if (breakGlass) {
    const reviewOf = ({ name, plan }: Entry) => {
      const isNamed = named.some((entry) => entry.plan?.fingerprint === plan?.fingerprint);
      return { approvers: [], refusals: isNamed ? [] : [{ kind: "unreviewed" as const, stacks: [name] }] };
    };
    return { look, breakGlass, exception: `break-glass: ${reason}`, reviewer: () => Promise.resolve(reviewOf) };
  }
  const plans = named.flatMap(({ plan }) => (plan ? planIdOf(plan) : []));
  const decision = await s.books.commit({ kind: "approved", holder: look.holder, plans });
  return decision.kind === "refused" ? refused(decision.refusal) : applying;
}
