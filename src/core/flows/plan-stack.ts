import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { StepOptions } from "../adapters/engine/engine.js";
import { ProgramFailed } from "../adapters/engine/shell.js";
import { packBundle } from "../adapters/vault/bundle.js";
import { changeTimes, readCarried } from "../adapters/vault/carried-files.js";
import type { Keyring } from "../adapters/vault/keyring.js";
import type { Placed } from "../domain/ledger/sightings.js";
import type { Unsaved } from "../domain/ledger/state.js";
import { filesToCarry, NEVER_CARRIED } from "../domain/plan/generated.js";
import { BUNDLE_FORMAT } from "../domain/plan/manifest.js";
import { stringsIn, type Plan } from "../domain/plan/parse.js";
import { buildReport, type PlanReport } from "../domain/plan/report.js";
import type { StackResult } from "../domain/plan/results.js";
import { secretsIn } from "../domain/plan/secrets.js";
import { hasCaughtUp, versionOfState } from "../domain/plan/state-version.js";
import { names, quote } from "../domain/render/prose.js";
import { explainStanding } from "../domain/render/standings.js";
import { UserError } from "../domain/user-error.js";
import { fingerprintContext } from "./fingerprint-context.js";
import type { Services } from "./services.js";
import { StackSession, type Whereabouts } from "./stack-session.js";
import type { Steps } from "./steps.js";

/** A plan made with one of these covers less than the stack, or does other than the code says. */
const PARTIAL = /(?:^|[\s'"])--?(target|target-file|exclude|exclude-file|destroy|refresh-only|invoke)(?=[=\s]|$)/;

export interface PlanOrder extends Placed {
  pull: number;
  head: string;
  base: string;
  /** Absent for a speculative plan. */
  sealWith?: Keyring;
  unsaved?: Unsaved;
}

export interface PlannedStack {
  result: StackResult;
  identity?: string;
  sealed?: Buffer;
  restored: boolean;
}

interface Made {
  plan: Plan;
  report: PlanReport;
  where: Whereabouts;
  /** Files that the plan wrote where git does not look. */
  written: string[];
}

export async function planStack(s: Services, order: PlanOrder, hooks: Steps): Promise<PlannedStack> {
  const session = await StackSession.open(s, order.stack, hooks);
  const planned: Omit<PlannedStack, "result"> & { made?: Made } = { restored: false };

  await session.steps.run(order.stack.steps.plan, {
    init: session.init,
    plan: async (options) => {
      const where = await session.whereabouts();
      planned.identity = where.identity;
      if (order.unsaved) await assertRestored(session, order.unsaved);
      planned.restored = true;
      planned.made = await makePlan(s, session, order.deleted, where, options);
    },
  });
  const { made, ...rest } = planned;
  await session.steps.attempt(async () => {
    if (made?.report.summary.hasChanges && order.sealWith)
      rest.sealed = await seal(s, session, order, made, order.sealWith);
  });
  session.flush();

  const { failure, notes } = session.steps;
  return { ...rest, result: { format: 1, report: made?.report, failure, notes } };
}

async function assertRestored(session: StackSession, unsaved: Unsaved): Promise<void> {
  const engine = await session.engine();
  if (hasCaughtUp(versionOfState(await engine.pullState()), unsaved)) return;
  const { cause, remedy } = explainStanding({ kind: "unsaved", unsaved }, [session.stack.name]);
  throw new UserError(cause, remedy);
}

async function makePlan(
  s: Services,
  session: StackSession,
  destroy: boolean,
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

  const engine = await session.engine();
  const unseen = () => changeTimes(engine.workDir, engine.workDir === shell.cwd ? ".terraform/modules" : ".");
  const before = await unseen();
  const { code, stdout, stderr } = await engine.plan(planFile, destroy, options);

  // A failed plan may leave a file, which tells the secrets that its errors could quote.
  const plan = existsSync(planFile) ? await engine.show(planFile, options.env) : undefined;
  if (plan) shell.keepSecret(secretsIn(plan));
  if (code !== 0 || !plan || plan.errored) throw new ProgramFailed(`\`${engine.name} plan\` failed.`, stderr);
  shell.note(stdout.toString());

  const keyed = s.keys && { key: s.keys.fingerprintKey(), context: await fingerprintContext(session, where) };
  const report = buildReport(plan, stdout.toString(), shell.scrubber, keyed);
  if (report.summary.unsupported.length > 0) {
    throw new UserError(
      `The plan of ${quote(stack.name)} has changes that planlock cannot show for review: ${names(report.summary.unsupported)}.`,
      "Upgrade planlock, or use a version of the engine that it knows.",
    );
  }
  const written = [...(await unseen())].flatMap(([path, time]) => (before.get(path) === time ? [] : path));
  return { plan, report, where, written };
}

async function seal(s: Services, session: StackSession, order: PlanOrder, made: Made, keys: Keyring): Promise<Buffer> {
  const { stack, pull, head, base } = order;
  const { root } = s.workspace;
  const engine = await session.engine();
  const named = stringsIn(made.plan);
  const generated = filesToCarry(await s.workspace.uncommitted(NEVER_CARRIED), stack, named, root);
  const lockFile = await readCarried("workspace", engine.workDir, [".terraform.lock.hcl"]);
  const files = [
    ...(await readCarried(
      "workspace",
      root,
      generated.filter((path) => !path.endsWith(".terraform.lock.hcl")),
    )),
    ...lockFile.map((file) => ({ ...file, path: join(stack.dir, file.path) })),
    ...(await readCarried("engine", engine.workDir, made.written)),
  ];
  const manifest = {
    format: BUNDLE_FORMAT,
    ...{ repository: s.slug, pull, stack: stack.name, head, base, inputs: stack.inputs },
    workspace: made.where.workspace,
    backend: made.where.backend,
    engine: `${engine.name} ${engine.version}`,
    root: [...named].some((text) => text.includes(root)) ? root : undefined,
    key: keys.fingerprintKey().id,
  } as const;
  return keys.seal("plan", packBundle({ manifest, plan: await readFile(session.planFile), files }));
}
