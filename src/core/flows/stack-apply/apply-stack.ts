import { ProgramFailed } from "../../adapters/programs/shell.js";
import type { Keyring } from "../../adapters/vault/keyring.js";
import { comment, inOrder } from "../../domain/advice.js";
import type { Unsaved } from "../../domain/ledger/references.js";
import { withoutMessages } from "../../domain/plan/addresses-only.js";
import { applyProgress, describeEvent, hasBegun, hasCompleted, liveTextOf } from "../../domain/plan/apply-events.js";
import { failedChecksInState, type FailedCheck } from "../../domain/plan/failed-checks.js";
import { objectsIn } from "../../domain/plan/inventory.js";
import { changesMade, changesToMake } from "../../domain/plan/made-changes.js";
import {
  failedToPersist,
  heldLockIn,
  versionAfter,
  versionOfErrored,
  wasTurnedAway,
} from "../../domain/plan/state-version.js";
import type { ApplyResult } from "../../domain/render/apply-report.js";
import { AFTER_FAILED_APPLY } from "../../domain/render/stack-status.js";
import { quote } from "../../domain/text/quoting.js";
import type { UserError } from "../../domain/user-error.js";
import { fileNameOf } from "../engine/file-name.js";
import { learnAfterApply } from "../engine/learn-secrets.js";
import { inventoriesIn } from "../engine/read-state.js";
import { afterSandbox, assertInSandbox } from "../engine/sandbox-session.js";
import type { Ports } from "../ports.js";
import type { Opened } from "./open-plan.js";
import { enterPlannedWorkspace } from "./planned-workspace.js";

class BackendLocked extends ProgramFailed {}

/** Applies a claimed plan, and says how far it got. */
export async function applyStack(
  s: Ports<"artifacts" | "cancel" | "log" | "rules" | "runner">,
  keys: Keyring,
  { session, bundle, summary, backup, rest, variables, hasChecks }: Opened,
  hasHooks: boolean,
): Promise<ApplyResult> {
  const { steps, shell, stack } = session;
  const engine = await session.engine();
  const events: string[] = [];
  let failing: FailedCheck[] = [];
  const engineRun = { hasStarted: false, isComplete: false };
  const stream = (line: string) => {
    events.push(line);
    const { text } = liveTextOf(line);
    if (text) s.log.info(`${stack.name} | ${shell.scrubber.scrub(text)}`);
  };

  await steps.run(rest, {
    apply: async (options) => {
      await assertInSandbox(session, options.env);
      // A step may have selected another workspace since the plan was opened.
      await enterPlannedWorkspace(session, options.env);
      session.flush("Apply");
      engineRun.hasStarted = true;
      // Again, because a build step that has just run need not give the bytes that were planned.
      const { code, stderr } = await s.runner.carrier.withFiles(bundle.files, engine.workDir, () =>
        engine.apply(session.planFile, options, { lockTimeout: s.rules.apply.lock_timeout, variables, onLine: stream }),
      );
      const failed = code !== 0 || !hasCompleted(events);
      engineRun.isComplete = !failed;
      const hasMoreToShow = stderr.trim() !== "" || events.some((line) => liveTextOf(line).saysMore);
      // A password that the apply has generated was still unknown in the plan.
      if (failed || hasMoreToShow || hasChecks || hasHooks || stack.sandbox || rest.at(-1)?.type !== "apply") {
        const state = code === 0 || hasBegun(events) ? await learnAfterApply(session, options.env) : undefined;
        // The backend's state lacks what the apply has generated, and planlock has no other.
        if (failedToPersist(events.join("\n")) && !(await engine.erroredState())) shell.scrubber.missSecrets();
        if (state && !failed) failing = failedChecksInState(state, shell.scrubber);
        shell.note(
          events
            .flatMap((line) => describeEvent(line) ?? [])
            .map((text) => `${text}\n`)
            .join(""),
        );
      }
      if (failed) throw applyError(stack.name, applyProgress(events, summary, shell.scrubber).errors || stderr);
    },
  });
  const outputs = steps.failure ? undefined : await afterSandbox(session);
  session.flush("Apply");

  const { failure, notes } = steps;
  const progress = applyProgress(events, summary, shell.scrubber);
  const erroredState = failure && (await engine.erroredState());
  const wroteNothing = !engineRun.hasStarted || (!hasBegun(events) && wasTurnedAway(progress.errors));
  const made = engineRun.isComplete ? changesToMake(summary) : wroteNothing ? [] : changesMade(summary, progress);
  // A cancelled job has only seconds left, and the result must be recorded whatever the backend does.
  const after = stack.sandbox || s.cancel.aborted ? undefined : await engine.pullState().catch(() => undefined);
  const inventories = after === undefined ? undefined : inventoriesIn(session, keys, after);
  return {
    changes: failure && made,
    wroteNothing,
    inventories,
    sealedState:
      after && inventories && objectsIn(inventories[0]).length > 0 ? keys.seal("state", Buffer.from(after)) : undefined,
    errored: erroredState instanceof Buffer ? inventoriesIn(session, keys, erroredState.toString())?.[0] : undefined,
    stack: stack.name,
    outcome: failure ? (s.cancel.aborted ? "interrupted" : "failed") : "applied",
    progress,
    ...(erroredState instanceof Buffer
      ? { unsaved: await rescue(s, keys, stack.name, erroredState, backup) }
      : (erroredState || failedToPersist(progress.errors)) && { unsaved: versionAfter(backup), stateLost: true }),
    failure,
    backendLocked: steps.failedWith(BackendLocked),
    notes,
    failedChecks: shell.addressesOnly ? failing.map(withoutMessages) : failing,
    outputs,
  };
}

function applyError(stack: string, errors: string): UserError {
  const lock = heldLockIn(errors);
  if (!lock) {
    return new ProgramFailed("The engine stopped at an error.", errors, AFTER_FAILED_APPLY);
  }
  return new BackendLocked(
    `The backend's own lock ${quote(lock)} stayed held, so nothing was changed.`,
    errors,
    inOrder(comment("unlock-state", { words: [stack, lock], note: "if its owner is gone" }), comment("plan")),
  );
}

/**
 * Keeps a state that the backend refused. The runner is about to go, and with it the only record of what the apply did.
 * A re-run deletes the artifact and leaves the log, so the state goes into both.
 */
async function rescue(
  s: Ports<"artifacts" | "log">,
  keys: Keyring,
  stack: string,
  state: Buffer,
  backup: string,
): Promise<Unsaved> {
  const sealed = keys.seal("state", state);
  const version = versionOfErrored(state.toString(), backup);
  const file = `${fileNameOf(stack)}.errored.sealed`;
  s.log.sealed(`Sealed errored.tfstate of ${stack}:`, sealed);
  try {
    return { ...version, stored: (await s.artifacts.store("errored-state", new Map([[file, sealed]])))(file) };
  } catch {
    return version;
  }
}
