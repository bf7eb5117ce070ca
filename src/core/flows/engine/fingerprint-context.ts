import type { Snapshot } from "../../adapters/plan-source/snapshot.js";
import { digestOf } from "../../domain/digest.js";
import type { FingerprintContext } from "../../domain/plan/fingerprint.js";
import type { Ports } from "../ports.js";
import type { StackSession, StateLocation } from "./stack-session.js";

/**
 * The job that plans and the job that applies must compute the same context, so the flags come from the configuration.
 */
export async function fingerprintContext(
  { rules }: Ports<"rules">,
  session: StackSession,
  where: StateLocation,
  asked: string[] = [],
  restore?: (snapshot: Snapshot) => Snapshot,
): Promise<FingerprintContext> {
  const { stack } = session;
  const { name, version } = await session.engine();
  const flags = stack.steps.plan.flatMap((step) => (step.type === "plan" ? step.extra_args : []));
  return {
    source: await session.planSource(restore),
    envelope: {
      // A field of its own would make every earlier fingerprint unreadable.
      stack: [stack.name, ...(stack.accounts ?? [])].join(" "),
      workspace: where.workspace,
      backend: where.backend,
      engine: `${name} ${version}`,
      // A replacement shows in the diff, whoever asked for it.
      flags: [...flags, ...asked.filter((flag) => !flag.startsWith("-replace="))],
    },
    volatileVariables: rules.volatile_variables,
    upstream: stack.dependsOn.length > 0 ? { unit: await digestOfUnit(session) } : undefined,
  };
}

/** All that a Terragrunt unit can make its inputs from, but for its dependencies and `run_cmd`. */
async function digestOfUnit(session: StackSession): Promise<string> {
  const asked = (await session.unitTexts()).flatMap((text) => [...text.matchAll(/\bget_env\(\s*"([^"]+)"/g)]);
  return digestOf([session.stack.inputs, asked.map(([, name = ""]) => session.shell.env[name])]);
}
