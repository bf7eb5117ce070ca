import type { PullRequest } from "../../../adapters/github/pulls.js";
import { sha256 } from "../../../domain/digest.js";
import { holderFor, holderOf } from "../../../domain/ledger/holder.js";
import { isSettled } from "../../../domain/ledger/stack-status.js";
import { viewOf } from "../../../domain/ledger/view.js";
import { renderSandbox } from "../../../domain/render/sandbox.js";
import type { Command } from "../../../domain/rules/commands.js";
import { refused, refusedFor, type Outcome, type Refused } from "../../../domain/rules/outcome.js";
import { WAKER } from "../../../domain/rules/request.js";
import { select } from "../../../domain/rules/selection.js";
import type { LayoutAtCommit } from "../../../domain/stacks/at-commit.js";
import { maySandbox } from "../../../domain/stacks/sandbox.js";
import { moment, names, prose } from "../../../domain/text/prose.js";
import { deniedTo } from "../../access/permissions.js";
import { applyCleared, type Progress } from "../../pipeline/apply.js";
import { unreviewed } from "../../pipeline/apply-layers.js";
import { observeAndPlan, replanOf } from "../../pipeline/plan.js";
import { causesOf } from "../../pipeline/report.js";
import {
  resolvePullRequest,
  type PullWork,
  type ResolvedChange,
  type ResolvedPullRequest,
} from "../../pipeline/resolved.js";
import type { Services } from "../../ports.js";
import { layoutAt } from "../../stacks/discover.js";
import { resultAt } from "../../sync/publish.js";
import { reconcile } from "../../sync/reconcile.js";
import { endDeadClaims } from "../../sync/repair.js";
import { resolveSandbox, type SandboxSpec } from "./resolve.js";

/** A person asks for a sandbox or for its end. A wake-up only brings one in line with its pull request and the clock. */
export async function sandboxCommand(s: Services, request: PullWork, command: Command): Promise<Outcome> {
  const holder = holderFor("sandbox", holderOf(request.pull));
  await endDeadClaims(s, (_, owner) => owner === holder);
  const pull = await s.pulls.get(request.pull);
  const exists = (await s.books.current()).pulls[holder]?.state === "open";
  if (!exists && request.actor === WAKER) return { result: "ignored", summary: "The sandbox is gone already." };
  if (!exists && (command.undo || pull.state !== "open")) return refused({ kind: "no-sandbox", stacks: [] });

  const spec = await specOf(s, request, pull, command);
  if ("refusals" in spec) return spec;
  const change = await resolveSandbox(s, pull, spec);
  const planned = await observeAndPlan(s, change, "take", replanOf(s, { destroy: true }));
  if (planned.kind === "refused") return refused(planned.refusal);

  const isCurrent = async () => spec.stacks.length === 0 || (await s.pulls.get(pull.number)).state === "open";
  const outcome = await report(
    s,
    change,
    pull,
    spec,
    await applyCleared(s, { change, reviewer: unreviewed, exception: "sandbox", isCurrent }),
  );
  // A renewal changes no comment, and would otherwise get no answer.
  const renewed = "result" in outcome && outcome.result === "no-changes" && request.actor !== WAKER;
  return renewed ? { ...outcome, reply: prose(outcome.summary) } : outcome;
}

