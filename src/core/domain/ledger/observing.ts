import { digestOf } from "../digest.js";
import type { Refusal } from "../rules/refusal.js";
import type { AffectedStack, Pull, StackRecord } from "./change.js";
import type { AffectedStacks, EventOf, Replan, Stamp } from "./events.js";
import { changeIdOf, type Holder } from "./holder.js";
import { locksOf, waiterOf } from "./locks.js";
import { advance, inherit, mayAdvance } from "./merges.js";
import { adjustLocks } from "./needs.js";
import { cancelWake, enqueue, wakeSandbox } from "./outbox.js";
import { isTargeted, stalenessOf } from "./stack-status.js";
import type { Ledger } from "./state.js";

/** A run saw an open pull request: record it, adjust its locks, and say which stacks that run is to plan. */
export function observe(ledger: Ledger, event: EventOf<"observed">): Refusal | undefined {
  const { holder, version, author, draft, head, headRef, base, baseRef, scope, mode, authors, riders, sandbox } = event;
  const known = ledger.pulls[holder];
  const newest = known?.version ?? ledger.gone.find((gone) => gone.holder === holder)?.version ?? 0;
  if (version < newest || known?.state === "merged") return { kind: "superseded" };

  const isBranch = changeIdOf(holder).kind === "branch";
  const late = isBranch || riders ? mayAdvance(ledger, event) : undefined;
  if (late) return late;

  const rescoped = known?.head === head && digestOf(known.scope) !== digestOf(scope);
  if (rescoped && !event.automatic) return { kind: "other-scope", scope: known.scope };

  const { digest, by, sameAs } = event.diff;
  const sameDiff = known && [digest, sameAs].includes(known.diff.digest);
  const pull: Pull = {
    state: "open",
    ...{ version, author, draft, head, headRef, base, baseRef, scope, mode, authors, riders, sandbox },
    seat:
      known?.state === "open" && known.head === head && known.baseRef === baseRef && !draft ? known.seat : undefined,
    outstanding: known?.outstanding,
    ...(known?.head === head && { order: known.order, visited: known.visited }),
    surveyed: known?.surveyed,
    clash: rescoped || (known?.head === head && known.clash) || undefined,
    diff: sameDiff ? { ...known.diff, digest } : { digest, by },
    stacks: known?.stacks ?? [],
    history: known?.history ?? [],
    cycle: known?.cycle,
    left: known?.left?.dirty ? known.left : undefined,
    activeAt: event.at,
  };
  ledger.pulls[holder] = pull;
  ledger.gone = ledger.gone.filter((gone) => gone.holder !== holder);

  resurvey(ledger, pull, event);
  if (isBranch) advance(ledger, pull, event);
  if (riders)
    inherit(
      ledger,
      pull,
      riders.map((member) => member.holder),
    );
  if (known?.head !== head) wakeSandbox(ledger, holder, event);
  // Whatever is merged from here on has to be applied.
  if (mode === "after-merge") ledger.branches[baseRef] ??= { at: base };
  for (const { plan, inputs } of pull.problem ? [] : pull.stacks) if (plan?.inputs === inputs) plan.vouches = head;

  const { replan } = event;
  const locking = pull.problem ? "keep" : event.locking;
  adjustLocks(ledger, holder, replan?.checksFirst ? "keep" : locking, event);
  if (replan) handOut(ledger, holder, pull, replan, event);
  if (replan?.checksFirst && !isAwaited(pull, replan.ticket)) adjustLocks(ledger, holder, locking, event);
  return undefined;
}

const isAwaited = (pull: Pull | undefined, ticket: string) =>
  pull?.stacks.some(({ planning }) => planning?.ticket === ticket);

/** The stacks have passed their checks, so the pull request may now stand in others' way. */
export function lockChecked(ledger: Ledger, event: EventOf<"checked">): Refusal | undefined {
  if (!isAwaited(ledger.pulls[event.holder], event.ticket)) return { kind: "superseded" };
  adjustLocks(ledger, event.holder, "take", event);
  return undefined;
}

