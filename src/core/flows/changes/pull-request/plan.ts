import type { Config } from "../../../domain/config/schema.js";
import { digestOf } from "../../../domain/digest.js";
import { stillUnchanged } from "../../../domain/ledger/assigning.js";
import { forecastsToWake } from "../../../domain/ledger/forecasts.js";
import type { Holder } from "../../../domain/ledger/holder.js";
import { explainUnseen } from "../../../domain/render/scopes.js";
import type { Command } from "../../../domain/rules/commands.js";
import { lockingFor } from "../../../domain/rules/locking.js";
import { isRefused, refused, type Outcome } from "../../../domain/rules/outcome.js";
import { WAKER, type PullWork } from "../../../domain/rules/request.js";
import { planResultOf } from "../../../domain/rules/result.js";
import { sharedGateOf } from "../../../domain/rules/shared-gate.js";
import { idleQueries } from "../../../domain/stacks/idle-queries.js";
import { problemProse, prose } from "../../../domain/text/prose.js";
import { quote } from "../../../domain/text/quoting.js";
import { deniedTo } from "../../access/permissions.js";
import { runPipeline } from "../../pipeline/pipeline.js";
import { recordChange, replanOf, type PlanOptions } from "../../pipeline/plan.js";
import { chooseAffected } from "../../pipeline/resolved.js";
import type { DiscoveryPorts, PipelinePorts, Ports, SyncPorts } from "../../ports.js";
import { followBase } from "../../sync/follow-base.js";
import { reconcile, reconcileWithCheck } from "../../sync/reconcile.js";
import { warnOf } from "../../sync/warnings.js";
import { automerge } from "./automerge.js";
import { ignoredIfElsewhere, resolvePullRequest, type ResolvedPullRequest } from "./resolve.js";

export interface PullPlan {
  kind: "plan";
  change: ResolvedPullRequest;
  plan: Required<PlanOptions>;
}

/** Resolves a pull request, and works out which of its stacks to plan. `mayLock` is false where another step locks. */
export async function preparePlan(
  s: SyncPorts & DiscoveryPorts & Ports<"keys" | "pulls">,
  request: PullWork,
  command: Command | undefined,
  mayLock: boolean,
): Promise<PullPlan | Outcome> {
  const change = await resolvePullRequest(s, request, command);
  if (isRefused(change)) return change;
  const elsewhere = await ignoredIfElsewhere(s, change);
  if (elsewhere) return elsewhere;

  // A push keeps plans that are still fresh. A command, a hand-over of locks and a re-run always plan again.
  const everything = s.job.attempt > 1 ? [...change.stacks.keys()] : undefined;
  const chosen = command ? await chooseAffected(s, change, command.selector) : everything;
  const isWakeUp = command && request.actor === WAKER;
  const spared = isWakeUp
    ? stillUnchanged(await s.ledger.current(), change.holder, change.affected ?? [], s.now())
    : [];
  const forecasts = isWakeUp ? forecastsToWake(await s.ledger.current(), change.holder, s.now()) : undefined;
  const stacks = chosen?.filter((name) => forecasts?.includes(name) ?? !spared.includes(name));
  const destroy = command?.name === "destroy";
  const kept = stacks?.find((name) => destroy && !change.stacks.get(name)?.deleted);
  if (kept !== undefined) return refused({ kind: "not-deleted", stack: kept });

  for (const { file, line, message } of [...s.rules.warnings, ...(change.tree?.layout.warnings ?? [])].slice(0, 10)) {
    s.log.info(`Note on ${quote(line ? `${file}:${line}` : file)}: ${message}`);
  }
  await tellOfIdleQueries(s, change).catch(warnOf(s));
  const denied = await deniedTo(
    s,
    request.actor === WAKER ? change.details.diff.by : request.actor,
    "plan",
    change,
    stacks,
  );
  if (denied.length > 0) {
    // The head is recorded all the same, so that the gate says that it has no plan.
    await recordChange(s, change, "keep");
    await reconcile(s, change.holder);
    return refused(...denied);
  }
  const locking = mayLock ? lockingFor(s.rules, change.details, change.pull.byBot) : "keep";
  const options = command && request.actor !== WAKER ? command.options : "owed";
  const replan = replanOf(s, { stacks, destroy, options, checksFirst: locking === "take" });
  return { kind: "plan", change, plan: { locking, replan } };
}

/** Such a pull request affects no stack, so no plan would show its mistake. */
async function tellOfIdleQueries(s: Ports<"comments" | "rules">, { tree, pull }: ResolvedPullRequest): Promise<void> {
  if (!tree) return;
  const { config, links, warnings } = tree.layout;
  const idleIn = (rules: Config) => idleQueries(rules, [...links.values()]);
  const added = idleIn(config).filter(
    (text) => !idleIn(s.rules).includes(text) && warnings.some(({ message }) => message === text),
  );
  if (added.length > 0)
    await s.comments.reply(
      pull.number,
      `idle-${digestOf(added).slice(0, 8)}`,
      `> [!WARNING]\n> ${prose(added.slice(0, 10).join(" "))}`,
    );
}

export async function planPull(s: PipelinePorts, { change, plan }: PullPlan): Promise<Outcome> {
  const report = async () => {
    // The base may have moved meanwhile, and the run of that push may have come too early to see this pull request.
    await followBase(s, change.baseRef, { only: change.holder });
    return publishPlans(s, change.holder, change.details.automatic);
  };
  return runPipeline(s, { change, plan, report });
}

/** Publishes a pull request's plans, and merges it if it needs no apply and `automerge` is on. */
export async function publishPlans(
  s: SyncPorts & DiscoveryPorts & Ports<"cancel" | "pulls">,
  holder: Holder,
  automatic: boolean,
): Promise<Outcome> {
  const { view, verdict, ...shown } = await reconcileWithCheck(s, holder);

  if (s.cancel.aborted) return { ...shown, result: "interrupted" };
  if (verdict.kind === "problem") return { ...refused(verdict.problem), page: shown.page, shown: automatic };
  const result = planResultOf(view);
  // A scope without stacks has no comment in which to say what the gate waits for.
  const { holdup } = sharedGateOf(view);
  if (holdup?.kind === "unseen" && view.stacks.length === 0 && !automatic)
    return { ...shown, result, reply: problemProse(explainUnseen(holdup.scope)) };
  return { ...shown, ...(result === "no-changes" && (await automerge(s, view))), result };
}
