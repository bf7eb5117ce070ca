import type { Issue } from "../../../adapters/github/issues.js";
import { isDestination } from "../../../domain/config/branches.js";
import { matchesQuery, parseTagQuery } from "../../../domain/config/tag-query.js";
import { digestOf } from "../../../domain/digest.js";
import { obstacleTo } from "../../../domain/ledger/drift.js";
import { changeIdOf, type Holder } from "../../../domain/ledger/holder.js";
import { isParked } from "../../../domain/ledger/runs.js";
import { hasInputsOfOtherBranch, isAnothersBranch } from "../../../domain/ledger/scope-branches.js";
import { otherScopes } from "../../../domain/ledger/seats.js";
import type { Ledger } from "../../../domain/ledger/state.js";
import { renderHealth, renderOverflow, summariseHealth } from "../../../domain/render/drift-health.js";
import { renderGone } from "../../../domain/render/drift-issue.js";
import { needsAttention, resultOfDrift, type Health } from "../../../domain/rules/drift-news.js";
import type { Done } from "../../../domain/rules/outcome.js";
import type { DriftRequest } from "../../../domain/rules/request.js";
import { shareOf } from "../../../domain/stacks/shard.js";
import { code } from "../../../domain/text/markdown.js";
import { quote } from "../../../domain/text/quoting.js";
import { UserError } from "../../../domain/user-error.js";
import type { EnginePorts, Ports } from "../../ports.js";
import { scopeOf } from "../../stacks/layouts.js";
import { showOutsideFoundHere } from "../../sync/outside-issues.js";
import { holderIn, topicOf, unlessIssuesOff } from "../../sync/threads.js";
import { closeDriftIssue, keepDriftIssues, type IssuePorts } from "./issues.js";
import { planForDrift, recordDrift, resolveDeployed, type Deployed, type Target } from "./plans.js";

/**
 * Plans a deployed branch and keeps the drift issues. It leaves the outbox alone: a wake-up goes to the workflow that
 * sends it, and the drift workflow cannot plan a pull request.
 */
export async function checkDrift(
  s: EnginePorts & IssuePorts & Ports<"now" | "results">,
  request: DriftRequest,
): Promise<Done> {
  const { branch = s.defaultBranch, refreshOnly, cap, query, shard } = request;
  if (!isDestination(s.rules, branch, s.defaultBranch)) {
    throw new UserError(
      `${quote(branch)} is not a deployed branch.`,
      "Give the `branch` input one that `destination_branches` lists.",
    );
  }
  const ledger = await s.ledger.current();
  if (isAnothersBranch(ledger, branch) || hasInputsOfOtherBranch(ledger, branch)) {
    throw new UserError(
      `The workflow that has this check's inputs filters ${quote(branch)} out.`,
      "Give the `branch` input the branch that it deploys.",
    );
  }
  const deployed = await resolveDeployed(s, branch);
  const due: Target[] = [];
  const skipped: Health[] = [];
  for (const target of choose(deployed, request)) {
    const { holder, key, stack } = target;
    const obstacle = obstacleTo(deployed.ledger, target);
    if (isParked(deployed.ledger, key)) skipped.push({ stack: stack.name, holder, status: "parked" });
    else if (!obstacle) due.push(target);
    else skipped.push({ stack: stack.name, holder, status: "skipped", obstacle, stats: deployed.ledger.stats?.[key] });
  }

  const planned = await planForDrift(s, deployed, due, refreshOnly);
  const issues = await s.issues.list().catch(unlessIssuesOff);
  const parked = skipped.filter(({ status }) => status === "parked");
  const gone = [...(shard.index === 1 ? await goneFrom(s, deployed, issues ?? []) : []), ...parked];
  // The issues close before the ledger forgets their stacks, or a run that died here would leave them open for good.
  for (const { holder, stack } of gone)
    await closeDriftIssue(
      s,
      issues?.findLast(({ marker }) => marker === topicOf(holder)),
      parked.some((each) => each.holder === holder)
        ? `${code(stack)} is parked, so it has no drift.`
        : renderGone(stack),
    );
  const options = { refreshOnly, scheduled: true, gone: gone.map(({ holder }) => holder) };
  const checked = await recordDrift(s, deployed, planned, options);

  if (issues) {
    const rest = await keepDriftIssues(s, deployed, checked, issues, cap);
    const topic = `drift-rest-${digestOf([branch, query, shard, scopeOf(s)]).slice(0, 16)}`;
    const listing = rest.length > 0 && (await s.issues.keep(topic, renderOverflow(rest, cap, s.links.log)));
    if (listing) for (const health of rest) health.issue = listing;
    else
      await closeDriftIssue(
        s,
        issues.findLast(({ marker }) => marker === topic),
        "No stack is left without an issue of its own.",
      );
  } else s.log.warn("This repository has issues switched off, so drift is reported only in the job's summary.");
  await showOutsideFoundHere(s);
  return resultOfCheck(s, branch, [...checked, ...skipped]);
}

