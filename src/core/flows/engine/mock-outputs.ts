import { join, relative } from "node:path";
import { EngineNotStarted, type Terragrunt } from "../../adapters/engine/terragrunt/terragrunt.js";
import { readUnit, type Unit } from "../../adapters/engine/terragrunt/unit.js";
import { warnedOf, type Mocked } from "../../domain/engine/mocks.js";
import type { Stack } from "../../domain/stacks/stack.js";
import { names } from "../../domain/text/quoting.js";
import { UserError } from "../../domain/user-error.js";
import type { Ports } from "../ports.js";

/** The files that `readUnit` must read for this stack. */
export const configsReadBy = ({ workspace }: Ports<"workspace">, stack: Stack): string[] =>
  stack.readsMergedMocks.map((file) => join(workspace.root, file));

/** The units whose mock outputs stood in for real ones. `log` is what Terragrunt said during the plan. */
export function mockedBy({ workspace }: Ports<"workspace">, { mocked, rendered }: Unit, log: string): Mocked[] {
  const all = [...warnedOf(log, rendered).map((dir) => ({ dir })), ...mocked];
  return [
    ...new Map(all.map((each) => [each.dir, { ...each, dir: relative(workspace.root, each.dir) || "." }])).values(),
  ];
}

const dirsOf = (mocked: Mocked[]) => names(mocked.map(({ dir }) => dir));

export function restsOnMocks(mocked: Mocked[]): UserError {
  const lacking = mocked.flatMap(({ lacks = [] }) => lacks);
  return new UserError(
    `This plan was made on the mock outputs of ${dirsOf(mocked)}, so it cannot be applied.`,
    lacking.length > 0
      ? `Its real outputs lack ${names(lacking)}. Apply that first, or take what is no longer used out of \`mock_outputs\`.`
      : "Apply that first. If it is applied, have the `dependency` block read its outputs for `plan`. If it is meant to have no outputs, set `skip_outputs = true` there.",
  );
}

/** `init` stops in Terragrunt where a dependency has no outputs, and its mocks are for other commands only. */
export async function explainUnstarted(
  s: Ports<"workspace">,
  stack: Stack,
  terragrunt: Terragrunt | undefined,
  scratch: string,
  error: unknown,
): Promise<unknown> {
  if (!terragrunt || !(error instanceof EngineNotStarted)) return error;
  const unit = await readUnit(terragrunt, {}, scratch, configsReadBy(s, stack)).catch(() => undefined);
  if (!unit?.mocked.length) return error;
  return new UserError(
    `\`terragrunt\` could not read the outputs of the unit's dependencies: ${dirsOf(mockedBy(s, unit, ""))}.`,
    "Apply them first. For a preview until then, add `init` to `mock_outputs_allowed_terraform_commands`: planlock applies no plan that was made on mock outputs.",
  );
}
