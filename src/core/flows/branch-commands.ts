import { planIdOf } from "../domain/ledger/claims.js";
import type { Holder } from "../domain/ledger/holder.js";
import type { Entry, Pull } from "../domain/ledger/state.js";
import type { Command } from "../domain/rules/commands.js";
import { refused, type Outcome } from "../domain/rules/outcome.js";
import { unreviewed, type Applying } from "./apply-layers.js";
import { applyReviewed } from "./deliver.js";
import { lookAtBranch } from "./look-at-branch.js";
import { choose, observe, type Look } from "./look.js";
import { observeAndPlan, replanOf } from "./make-plans.js";
import { mergeReviewer } from "./merge-review.js";
import { deniedTo } from "./permissions.js";
import type { Services } from "./services.js";
import { inTurn } from "./turns.js";

/** The entries whose plans a command names by id. Empty unless every word is such an id. */
export function namedIn({ selector: { words } }: Command, entries: Entry[]): Entry[] {
  const byId = new Map(entries.flatMap((entry) => (entry.plan?.fingerprint ? [[planIdOf(entry.plan), entry]] : [])));
  const named = words.flatMap((word) => byId.get(word.toLowerCase()) ?? []);
  return named.length === words.length ? named : [];
}

/** `plan`, `destroy`, `abandon` and `apply` on the issue for what is outstanding in a branch. */
export async function commandOnBranch(s: Services, holder: Holder, actor: string, command: Command): Promise<Outcome> {
  const known = (await s.books.current()).pulls[holder];
  if (known?.state !== "open") return refused({ kind: "nothing-to-apply" });

  const branch = known.baseRef;
  return inTurn(s, branch, known.head, async () => {
    const at = (await s.books.current()).branches[branch]?.at ?? known.head;
    await s.workspace.fetchCommits(at);
    const look = await lookAtBranch(s, { branch, from: at, to: at, merges: [], commits: [], last: true });
    const applying: Applying = { look, reviewer: (pull) => mergeReviewer(s, look, pull) };
    return command.name === "apply" ? approveAndApply(s, applying, actor, command) : amend(s, applying, actor, command);
  });
}

async function amend(
  s: Services,
  applying: Applying,
  actor: string,
  { name, selector, reason }: Command,
): Promise<Outcome> {
  const { look } = applying;
  const stacks = await choose(s, look, selector);
  const denied = await deniedTo(s, actor, name === "abandon" ? "apply" : "plan", look, stacks);
  if (denied.length > 0) return refused(...denied);

  const replan = replanOf(s, { stacks: name === "abandon" ? [] : stacks, destroy: name === "destroy", flags: "kept" });
  const planned = await observeAndPlan(s, look, "take", replan);
  const decision =
    name === "abandon" ? await s.books.commit({ kind: "abandoned", holder: look.holder, stacks, reason }) : planned;
  return decision.kind === "refused" ? refused(decision.refusal) : applyReviewed(s, applying);
}

async function approveAndApply(s: Services, applying: Applying, actor: string, command: Command): Promise<Outcome> {
  const { look } = applying;
  const { breakGlass, reason } = command;
  const observed = await observe(s, look, "take");
  const approval = await approve(s, look, actor, command, observed.ledger.pulls[look.holder]);
  if ("refusals" in approval) return approval;

  const forced = async (pull: Pull) => {
    const reviewOf = await unreviewed();
    const isNamed = ({ plan }: Entry) => approval.some((named) => named.plan?.fingerprint === plan?.fingerprint);
    const others = pull.stacks.filter((entry) => !isNamed(entry)).map(({ name }) => name);
    return (entry: Entry) =>
      isNamed(entry) ? reviewOf(entry) : { approvers: [], refusals: [{ kind: "unreviewed" as const, stacks: others }] };
  };
  const { reasons, ...outcome } = await applyReviewed(
    s,
    breakGlass ? { look, reviewer: forced, breakGlass, exception: `break-glass: ${reason}` } : applying,
  );
  const history = (await s.books.current()).pulls[look.holder]?.history ?? [];
  const began = outcome.result !== "outstanding" || history.some(({ job }) => job.run === s.job.run);
  return began || reasons.length === 0 ? outcome : refused(...reasons);
}

/** Records the commenter's approval of the plans that the command names. */
export async function approve(s: Services, look: Look, actor: string, command: Command, pull: Pull | undefined) {
  const named = namedIn(command, pull?.stacks ?? []);
  if (named.length === 0) return refused({ kind: "needs-plan-id" });
  const denied = await deniedTo(
    s,
    actor,
    command.breakGlass ? "apply_force" : "apply",
    look,
    named.map(({ name }) => name),
  );
  if (denied.length > 0) return refused(...denied);
  if (command.breakGlass) return named;

  const plans = named.flatMap(({ plan }) => (plan ? planIdOf(plan) : []));
  const decision = await s.books.commit({ kind: "approved", holder: look.holder, plans });
  return decision.kind === "refused" ? refused(decision.refusal) : named;
}
