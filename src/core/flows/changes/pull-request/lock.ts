import { problemOf } from "../../../domain/ledger/change.js";
import type { Event } from "../../../domain/ledger/events.js";
import { locksInScope } from "../../../domain/ledger/seats.js";
import { explainWait } from "../../../domain/render/wait.js";
import type { Command } from "../../../domain/rules/commands.js";
import { lockingFor } from "../../../domain/rules/locking.js";
import { isRefused, refused, type Outcome } from "../../../domain/rules/outcome.js";
import type { PullWork } from "../../../domain/rules/request.js";
import { selectAmong, selectableByName } from "../../../domain/rules/selection.js";
import { dependentsOf } from "../../../domain/stacks/layers.js";
import { sentence } from "../../../domain/text/prose.js";
import { names } from "../../../domain/text/quoting.js";
import { deniedTo } from "../../access/permissions.js";
import { recordChange } from "../../pipeline/plan.js";
import { chooseAffected } from "../../pipeline/resolved.js";
import type { DiscoveryPorts, Ports, RepairPorts, SyncPorts } from "../../ports.js";
import { reconcile } from "../../sync/reconcile.js";
import { repairBlockers } from "../../sync/repair.js";
import { ignoredIfElsewhere, resolvePullRequest, type ResolvedPullRequest } from "./resolve.js";

/** Takes or queues for a pull request's locks, without planning. Also the commands `lock`, `adopt` and `abandon`. */
export async function lockPull(
  s: SyncPorts & DiscoveryPorts & Ports<"pulls">,
  request: PullWork,
  command?: Command,
): Promise<Outcome> {
  const change = await resolvePullRequest(s, request, command);
  if (isRefused(change)) return change;
  const elsewhere = await ignoredIfElsewhere(s, change);
  if (elsewhere) return elsewhere;

  if (change.details.mode && command?.name === "lock")
    return refused({ kind: "applies-on-merge", mode: change.details.mode });
  const denied =
    command && command.name !== "plan"
      ? await deniedTo(s, request.actor, command.name === "abandon" ? "apply" : "plan", change)
      : [];
  if (denied.length > 0) return refused(...denied);

  const event = command && (await eventFor(s, change, command));
  const recorded = await recordChange(
    s,
    change,
    event ? "keep" : lockingFor(s.rules, change.details, change.pull.byBot),
  );
  if (recorded.kind === "refused") return refused(recorded.refusal);
  const decision = event && !change.problem ? await s.ledger.commit(event) : undefined;

  const view = await reconcile(s, change.holder);
  const problem = view && problemOf(view);
  if (problem) return { ...refused(problem), shown: request.kind === "change" };
  if (decision?.kind === "refused") return refused(decision.refusal);
  if (view?.cycle) return refused({ kind: "cycle", holders: view.cycle });

  const pinned = { head: change.head, base: change.base };
  if (event?.kind === "abandoned") return { result: "done", summary: `Abandoned ${names(event.stacks)}.` };
  if (view?.wait) return { result: "waiting", summary: sentence(explainWait(view.wait)), pinned };
  return {
    result: "locked",
    summary: view?.held.length ? `${change.holder} holds ${names(view.held)}.` : "No lock is needed yet.",
    pinned,
  };
}

async function eventFor(
  s: RepairPorts,
  change: ResolvedPullRequest,
  { name, selector, next, reason }: Command,
): Promise<Event | undefined> {
  const { holder } = change;
  if (name === "adopt") {
    const others = locksInScope(await s.ledger.current()).filter(([, lock]) => lock.holder !== holder);
    const stacks = selectAmong(
      selector,
      selectableByName(
        others.map(([, { stack }]) => stack),
        change.tree?.layout.stacks,
      ),
      { all: change.tree?.layout.stacks, but: "nobody else has a lock on" },
    );
    await repairBlockers(
      s,
      holder,
      others.flatMap(([key, { stack }]) => (stacks.includes(stack) ? key : [])),
    );
    const dependents = dependentsOf(change.tree?.layout.stacks ?? [], stacks).map(
      ({ lockKey, name }) => [lockKey, name] as const,
    );
    return { kind: "adopted", holder, stacks, dependents: Object.fromEntries(dependents) };
  }
  const stacks = await chooseAffected(s, change, selector);
  if (name === "abandon") return { kind: "abandoned", holder, stacks, reason };
  if (name !== "lock") return undefined;
  return {
    kind: "locked",
    holder,
    stacks: stacks.length < change.stacks.size ? stacks : undefined,
    next,
    reason: reason || undefined,
  };
}
