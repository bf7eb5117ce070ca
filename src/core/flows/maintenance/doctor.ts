import { randomBytes } from "node:crypto";
import { readFirstAt } from "../../adapters/git/trees.js";
import type { Problem } from "../../domain/problem.js";
import { findingLines, renderFindingsTable, summariseFindings } from "../../domain/render/diagnosis.js";
import { explainObstacle } from "../../domain/render/merge-obstacles.js";
import { CREATE_KEY } from "../../domain/render/stack-status.js";
import { assertReadable } from "../../domain/rules/broken-rules.js";
import { gateName } from "../../domain/rules/gate.js";
import { obstaclesIn } from "../../domain/rules/merge-rules.js";
import type { Outcome } from "../../domain/rules/outcome.js";
import { namedDestinations, triggerProblems, type Finding } from "../../domain/setup/diagnosis.js";
import { quote } from "../../domain/text/quoting.js";
import { UserError } from "../../domain/user-error.js";
import type { Ports } from "../ports.js";
import { examine } from "./examine.js";

/** Tests planlock's assumptions about GitHub on the real repository. */
export async function doctor(
  s: Ports<
    | "artifacts"
    | "authoring"
    | "branchRules"
    | "defaultBranch"
    | "defaultCommit"
    | "job"
    | "keys"
    | "ledger"
    | "lockStore"
    | "log"
    | "probes"
    | "rules"
    | "runs"
    | "workspace"
  >,
  takesKey: boolean,
): Promise<Outcome> {
  assertReadable(s.rules);
  const branches = namedDestinations(s.rules, s.defaultBranch);
  const checks: [string, () => unknown][] = [
    ...s.probes
      .permissions(s.defaultCommit)
      .map(([permission, probe]): [string, () => unknown] => [`The token has ${permission}`, probe]),
    ["The token can start this workflow", () => s.runs.dispatch("status", undefined, s.defaultBranch)],
    ["The ledger can be written", () => s.ledger.commit({ kind: "write-tested" })],
    ["A losing push is refused", () => s.authoring.race(s.rules.locks.ledger_ref)],
    [`Locks can be shown as ${s.rules.locks.store}`, () => checkLockStore(s)],
    ["An artifact comes back as it was stored", () => checkArtifact(s)],
    ["The workflow has the triggers that it needs", () => checkTriggers(s, branches)],
    ...branches.map((branch): [string, () => unknown] => [
      `The gate is required on ${branch}`,
      () => checkGate(s, branch),
    ]),
    ...(s.rules.mode === "train" || s.rules.automerge.enabled ? branches : []).map(
      (branch): [string, () => unknown] => [`planlock may merge into ${branch}`, () => checkMerging(s, branch)],
    ),
  ];
  const key = "The encryption key seals and opens";
  const findings: Finding[] = [
    !s.keys && !takesKey
      ? { what: key, problems: [], skipped: "This action takes no key. A plan job without one says so." }
      : await examine(key, () => checkKey(s)),
  ];
  for (const [what, check] of checks) findings.push(await examine(what, check));

  const failed = findings.filter(({ problems }) => problems.length > 0);
  s.log.info(findingLines(findings).join("\n"));
  const summary = [summariseFindings(findings), ...findingLines(failed)].join("\n");
  return { result: failed.length > 0 ? "unhealthy" : "done", summary, reply: renderFindingsTable(findings) };
}

function checkKey({ keys }: Ports<"keys">): void {
  if (!keys) throw new UserError("This job has no encryption key, so no plan can be applied.", CREATE_KEY);
  keys.unseal(keys.seal("plan", randomBytes(32)));
}

async function checkLockStore({
  ledger,
  lockStore,
  job,
  defaultCommit,
}: Ports<"defaultCommit" | "job" | "ledger" | "lockStore">): Promise<void> {
  // A lock record without a ledger would look like a lost ledger. The trial record gets a future serial, so that other
  // runs leave it alone.
  const { sequence } = await ledger.current();
  if (sequence === 0) throw new UserError("There is no ledger yet.", "Mend the check of the ledger first.");
  const holder = `doctor:${job.run}`;
  await lockStore.show({ holder, serial: sequence + 100, stacks: { none: "no stack" } }, defaultCommit);
  const own = (await lockStore.list()).filter((record) => record.holder === holder);
  for (const record of own) await lockStore.retire(record);
  if (own.length === 0)
    throw new UserError(
      "A new lock record was not listed.",
      "Listings can lag: run this again. If it stays, choose the other `locks.store`.",
    );
}

async function checkArtifact({ artifacts }: Ports<"artifacts">): Promise<void> {
  const remedy = "Check the repository's artifact storage and retention.";
  const stored = (await artifacts.store("doctor", new Map([["random", randomBytes(1024)]]), 1))("random");
  artifacts.forget(stored);
  const { kind } = await artifacts.retrieve(stored);
  if (kind !== "found") throw new UserError(`An artifact of this run came back as ${kind}.`, remedy);
}

async function checkTriggers(
  { workspace, defaultCommit, runs }: Ports<"defaultCommit" | "runs" | "workspace">,
  branches: string[],
): Promise<Problem[]> {
  const path = `.github/workflows/${runs.workflow}`;
  const file = await readFirstAt(workspace.git, defaultCommit, [path]);
  if (!file)
    throw new UserError(
      `The default branch has no ${quote(path)}.`,
      "Merge the workflow: comments and wake-ups run it from there.",
    );
  return triggerProblems(path, file.bytes, branches);
}

async function checkGate(
  { branchRules, defaultBranch }: Ports<"branchRules" | "defaultBranch">,
  branch: string,
): Promise<void> {
  const gate = gateName(branch, defaultBranch);
  const required = await branchRules.requiredChecks(branch);
  if (!required)
    throw new UserError(`There is no branch ${quote(branch)}.`, "Create it, or take it out of `destination_branches`.");
  if (required.some((name) => name.toLowerCase() === gate.toLowerCase())) return;
  throw new UserError(
    `Nothing keeps a pull request from merging into ${quote(branch)} past its gate.`,
    `Require the status check ${quote(gate)} in a ruleset or in branch protection.`,
  );
}

async function checkMerging(
  { branchRules, rules }: Ports<"branchRules" | "rules">,
  branch: string,
): Promise<Problem[]> {
  const [{ method }, together, setting] =
    rules.mode === "train"
      ? [rules.train, rules.train.max_size, "train.method"]
      : [rules.automerge, 1, "automerge.method"];
  const obstacles = obstaclesIn(await branchRules.forMerging(branch), method, together);
  return obstacles.map((obstacle) => explainObstacle(obstacle, branch, setting));
}
