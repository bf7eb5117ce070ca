// The one loop that plans many stacks: for a change of any kind, and for a drift check.
import type { Keyring } from "../../adapters/vault/keyring.js";
import type { Awaited } from "../../domain/forecast/planned-outputs.js";
import type { Note } from "../../domain/plan/results.js";
import { withHooks } from "../engine/hooks.js";
import { batchesOf, sideBySide, upstreamFirst } from "../engine/side-by-side.js";
import type { EnginePorts } from "../ports.js";
import { formatCheckFor } from "./format-check.js";
import { checkStack, mayStartOn, planStack, prepareStack, type PlannedStack, type PlanTask } from "./plan-stack.js";
import { inTurnAtArchives } from "./shared-archives.js";

export interface PlanLoop<Task> {
  /** Runs between each batch's checks and its plans. Returns the keys to seal the plans with, if they are to be saved. */
  afterChecks?: (passed: boolean) => Promise<Keyring | undefined>;
  /** What a stack's forecast is to be made on, given the stacks planned so far. Undefined where it waits for none. */
  awaitedBy?: (task: Task, planned: Planned<Task>[]) => Promise<Awaited | undefined>;
  /** For the log's line of progress. */
  describe: (planned: Task & PlannedStack) => string;
  /** How many stacks the job has planned before these, and how many it plans in all. */
  progress?: { done: number; of: number };
}

/** `took` is in milliseconds. */
export type Planned<Task> = Task & PlannedStack & { took: number };

/** Plans stacks of one commit between that commit's hooks, even if some fail. `notes` are the hooks' output. */
export async function planStacks<Task extends PlanTask>(
  s: EnginePorts,
  tasks: Task[],
  { afterChecks, awaitedBy, describe, progress = { done: 0, of: tasks.length } }: PlanLoop<Task>,
): Promise<{ planned: Planned<Task>[]; notes: Note[] }> {
  const planned: Planned<Task>[] = [];
  const [first, ...rest] = tasks;
  if (!first) return { planned, notes: [] };

  const { hooks } = await withHooks(s, [first, ...rest], { phase: "plan", change: first }, async (hooks) => {
    for (const batch of batchesOf(tasks)) {
      if (s.cancel.aborted) break;
      s.artifacts.expectUpload();
      const ready = await sideBySide(s, batch, async (task) => {
        const start = performance.now();
        return { ...(await prepareStack(s, task, hooks)), task, took: performance.now() - start };
      });
      const changed = batch.flatMap(({ toCheck = [] }) => toCheck);
      const checkFormat = formatCheckFor(s.workspace.root, changed);
      await sideBySide(s, ready, (prepared) => checkStack(s, prepared, checkFormat));
      const keys = await afterChecks?.(ready.every(({ session }) => !session.steps.failure));

      await upstreamFirst(s, ready, async (prepared) => {
        const { task, stack } = prepared;
        const start = performance.now();
        const awaited = await awaitedBy?.(task, planned);
        if (awaited && mayStartOn(prepared, awaited)) {
          Object.assign(prepared, await prepareStack(s, task, hooks, awaited));
          await checkStack(s, prepared, checkFormat);
        }
        const made = await inTurnAtArchives(s.workspace.root, stack, () => planStack(s, prepared, keys, awaited));
        const done = { ...task, ...made, took: Math.round(prepared.took + performance.now() - start) };
        s.log.info(`[${progress.done + planned.push(done)}/${progress.of}] ${stack.name}: ${describe(done)}`);
      });
      await sideBySide(s, ready, ({ session }) => session.tidy());
    }
    return { failed: planned.some(({ result }) => result.failure) };
  });
  s.runner.carrier.plansEnded();

  for (const { result } of planned) result.failure ??= hooks.failure;
  return { planned, notes: hooks.notes };
}
