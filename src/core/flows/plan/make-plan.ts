import { existsSync } from "node:fs";
import { relative } from "node:path";
import { mockedIn, type StepOptions } from "../../adapters/engine/engine.js";
import { ProgramFailed } from "../../adapters/engine/shell.js";
import { changeTimes } from "../../adapters/vault/carried-files.js";
import { driftIn, REFRESH_ONLY, withRefreshAsChanges, type Drift } from "../../domain/plan/drift.js";
import type { PolicyVerdict } from "../../domain/plan/policy.js";
import { buildReport, digestOfChanges, type PlanReport } from "../../domain/plan/report.js";
import type { RollbackVerdict } from "../../domain/plan/rollback.js";
import { secretsIn } from "../../domain/plan/secrets.js";
import { names, quote } from "../../domain/render/prose.js";
import { UserError } from "../../domain/user-error.js";
import { fingerprintContext } from "../engine/fingerprint-context.js";
import { assertInSandbox, assertPlannedInSandbox } from "../engine/sandbox-session.js";
import { StackSession, type Whereabouts } from "../engine/stack-session.js";
import type { Services } from "../services.js";
import { judgePolicies } from "./policies.js";
import type { Sealable } from "./seal-plan.js";

/** A plan made with one of these covers less than the stack, or does other than the code says. */
const PARTIAL = /(?:^|[\s'"])--?(target|target-file|exclude|exclude-file|destroy|refresh-only|invoke)(?=[=\s]|$)/;

/** Terragrunt copies and may initialise again before a plan. What that writes holds this runner's paths and credentials. */
const BOOKKEEPING = /(^|\/)\.terragrunt-[^/]*$|^\.terraform\/(terraform\.tfstate|environment)$/;

export interface Made extends Sealable {
  report: PlanReport;
  summary: string;
  drift?: Drift;
  policy?: PolicyVerdict;
  rollback?: RollbackVerdict;
  /** The units whose mock outputs stood in for real ones. */
  mocked: string[];
}

/** Runs the engine's plan, and reads it. */
export async function makePlan(
  s: Services,
  { session, deleted, flags }: { session: StackSession; deleted: boolean; flags: string[] },
  where: Whereabouts,
  options: StepOptions,
): Promise<Made> {
  const { shell, planFile, stack } = session;
  const env = { ...shell.env, ...options.env };
  const partial = PARTIAL.exec([...options.args, env.TF_CLI_ARGS, env.TF_CLI_ARGS_plan].join(" "));
  if (partial) {
    throw new UserError(
      `A plan made with \`-${partial[1] ?? ""}\` is no evidence for the whole stack.`,
      "Remove it from `extra_args` and `TF_CLI_ARGS`.",
    );
  }

  await assertInSandbox(session, options.env);
  const engine = await session.engine();
  const unseen = () => changeTimes(engine.workDir, engine.workDir === shell.cwd ? ".terraform/modules" : ".");
  const before = await unseen();
  const { code, stdout, stderr } = await engine.plan(planFile, deleted, {
    ...options,
    args: [...options.args, ...flags],
  });

  // A failed plan may leave a file, which tells the secrets that its errors could quote.
  const { plan, json = "" } = existsSync(planFile) ? await engine.show(planFile, options.env) : {};
  if (plan) shell.keepSecret(secretsIn(plan));
  if (code !== 0 || !plan || plan.errored) throw new ProgramFailed(`\`${engine.name} plan\` failed.`, stderr);
  await assertPlannedInSandbox(session);
  shell.note(stdout.toString());

  const keyed = { key: s.keys?.fingerprintKey(), context: await fingerprintContext(s, session, where, flags) };
  const reviewed = withRefreshAsChanges(plan, flags);
  const report = buildReport(reviewed, stdout.toString(), shell.scrubber, keyed);
  const { scrubber, discreet } = shell;
  const drift = driftIn(reviewed, { scrubber, discreet, refreshOnly: flags.includes(REFRESH_ONLY) });
  if (report.summary.unsupported.length > 0) {
    throw new UserError(
      `The plan of ${quote(stack.name)} has changes that planlock cannot show for review: ${names(report.summary.unsupported)}.`,
      "Upgrade planlock, or use a version of the engine that it knows.",
    );
  }
  const written = [...(await unseen())].flatMap(([path, time]) =>
    before.get(path) === time || BOOKKEEPING.test(path) ? [] : path,
  );
  const policy = report.summary.hasChanges ? await judgePolicies(s, session, json) : undefined;
  // A destroy uses no inputs, and its upstream may be gone already.
  const mocked = deleted ? [] : mockedIn(stderr).map((dir) => relative(s.workspace.root, dir) || ".");
  return {
    plan,
    json,
    report,
    summary: digestOfChanges(reviewed),
    drift,
    policy,
    where,
    written,
    mocked: mocked.filter((dir) => stack.readsOutputsOf.includes(dir)),
  };
}
