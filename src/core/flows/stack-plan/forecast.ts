// Plans a stack whose upstream stacks have yet to be applied: on their planned outputs or, failing that, as it stands.
import { asWritten } from "../../adapters/forecast/rewrite.js";
import { ProgramFailed } from "../../adapters/programs/shell.js";
import { push } from "../../domain/advice.js";
import { judgeForecast } from "../../domain/forecast/judge.js";
import {
  changesOutputs,
  hasUnknowns,
  removedIn,
  withoutMarks,
  type Awaited,
} from "../../domain/forecast/planned-outputs.js";
import type { Forecast, Gap, OutputName } from "../../domain/plan/forecast.js";
import { names } from "../../domain/text/quoting.js";
import { UserError } from "../../domain/user-error.js";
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
  const attempt = async (on: Awaited) => {
    if (!(await answerTerragrunt(s, session, on))) throw new NoForecast({ kind: "terragrunt" });
    const made = await plan(on);
    // Terragrunt puts a mock in the place of an output that is gone.
    const outputs = removedIn(on.direct).filter(({ output }) =>
      made.mocked.some(({ lacks }) => lacks?.includes(output)),
    );
    if (outputs.length > 0) throw new NoForecast({ kind: "removed", outputs });
    return made;
  };
  // A real read drops an output's mark, so code may use it where no sensitive value is allowed. It is masked all the same.
  const unmarked = (error: unknown) => {
    if (!(error instanceof ProgramFailed) || !/sensitive/i.test(error.output)) throw error;
    return attempt({ ...awaited, direct: awaited.direct.map(withoutMarks) });
  };
  const giveUp = (error: unknown) => void forecast.gaps.push(gapFor(error, awaited));
  const assumed = awaited.direct.some(changesOutputs)
    ? await attempt(awaited).catch(unmarked).catch(giveUp)
    : undefined;
  const answered = (await terragrunt?.assume([])) ?? [];
  for (const gap of forecast.gaps) {
    if (gap.kind === "removed") throw readsRemoved(gap.outputs);
    if (gap.kind === "protected")
      throw new ProgramFailed(PROTECTED, gap.output, push("keep the output that forces it, or lift `prevent_destroy`"));
  }
  const made = assumed ?? (await plan());

  const { copy } = made.assumption ?? {};
  const upstreams = awaited.direct.map((one) => copy?.upstreams.find(({ stack }) => stack === one.stack) ?? one);
  const given = { rewritten: !!copy, answered: assumed ? answered : [], readsOutputsOf: session.stack.readsOutputsOf };
  Object.assign(forecast, judgeForecast(made.plan, upstreams, forecast.gaps, given));
  // Where no planned output arrived, the plan is to be an ordinary one, which can be saved.
  return made.assumption && forecast.on.length === 0 ? plan() : made;
}

function gapFor(error: unknown, { direct }: Awaited): Gap {
  if (error instanceof NoForecast) return error.gap;
  if (!(error instanceof ProgramFailed)) throw error;
  const said = error.output.replace(/\s+/g, " ");
  const outputs = removedIn(direct).filter(({ output }) => said.includes(`an attribute named "${output}"`));
  if (outputs.length > 0) return { kind: "removed", outputs };
  if (said.includes("prevent_destroy")) return { kind: "protected", output: asWritten(error.output) };
  const isOverPlaceholder = error.message.startsWith("`terragrunt") && direct.some(hasUnknowns);
  return isOverPlaceholder ? { kind: "terragrunt" } : { kind: "failed", output: asWritten(error.output) };
}

const PROTECTED = "Its upstream's planned outputs would destroy an object that has `prevent_destroy`.";

const readsRemoved = (outputs: OutputName[]): UserError =>
  new UserError(
    `It reads the output ${names(outputs.map(({ output }) => output))}, which this change removes from ${names([...new Set(outputs.map(({ stack }) => stack))])}.`,
    push("keep that output, or stop reading and mocking it"),
  );

/** As it may be shown. Call this once the stack's secrets are known. */
export const printable = ({ shell }: StackSession, { on, gaps }: Forecast): Forecast => ({
  on,
  gaps: gaps.map((gap) => ("output" in gap ? { ...gap, output: shell.printable(gap.output) } : gap)),
});
