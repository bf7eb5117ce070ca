// Sets a stack up to be planned on the planned outputs of its upstream stacks.
import { join } from "node:path";
import type { Unit } from "../../adapters/engine/terragrunt/unit.js";
import { mentionsIn } from "../../adapters/forecast/mentions.js";
import { makeScratchCopy, type ScratchCopy } from "../../adapters/forecast/scratch-copy.js";
import type { Feeds } from "../../domain/forecast/causes.js";
import { answerOf, isPlaceholder } from "../../domain/forecast/placeholders.js";
import { changesOutputs, type Awaited } from "../../domain/forecast/planned-outputs.js";
import { inputsOf, locatesStateBy } from "../../domain/forecast/unit-inputs.js";
import type { Gap, OutputName } from "../../domain/plan/forecast.js";
import type { StackSession } from "../engine/stack-session.js";
import type { Ports } from "../ports.js";

export class NoForecast extends Error {
  constructor(readonly gap: Gap) {
    super(gap.kind);
  }
}

export interface Assumption {
  copy?: ScratchCopy;
  /** The variables of a Terragrunt unit that a real plan may fill in, such as `var.subnet`. */
  unknown: string[];
  /** The changed outputs that each of a Terragrunt unit's variables is given. */
  feeds: Feeds;
}

/** Has Terragrunt read the planned outputs from now on. Returns false if it cannot be given them. */
export async function answerTerragrunt(
  { workspace }: Ports<"workspace">,
  session: StackSession,
  { direct, further }: Awaited,
): Promise<boolean> {
  const upstreams = [...direct, ...further].filter(changesOutputs);
  const { terragrunt } = await session.engine();
  if (!terragrunt) return true;
  if (locatesStateBy(await mentionsIn(await session.unitTexts()), upstreams)) return false;
  // Terragrunt asks by directory, which does not tell one variant from another.
  const alone = upstreams.filter(({ dir }) => upstreams.filter((other) => other.dir === dir).length === 1);
  await terragrunt.assume(
    alone.map((upstream) => ({
      stack: upstream.stack,
      dir: join(workspace.root, upstream.dir),
      json: answerOf(upstream),
    })),
  );
  return true;
}

/**
 * `unit` is the stack's Terragrunt configuration, read after `answerTerragrunt`. Undefined where the stack
 * reads no outputs. Throws `NoForecast`.
 */
export async function assume(
  { workspace: { root } }: Ports<"workspace">,
  session: StackSession,
  { direct }: Awaited,
  unit: Unit | undefined,
): Promise<Assumption | undefined> {
  const upstreams = direct.filter(changesOutputs);
  const inputs = unit
    ? inputsOf(unit.rendered, await mentionsIn(await session.unitTexts()), upstreams, { root, dir: session.stack.dir })
    : { unknown: [], feeds: new Map<string, OutputName[]>() };
  if (!inputs) throw new NoForecast({ kind: "terragrunt" });

  const { workDir } = await session.engine();
  const copy = await makeScratchCopy({ root, workDir, scratch: session.scratch, upstreams, inputs: inputs.unknown });
  if (copy?.kind === "unparsed") throw new NoForecast({ kind: "syntax", file: copy.file });
  if (!copy && !unit) return undefined;
  // No digest covers what a command prints, so an input that may hold some of it must turn out the same to be covered.
  const runsCommands = await session.unitMentions(/\brun_cmd\(/);
  const open = inputs.unknown.filter(({ value }) => !runsCommands || isPlaceholder(value));
  return { copy, unknown: open.map(({ name }) => `var.${name}`), feeds: inputs.feeds };
}
