// What the steps around a plan are given, and what they report.
import { existsSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { declarationOf } from "../../domain/plan/annotations.js";
import type { PlanReport } from "../../domain/plan/report.js";
import { readReport } from "../../domain/plan/reports/read.js";
import type { StepReport } from "../../domain/plan/reports/step-report.js";
import type { StackSession } from "../engine/stack-session.js";

export const planJsonOf = ({ planFile }: StackSession): string => `${planFile}.json`;

/** The steps get a copy, since the original is sealed after they have run. It may be large, so it is made only for them. */
export async function offerPlanJson(session: StackSession, jsonFile: string): Promise<void> {
  if (session.stack.steps.plan.at(-1)?.type !== "plan") await copyFile(jsonFile, planJsonOf(session));
}

/** Call this once the stack's secrets are known. */
export function reportsOf(
  { steps, shell, stack }: StackSession,
  root: string,
  plan?: PlanReport,
): StepReport[] | undefined {
  if (steps.reported.length === 0) return undefined;
  const changed = plan?.summary.changes.filter(({ action }) => ["create", "update", "replace"].includes(action)) ?? [];
  const reading = {
    checkout: { root, dir: stack.dir, has: (path: string) => existsSync(join(root, path)) },
    changedTypes: changed.map(({ address }) => declarationOf(address).block.replace(/\..*/, "")),
    scrub: (text: string) => shell.scrubber.scrub(text),
    addressesOnly: shell.addressesOnly || shell.scrubber.lacksSecrets,
  };
  return steps.reported.map((printed) => readReport(printed, reading));
}
