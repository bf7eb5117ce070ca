// The commands `freeze` and `unfreeze`.
import { otherScopes } from "../../domain/ledger/seats.js";
import type { Wants } from "../../domain/ledger/state.js";
import type { Command } from "../../domain/rules/commands.js";
import { refused, type Outcome } from "../../domain/rules/outcome.js";
import { chooses, select, selectableByName } from "../../domain/rules/selection.js";
import { queriesMatching } from "../../domain/rules/stack-rules.js";
import { endOfFreeze } from "../../domain/rules/until.js";
import { typed } from "../../domain/text/advice.js";
import { plural } from "../../domain/text/markdown.js";
import { moment, prose } from "../../domain/text/prose.js";
import { names } from "../../domain/text/quoting.js";
import type { LayoutPorts, Ports, SyncPorts } from "../ports.js";
import { deployedBranch } from "../stacks/deployed.js";
import { layoutAt, refsOf } from "../stacks/layouts.js";
import { reconcile, reconcileWherePossible } from "../sync/reconcile.js";

export async function setFreeze(s: SyncPorts & LayoutPorts, command: Command, given?: number): Promise<Outcome> {
  const { name, reason, selector } = command;
  const { stacks, queries } = chooses(selector) ? await chosenBy(s, command) : {};
  const until = command.until === undefined ? undefined : endOfFreeze(command.until, given ?? s.now());
  const decision = await s.ledger.commit(
    name === "freeze"
      ? { kind: "frozen", reason, given, until, stacks, queries, selector: stacks && selector }
      : { kind: "unfrozen", reason: reason || undefined, given, stacks, queries },
  );
  // Another scope's run for the same comment may have come first, and cannot have updated this scope's comments.
  if (otherScopes(decision.ledger).length > 0) await reconcileWherePossible(s);
  else if (decision.kind !== "refused") await reconcile(s);
  if (decision.kind === "refused") return refused(decision.refusal);

  const words = stacks && Object.values(stacks);
  const running = Object.entries(decision.ledger.locks).filter(
    ([key, { claim }]) => claim && (!stacks || key in stacks),
  );
  const caveat =
    running.length > 0
      ? ` Applies already running go on, in ${plural(running.length, "stack")}: see ${typed("status")}.`
      : "";
  const end = `${until ? `${moment(until)} or ` : ""}${typed("unfreeze", words)}`;
  const summary =
    name === "freeze"
      ? `${words ? `The applies of ${names(words)}` : "All applies"} are frozen, until ${end}.${caveat}`
      : `The freeze${words ? ` of ${names(words)}` : ""} is lifted.`;
  return { result: "done", summary, reply: prose(summary) };
}

/** Chooses among the stacks of the deployed branch, and those that are frozen although it lacks them. */
async function chosenBy(
  s: LayoutPorts & Ports<"defaultBranch">,
  { name, selector }: Command,
): Promise<{ stacks: Wants; queries?: string[] }> {
  const ledger = await s.ledger.current();
  const branch = deployedBranch(s, ledger);
  const { stacks } = await layoutAt(s, (await s.workspace.tipOf(branch)) ?? s.defaultCommit, refsOf(s, branch));
  const frozen = name === "unfreeze" ? (ledger.freezes ?? []).flatMap((each) => Object.entries(each.stacks ?? {})) : [];
  const isOnlyFrozen = ([key]: [string, string]) => !stacks.some(({ lockKey }) => lockKey === key);
  const all = [...stacks.map(({ lockKey, name }) => [lockKey, name] as const), ...frozen.filter(isOnlyFrozen)];
  const chosen = select(selector, selectableByName([...new Set(all.map(([, stack]) => stack))], stacks));
  return {
    stacks: Object.fromEntries(all.filter(([, stack]) => chosen.includes(stack))),
    queries: queriesMatching(
      s.rules,
      stacks.filter((stack) => chosen.includes(stack.name)),
    ),
  };
}
