// Plans a stack whose upstream stacks have yet to be applied: on their planned outputs or, failing that, as it stands.
import { ProgramFailed } from "../../adapters/programs/shell.js";
import { judgeForecast } from "../../domain/forecast/judge.js";
import { changesOutputs, type Awaited } from "../../domain/forecast/planned-outputs.js";
import type { Forecast, Gap } from "../../domain/plan/forecast.js";
import type { StackSession } from "../engine/stack-session.js";
import type { Ports } from "../ports.js";
import { answerTerragrunt, NoForecast } from "./assume.js";
import type { Made } from "./make-plan.js";

/**
 * `plan` makes one plan, on the outputs that it is given. `forecast` is filled in as the work goes on, so that it has
 * its gaps even if no plan can be made.
 */
export async function forecastOrPreview(
  s: Ports<"workspace">,
  session: StackSession,
  awaited: Awaited,
  forecast: Forecast,
  plan: (on?: Awaited) => Promise<Made>,
): Promise<Made> {
  const { terragrunt } = await session.engine();
  const attempt = async () => {
    if (!(await answerTerragrunt(s, session, awaited))) throw new NoForecast({ kind: "terragrunt" });
    return plan(awaited);
  };
  const giveUp = (error: unknown) => void forecast.gaps.push(gapFor(error));
  const assumed = awaited.direct.some(changesOutputs) ? await attempt().catch(giveUp) : undefined;
  const answered = (await terragrunt?.assume([])) ?? [];
  const made = assumed ?? (await plan());

  const { copy } = made.assumption ?? {};
  const upstreams = awaited.direct.map((one) => copy?.upstreams.find(({ stack }) => stack === one.stack) ?? one);
  const given = { rewritten: !!copy, answered: assumed ? answered : [], readsOutputsOf: session.stack.readsOutputsOf };
  Object.assign(forecast, judgeForecast(made.plan, upstreams, forecast.gaps, given));
  // Where no planned output arrived, the plan is to be an ordinary one, which can be saved.
  return made.assumption && forecast.on.length === 0 ? plan() : made;
}

function gapFor(error: unknown): Gap {
  if (error instanceof NoForecast) return error.gap;
  if (error instanceof ProgramFailed) return { kind: "failed", output: error.output };
  throw error;
}

/** As it may be shown. Call this once the stack's secrets are known. */
export const printable = ({ shell }: StackSession, { on, gaps }: Forecast): Forecast => ({
  on,
  gaps: gaps.map((gap) => (gap.kind === "failed" ? { ...gap, output: shell.printable(gap.output) } : gap)),
});
