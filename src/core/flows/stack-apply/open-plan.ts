import { writeFile } from "node:fs/promises";
import type { ApplyVariables } from "../../adapters/engine/engine.js";
import { PLAN_JSON, unpackBundle, type Bundle } from "../../adapters/vault/bundle.js";
import type { Keyring } from "../../adapters/vault/keyring.js";
import { retrievePlan, type SealedPlan } from "../../adapters/vault/pieces.js";
import { allDone } from "../../domain/all-done.js";
import type { Step } from "../../domain/config/schema.js";
import type { Holder } from "../../domain/ledger/holder.js";
import type { PlanRecord } from "../../domain/ledger/stack-record.js";
import { withRefreshAsChanges } from "../../domain/plan/drift.js";
import { hasCheckBlocks } from "../../domain/plan/failed-checks.js";
import { fingerprintUnder } from "../../domain/plan/fingerprint.js";
import { Inventories } from "../../domain/plan/inventory.js";
import { addressesAtStake, AtStake } from "../../domain/plan/made-changes.js";
import { assertMadeFor, PLAN_AGAIN } from "../../domain/plan/manifest.js";
import { digestOfChanges } from "../../domain/plan/report.js";
import { publicNamesIn, summarise, type PlanSummary } from "../../domain/plan/summary.js";
import { OBEY_POLICY } from "../../domain/render/stack-status.js";
import { isPublishedPlan } from "../../domain/rules/reviewed.js";
import type { LayoutAtCommit } from "../../domain/stacks/at-commit.js";
import type { Stack } from "../../domain/stacks/stack.js";
import { names, quote } from "../../domain/text/quoting.js";
import { UserError } from "../../domain/user-error.js";
import { fingerprintContext } from "../engine/fingerprint-context.js";
import { splitAtInit } from "../engine/initialised.js";
import { learnFromPlan } from "../engine/learn-secrets.js";
import { inventoriesIn } from "../engine/read-state.js";
import { StackSession } from "../engine/stack-session.js";
import type { Steps } from "../engine/steps.js";
import type { Ports } from "../ports.js";
import { judgePolicies } from "../stack-plan/policies.js";
import { assertSameSources } from "./fetched-sources.js";
import { assertEphemeralGiven, variablesForApply } from "./planned-variables.js";
import { enterPlannedWorkspace } from "./planned-workspace.js";
import { envOfApplyStep, remakePlan, whyRemake } from "./remake-plan.js";

/** A saved plan that has been checked, in an initialised directory. */
export interface Opened {
  session: StackSession;
  bundle: Pick<Bundle, "manifest" | "files">;
  /** The bundle as it was stored. */
  sealed: SealedPlan;
  summary: PlanSummary;
  /** The state before the apply. Empty before the first. */
  backup: string;
  /** The same, for the ledger. Absent for a sandbox. */
  inventories?: Inventories;
  atStake?: AtStake;
  /** The steps that wait for the claim. */
  rest: Step[];
  variables: ApplyVariables;
  /** The apply judges the plan's `check` blocks again. */
  hasChecks: boolean;
}

interface Opening {
  stack: Stack;
  tree: LayoutAtCommit;
  holder: Holder;
  plan: PlanRecord;
  flags?: string[];
  breakGlass?: boolean;
}

const UNAVAILABLE = {
  missing: "is missing: its artifact has been deleted",
  expired: "has expired with its artifact",
  altered: "has been altered since it was recorded",
};

