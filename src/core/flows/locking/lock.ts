import type { Event } from "../../domain/ledger/events.js";
import { names, sentence } from "../../domain/render/prose.js";
import { explainWait } from "../../domain/render/standings.js";
import type { Command } from "../../domain/rules/commands.js";
import { problemOf } from "../../domain/rules/gate.js";
import { refused, refusedFor, type Outcome } from "../../domain/rules/outcome.js";
import { select, selectableByName } from "../../domain/rules/selection.js";
import { dependentsOf } from "../../domain/stacks/layers.js";
import { reconcile } from "../ledger/reconcile.js";
import { choose, lookAt, observe, type PullLook, type PullWork } from "../looking/look.js";
import { isElsewhere, lockingFor } from "../plan/plan.js";
import { deniedTo } from "../review/permissions.js";
import type { Services } from "../services.js";
import { clearTheWay } from "./repair.js";

/** Takes or queues for a pull request's locks, without planning. Also the commands `lock`, `adopt` and `abandon`. */
export async function lockPull(s: Services, request: PullWork, command?: Command): Promise<Outcome> {
  const look = await lookAt(s, request);
  if ("refusals" in look) return look;
  if (await isElsewhere(s, look)) return { result: "ignored", summary: look.survey.problem?.cause ?? "" };

  if (look.facts.mode && command?.name === "lock") return refused({ kind: "applies-on-merge", mode: look.facts.mode });
  const denied =
    command && command.name !== "plan"
      ? await deniedTo(s, request.actor, command.name === "abandon" ? "apply" : "plan", look)
      : [];
  if (denied.length > 0) return refused(...denied);

  const event = command && (await eventFor(s, look, command));
  const observed = await observe(s, look, event ? "keep" : lockingFor(s, look));
  if (observed.kind === "refused") return refused(observed.refusal);
  const decision = event && !look.survey.problem ? await s.books.commit(event) : undefined;

  const view = await reconcile(s, look.holder);
  const problem = view && problemOf(view);
  if (problem) return { ...refusedFor(problem), shown: request.kind === "change" };
  if (decision?.kind === "refused") return refused(decision.refusal);
  if (view?.cycle) return refused({ kind: "cycle", holders: view.cycle });

  const pinned = { head: look.survey.head, base: look.survey.base };
  if (event?.kind === "abandoned") return { result: "done", summary: `Abandoned ${names(event.stacks)}.` };
  if (view?.wait) return { result: "waiting", summary: sentence(explainWait(view.wait)), pinned };
  return {
    result: "locked",
    summary: view?.held.length ? `${look.holder} holds ${names(view.held)}.` : "No lock is needed yet.",
    pinned,
  };
}

async function eventFor(
  s: Services,
  look: PullLook,
  { name, selector, next, reason }: Command,
): Promise<Event | undefined> {
  const { holder } = look;
  if (name === "adopt") {
    const { locks } = await s.books.current();
    const others = Object.entries(locks).filter(([, lock]) => lock.holder !== holder);
    const stacks = select(
      selector,
      selectableByName(
        others.map(([, { stack }]) => stack),
        look.tree?.layout.stacks,
      ),
    );
    await clearTheWay(
      s,
      holder,
      others.flatMap(([key, { stack }]) => (stacks.includes(stack) ? key : [])),
    );
    const dependents = dependentsOf(look.tree?.layout.stacks ?? [], stacks).map(
      ({ lockKey, name }) => [lockKey, name] as const,
    );
    return { kind: "adopted", holder, stacks, dependents: Object.fromEntries(dependents) };
  }
  const stacks = await choose(s, look, selector);
  if (name === "abandon") return { kind: "abandoned", holder, stacks, reason };
  if (name !== "lock") return undefined;
  return {
    kind: "locked",
    holder,
    stacks: stacks.length < look.stacks.size ? stacks : undefined,
    next,
    reason: reason || undefined,
  };
}