export function followBase(ledger: Ledger, event: EventOf<"base-moved">): undefined {
  for (const survey of event.surveys) {
    const pull = ledger.pulls[survey.holder];
    if (pull?.state !== "open" || pull.head !== survey.head || pull.baseRef !== survey.baseRef) continue;
    pull.base = survey.base;
    // One that holds locks applies by itself, since a train would wait for them for ever.
    const staysOff = event.mode === "train" && !pull.mode && locksOf(ledger, survey.holder).length > 0;
    if (pull.mode !== event.mode && !staysOff) {
      // Its plans were made to be applied in another way.
      Object.assign(pull, { mode: event.mode, seat: undefined });
      if (event.mode === "after-merge") ledger.branches[pull.baseRef] ??= { at: survey.base };
      if (!event.mode && pull.stacks.length > 0) enqueue(ledger, survey.holder, { kind: "wake" }, event);
    }
    resurvey(ledger, pull, survey);
    adjustLocks(ledger, survey.holder, "keep", event);
  }
}

/** An apply hands itself the stacks that it has made stale. */
export function replan(ledger: Ledger, event: EventOf<"replanning">): Refusal | undefined {
  const pull = ledger.pulls[event.holder];
  if (pull?.state !== "open" || pull.head !== event.head) return { kind: "moved" };
  handOut(ledger, event.holder, pull, event.replan, event);
  return undefined;
}

function resurvey(ledger: Ledger, pull: Pull, { holder, stacks, problem }: AffectedStacks): void {
  pull.problem = problem;
  // A conflict hides which stacks are affected. It is no reason to forget their plans or give up their locks.
  if (stacks) pull.stacks = updateRecords(ledger, holder, pull.stacks, stacks);
}

/** What is known of a stack carries over, and a dirty stack stays even where the survey missed it. */
export function updateRecords(
  ledger: Ledger,
  holder: Holder,
  known: StackRecord[],
  affectedStacks: AffectedStack[],
): StackRecord[] {
  const byName = new Map(known.map((entry) => [entry.name, entry]));
  const entries = affectedStacks.map((affected): StackRecord => {
    const entry = byName.get(affected.name);
    const same = entry?.key === affected.key && entry.presence === affected.presence;
    return same ? { ...entry, ...affected } : affected;
  });
  const seen = new Set(affectedStacks.map(({ key }) => key));
  const missed = locksOf(ledger, holder).filter(([key, { dirty }]) => dirty && !seen.has(key));
  return [...entries, ...missed.map(([key, { stack }]) => unseen(stack, key))];
}

/** A stack of which only the lock is known. No plan matches it, so it holds the gate until a survey sees it. */
export const unseen = (name: string, key: string): StackRecord => ({
  ...{ name, key, inputs: "", baseInputs: [], dependsOn: [], upstream: [] },
  presence: "present",
  autoplan: true,
});

function handOut(ledger: Ledger, holder: Holder, pull: Pull, replan: Replan, stamp: Stamp): void {
  if (pull.problem || pull.clash) return;
  const couldSave =
    (replan.variables !== undefined || replan.elsewhere) && !pull.draft && !pull.mode && !waiterOf(ledger, holder);

  // With no runner named, only the end of the whole run says that no plan is coming.
  const job = replan.elsewhere ? { ...stamp.job, runner: "" } : stamp.job;

  const isUsable = (entry: StackRecord): boolean => {
    const { plan } = entry;
    if (!plan || stalenessOf(ledger, entry, plan, stamp.at)) return false;
    if (replan.variables !== undefined && plan.variables !== replan.variables) return false;
    if (isTargeted(entry) || plan.denied) return false;
    if (plan.used) return plan.used === "applied";
    return plan.outcome !== "errored" && !(plan.speculative && couldSave);
  };

  for (const entry of pull.stacks) {
    const due = replan.stacks ? replan.stacks.includes(entry.name) : entry.autoplan && !isUsable(entry);
    if (!due || replan.among?.includes(entry.name) === false || entry.plan?.used === "claimed") continue;
    if (replan.destroy && entry.presence === "deleted") entry.fate = "destroy";
    if (entry.presence !== "present" && entry.fate !== "destroy") continue;
    if (replan.flags !== "kept") entry.flags = replan.flags?.length ? replan.flags : undefined;
    entry.plan = undefined;
    entry.planning = { ticket: replan.ticket, job };
  }
  if (!pull.stacks.some(({ plan }) => plan?.speculative === "waiting")) cancelWake(ledger, holder);
}