async function specOf(
  s: Services,
  request: PullWork,
  pull: PullRequest,
  { selector, undo }: Command,
): Promise<SandboxSpec | Refused> {
  const known = (await s.books.current()).pulls[holderFor("sandbox", holderOf(pull.number))];
  const { stacks: kept = [], expires = 0 } = (known?.state === "open" ? known.sandbox : undefined) ?? {};
  const woken = request.actor === WAKER;
  if (undo && Object.values(selector).flat().length > 0) {
    return refusedFor({
      cause: "`--destroy` destroys every copy that this pull request has, and takes no stacks.",
      remedy: "Comment `planlock sandbox --destroy`.",
    });
  }
  if (undo || pull.state !== "open" || (woken && (expires <= s.now() || kept.length === 0)))
    return { stacks: [], expires };

  const change = await resolvePullRequest(s, request);
  if ("refusals" in change) return change;
  if (!change.tree) return change.survey.problem ? refusedFor(change.survey.problem) : refused({ kind: "moved" });
  const allowed = maySandbox(
    s.rules,
    (await layoutAt(s, s.defaultCommit, { ...change.survey, ...change.facts })).stacks,
  );
  const asked = woken ? [] : askedFor(change, change.tree, selector, allowed);
  const forbidden = asked.filter((name) => !allowed.includes(name));
  if (forbidden.length > 0 || (!woken && asked.length + kept.length === 0))
    return refused({ kind: "no-sandbox", stacks: forbidden });

  const stacks = [...new Set([...kept, ...asked])].filter((name) => allowed.includes(name));
  const { tree } = change;
  const placed = new Map(tree.layout.stacks.map((stack) => [stack.name, { stack, tree, deleted: false }]));
  const denied = await deniedTo(s, woken ? change.diff.by : request.actor, "plan", { stacks: placed }, stacks);
  if (denied.length > 0) return refused(...denied);
  return { stacks, tree, base: change.survey.base, expires: woken ? expires : s.now() + s.rules.sandbox.ttl };
}

function askedFor(
  { stacks }: ResolvedPullRequest,
  { layout }: LayoutAtCommit,
  selector: Command["selector"],
  allowed: string[],
): string[] {
  const chooses = Object.values(selector).flat().length > 0;
  return chooses ? select(selector, layout.stacks) : [...stacks.keys()].filter((name) => allowed.includes(name));
}

async function report(
  s: Services,
  change: ResolvedChange,
  pull: PullRequest,
  { expires }: SandboxSpec,
  { results, reasons }: Progress,
): Promise<Outcome> {
  const { holder, survey } = change;
  const stacks = viewOf(await s.books.current(), holder, s.now())?.stacks ?? [];
  const left = stacks.filter(({ status }) => !isSettled(status));
  const orphaned = survey.problem !== undefined || left.some(({ entry }) => entry.presence === "deleted");
  const failures = results.flatMap(({ stack, failure }) =>
    failure ? { cause: `${stack}: ${failure.cause}`, remedy: `#${pull.number} has the details.` } : [],
  );
  const retry = {
    cause: "The sweep tries again, and so does `planlock sandbox --destroy` on the pull request.",
    remedy: "",
  };
  await s.books.commit({
    kind: "delivered",
    holder,
    outstanding: orphaned ? [...causesOf(s, reasons), ...failures.slice(0, 3), retry] : undefined,
  });
  await reconcile(s, holder);

  const changed = stacks.filter(
    (stack) =>
      left.includes(stack) ||
      stack.entry.presence === "deleted" ||
      results.some((result) => result.stack === stack.entry.name),
  );
  for (const { entry, status } of changed) {
    const applied = results.find(({ stack }) => stack === entry.name);
    const planned = entry.plan && (await resultAt(s, entry.plan.report));
    const page = {
      entry,
      status,
      expires,
      head: pull.head,
      outputs: applied?.outputs,
      failure: applied?.failure ?? planned?.failure,
      denials: planned?.policy?.denials,
    };
    await s.comments.keep(pull.number, `sandbox-${sha256(entry.name).slice(0, 8)}`, renderSandbox(page));
  }

  if (survey.problem) return refusedFor(survey.problem);
  if (reasons.length > 0) return refused(...reasons);
  if (left.length > 0)
    return {
      result: failures.length > 0 ? "apply-failed" : "plan-failed",
      summary: `The sandbox ${names(left.map(({ entry }) => entry.name))} could not be ${orphaned ? "destroyed, and still exists" : "brought up to date"}.`,
    };
  if (stacks.every(({ entry }) => entry.presence === "deleted"))
    return { result: "done", summary: "The sandbox is destroyed." };
  const summary = `The sandbox is up to date, and lives until ${moment(expires)}.`;
  return { result: results.length > 0 ? "applied" : "no-changes", summary };
}