function choose({ targets, branch }: Deployed, { query, shard }: DriftRequest): Target[] {
  const parsed = parseTagQuery(query);
  const matching = targets.filter(({ stack }) => matchesQuery(parsed, stack));
  // A check that matches no stack must not look like a clean check.
  if (matching.length === 0) {
    throw targets.length > 0
      ? new UserError(`No stack of ${quote(branch)} matches ${quote(query)}.`, "Correct the `tag-query` input.")
      : new UserError(`${quote(branch)} has no stack to check.`, "Give the inputs with which it is planned.");
  }
  return shareOf(
    matching.map((target) => ({ ...target, name: target.stack.name })),
    shard,
  );
}

/**
 * The stacks that earlier checks with these inputs saw, and that the branch no longer has. An issue whose check was lost
 * with the ledger counts too: if another workflow has its stack, that one's next check opens it again.
 */
async function goneFrom(
  s: Ports<"inputs" | "ledger">,
  { ledger, branch, targets }: Deployed,
  issues: Issue[],
): Promise<{ holder: string; stack: string }[]> {
  const present = new Set(targets.map(({ holder }) => holder));
  // While there was one scope, it also kept the checks with other inputs. Those now have their own.
  const isShared = !otherScopes(ledger).some(({ deployed }) => deployed);
  const checked = Object.entries(ledger.drift ?? {}).filter(
    ([, { scope }]) => !isShared || scope === digestOf(scopeOf(s)),
  );
  const unchecked = (among: Ledger) =>
    issues.flatMap((issue) => (issue.open && holderIn(issue)) || []).filter((holder) => !among.drift?.[holder]);
  const isCandidate = (holder: Holder) => changeIdOf(holder)?.kind === "drift" && !present.has(holder);
  // A check is recorded before its issue is opened, so the ledger must be newer than the list of issues.
  const lost = unchecked(ledger).some(isCandidate) ? unchecked(await s.ledger.read()) : [];
  return [...checked.map(([holder]) => holder), ...lost].flatMap((holder) => {
    const changeId = changeIdOf(holder);
    const isOurs = changeId?.kind === "drift" && changeId.branch === branch;
    return isOurs && !present.has(holder) && !(holder in ledger.lockRecords) ? { holder, stack: changeId.stack } : [];
  });
}

function resultOfCheck(s: Ports<"links" | "now">, branch: string, all: Health[]): Done {
  const named = (...statuses: Health["status"][]) =>
    all.flatMap(({ status, stack }) => (statuses.includes(status) ? stack : [])).sort();
  const [drifted, failed] = [named("drifted", "unapplied"), named("failed")];
  const issues = new Set(all.filter(needsAttention).flatMap(({ issue }) => issue ?? []));
  return {
    result: resultOfDrift(all),
    summary: summariseHealth(all, branch),
    page: renderHealth(all, branch, s.now(), s.links.issue),
    outputs: {
      drifted: JSON.stringify(drifted),
      failed: JSON.stringify(failed),
      skipped: JSON.stringify(named("skipped", "overtaken")),
      issues: JSON.stringify([...issues].sort((a, b) => a - b).map(s.links.issue)),
      news: String(all.some(({ isNew }) => isNew)),
    },
  };
}