/** Does all that can fail before the plan is claimed. Any failure is left in the session's steps. */
export async function openPlan(
  s: Ports<"artifacts" | "env" | "log" | "rules" | "runner" | "workspace">,
  keys: Keyring,
  { stack, tree, holder, plan, flags, breakGlass }: Opening,
  hooks: Steps,
): Promise<Opened | StackSession> {
  const session = await StackSession.open(s, { stack, tree }, "apply", hooks);
  const { steps, shell } = session;
  const [prepare, rest] = splitAtInit(stack.steps.apply, "apply");
  const found: Partial<Opened> = {};

  await steps.attempt(() => s.workspace.assertComplete({ stack, tree }));
  await steps.attempt(async () => {
    const retrieved = plan.bundle
      ? await retrievePlan(s.artifacts, keys, plan.bundle, (entry) => entry !== PLAN_JSON)
      : ({ kind: "missing" } as const);
    if (retrieved.kind !== "found")
      throw new UserError(`The saved plan of ${quote(stack.name)} ${UNAVAILABLE[retrieved.kind]}.`, PLAN_AGAIN);
    const { plan: planned, ...bundle } = unpackBundle(retrieved.entries);
    const { root } = s.workspace;
    assertMadeFor(bundle.manifest, {
      repository: s.runner.slug,
      holder,
      stack: stack.name,
      head: plan.head,
      base: plan.base,
      inputs: stack.inputs,
      root,
    });
    await writeFile(session.planFile, planned);
    // `init` may need these files. The others go where the engine runs, once `init` has prepared that folder.
    const early = bundle.files.filter(({ from }) => from !== "engine");
    await s.runner.carrier.withFiles(early, shell.cwd, () => Promise.resolve());
    session.plannedWith = { engine: bundle.manifest.engine, varFiles: bundle.manifest.making?.varFiles };
    Object.assign(found, { bundle, sealed: retrieved.sealed });
  });
  await steps.run(prepare, { init: session.init });

  const { bundle } = found;
  await steps.attempt(async () => {
    if (!bundle) return;
    const engine = await session.engine();
    const where = await session.stateLocation();
    assertMadeFor(bundle.manifest, { ...where, engine: `${engine.name} ${engine.version}` });

    await assertSameSources(session, bundle.manifest);
    await enterPlannedWorkspace(session);
    // Both only read: one waits for the backend while the other loads the providers.
    const [backup, original] = await allDone(engine.pullState(), engine.show(session.planFile, {}));
    await learnFromPlan(session, original.plan, envOfApplyStep(session), backup);
    const variables = await variablesForApply(session, bundle.manifest, original.plan);
    await assertEphemeralGiven(session, bundle.manifest, variables, rest);
    const remade = whyRemake(bundle.manifest, await engine.backend());

    // The fingerprint covers files that the plan reads, which `init` or a build step may have written anew.
    const { shown, jsonFile, context } = await s.runner.carrier.withFiles(bundle.files, engine.workDir, async () => {
      const { plan: shown, jsonFile } = remade
        ? await remakePlan(session, bundle.manifest, variables, remade)
        : original;
      return { shown, jsonFile, context: await fingerprintContext(s, session, where, flags) };
    });
    const saved = withRefreshAsChanges(shown, flags);
    const summary = summarise(saved, shell.scrubber);
    shell.scrubber.spare(publicNamesIn(summary));
    const opened = {
      summary: digestOfChanges(saved),
      fingerprint: fingerprintUnder(keys.fingerprintKeys(bundle.manifest.key), saved, shell.scrubber, context),
      sealedAs: bundle.manifest.digests,
      remadeForSandbox: remade !== undefined && stack.sandbox !== undefined,
    };
    if (!isPublishedPlan(opened, plan)) {
      throw new UserError(
        remade
          ? `${quote(stack.name)} was planned again because ${remade.cause}, and would now make other changes than those that were published.`
          : `The saved plan of ${quote(stack.name)} makes other changes than those that were published.`,
        remade?.remedy ?? PLAN_AGAIN,
      );
    }
    // The policies may have changed since the plan.
    const { denials = [] } = (breakGlass ? undefined : await judgePolicies(s, session, jsonFile)) ?? {};
    if (denials.length > 0)
      throw new UserError(`A policy denies the plan of ${quote(stack.name)}: ${names(denials)}.`, OBEY_POLICY);
    const inventories = stack.sandbox ? undefined : inventoriesIn(session, keys, backup);
    const atStake = addressesAtStake(shown, summary, inventories?.[0], shell.scrubber);
    Object.assign(found, { summary, backup, inventories, atStake, variables, hasChecks: hasCheckBlocks(shown) });
  });
  session.flush("Prepare");

  const { sealed, summary, backup, variables, inventories, atStake, hasChecks = false } = found;
  if (!bundle || !sealed || !summary || !variables || backup === undefined) return session;
  return { session, bundle, sealed, summary, backup, inventories, atStake, rest, variables, hasChecks };
}
