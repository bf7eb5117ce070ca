// What a plan's report says about the upstream stacks that have yet to be applied.
import * as z from "zod";
import { variant } from "../variant.js";

/** An upstream stack's output. */
export const OutputName = z.object({ stack: z.string(), output: z.string() });
export type OutputName = z.infer<typeof OutputName>;

const stack = z.string();

/** Why a forecast may miss something, or why there is none. */
export const Gap = z.discriminatedUnion("kind", [
  /** The upstream has no usable plan. */
  variant("unplanned", { stack }),
  /** Another job was planning the upstream at the same time. */
  variant("elsewhere", { stack }),
  /** The upstream has a plan, whose outputs this job could not get. */
  variant("unavailable", { stack }),
  /** The upstream's own forecast has a gap. */
  variant("inherited", { stack }),
  /** The stack depends on the upstream without reading its outputs. */
  variant("unread", { stack }),
  /** The stack read the upstream's present outputs, since planlock did not recognise the read in time. */
  variant("missed", { stack }),
  variant("syntax", { file: z.string() }),
  /** Terragrunt needs an output that is unknown, or uses a changed one to find the unit's state. */
  variant("terragrunt", {}),
  /** The stack reads outputs that its upstream removes, so it will fail once that is applied. */
  variant("removed", { outputs: z.array(OutputName) }),
  /** The planned outputs would destroy an object that has `prevent_destroy`. */
  variant("protected", { output: z.string() }),
  /** The plan was made with `--target`. */
  variant("targeted", {}),
  /** The engine could not plan on the planned outputs. */
  variant("failed", { output: z.string() }),
]);
export type Gap = z.infer<typeof Gap>;

export const Forecast = z.object({
  /** The stacks whose planned outputs the plan was given. Where there are none, it is an ordinary plan. */
  on: z.array(stack),
  gaps: z.array(Gap),
});
export type Forecast = z.infer<typeof Forecast>;

/** The same in brief, for the ledger. */
export const ForecastRecord = z.object({
  /** The plan was given planned outputs, so it is never applied. */
  assumed: z.literal(true).optional(),
  incomplete: z.literal(true).optional(),
  /** The stack could not be planned any more once its upstream is applied. */
  broken: z.literal(true).optional(),
  /** An upstream stack has a newer plan. */
  outdated: z.literal(true).optional(),
});
export type ForecastRecord = z.infer<typeof ForecastRecord>;

export const recordOf = ({ on, gaps }: Forecast): ForecastRecord => ({
  assumed: on.length > 0 || undefined,
  incomplete: gaps.length > 0 || undefined,
  broken: gaps.some(({ kind }) => kind === "removed" || kind === "protected") || undefined,
});
