import { assertReadable } from "../../domain/rules/broken-rules.js";
import type { Command } from "../../domain/rules/commands.js";
import { isAnotherJobs } from "../../domain/rules/job-scope.js";
import { ignored, isRefused, refused, refusedFor, type Outcome } from "../../domain/rules/outcome.js";
import type { CommandRequest } from "../../domain/rules/request.js";
import { select } from "../../domain/rules/selection.js";
import { livingIn, type StackAtCommit } from "../../domain/stacks/at-commit.js";
import { prose } from "../../domain/text/prose.js";
import { quote } from "../../domain/text/quoting.js";
import { resolvePullRequest } from "../changes/pull-request/resolve.js";
import { withInitialised } from "../engine/initialised.js";
import type { DiscoveryPorts, Ports, SyncPorts } from "../ports.js";
import { refsOf, treeAt } from "../stacks/layouts.js";
import { reconcile } from "../sync/reconcile.js";
import { endDeadClaims } from "../sync/repair.js";
import { dirtyStackNamed } from "./dirty-stack.js";

/** Frees the backend's own lock. */
export async function unlockStateCommand(
  s: SyncPorts & DiscoveryPorts & Ports<"cancel" | "jobScope" | "pulls" | "runner">,
  request: CommandRequest,
  { selector, reason }: Command,
): Promise<Outcome> {
  assertReadable(s.rules);
  const [name = "", lock = ""] = selector.words;
  const found = await stackNamed(s, request, name);
  if (!found) return refusedFor({ cause: `${quote(name)} names several stacks.`, remedy: "Name one." });
  const { stack, tree } = found;
  const isOthers = !stack.sandbox && isAnotherJobs(s.jobScope, stack, tree.layout.stacks);
  if (isOthers) return ignored("This stack is another job's.");

  await endDeadClaims(s, (key) => key === stack.lockKey);
  const decision = await s.ledger.commit({
    kind: "state-unlocked",
    stack: stack.name,
    key: stack.lockKey,
    lock,
    reason,
  });
  await reconcile(s);
  if (decision.kind === "refused") return refused(decision.refusal);

  const failure = await withInitialised(s, { stack, tree }, { phase: "apply", title: "Unlock" }, (engine) =>
    engine.forceUnlock(lock),
  );
  if (failure)
    return refusedFor({
      cause: `${failure.cause}\n${failure.output.trim()}`,
      remedy: "Check the lock's id against the failed apply's report.",
    });
  const summary = `The backend's lock ${quote(lock)} on ${quote(stack.name)} is freed.`;
  return { result: "done", summary, reply: prose(summary) };
}

/** An open pull request's tree comes first, since it may be the only one with the stack. Undefined if several match. */
async function stackNamed(
  s: DiscoveryPorts & Ports<"defaultBranch" | "now" | "pulls" | "repository" | "runs">,
  request: CommandRequest,
  name: string,
): Promise<StackAtCommit | undefined> {
  const { pull } = request;
  const resolved = pull === undefined ? undefined : await resolvePullRequest(s, { ...request, pull });
  const change = isRefused(resolved) ? undefined : resolved;
  const tree = change?.tree ?? (await treeAt(s, s.defaultCommit, refsOf(s, s.defaultBranch)));
  const living = (wanted?: string) => livingIn(tree).find(({ stack }) => stack.name === wanted);
  const exact = living(name) ?? change?.stacks.get(name) ?? (await dirtyStackNamed(s, name));
  if (exact) return exact;
  const [only, ...more] = select({ words: [name] }, tree.layout.stacks);
  return more.length === 0 ? living(only) : undefined;
}
