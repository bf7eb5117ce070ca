import * as z from "zod";
import { OidcStep } from "./oidc.js";
import { Text, VariableName, Variables } from "./values.js";

const env = Variables.default({}).describe("Environment variables for this step alone.");

const cmd = z
  .array(Text)
  .min(1)
  .describe("The program and its arguments, run without a shell. `$NAME` and `${NAME}` are replaced by variables.");

const sensitive = z.boolean().default(false).describe("Treat what this step sets as a secret, and mask it.");

const engineStep = <Type extends string>(type: Type, description: string) =>
  z.strictObject({
    type: z.literal(type).describe(description),
    extra_args: z.array(Text).default([]).describe(`More arguments for \`${type}\`. Variables are replaced.`),
    env,
  });

const InitStep = engineStep("init", "Initialises the stack and selects its workspace.");
const PlanStep = engineStep("plan", "Makes the plan.");
const ApplyStep = engineStep("apply", "Applies the reviewed plan.");

const EnvStep = z.discriminatedUnion("method", [
  z.strictObject({
    type: z.literal("env").describe("Sets one variable, for the steps that follow, to what a command prints."),
    method: z.literal("exec").optional().default("exec").describe("Run `cmd` as a program."),
    name: VariableName.describe("The variable to set."),
    cmd,
    trim_trailing_newlines: z.boolean().default(true).describe("Drop line breaks from the end of the value."),
    sensitive,
  }),
  z.strictObject({
    type: z.literal("env").describe("Sources a script in bash, and keeps its environment for the steps that follow."),
    method: z.literal("source").describe("Source `cmd` instead of running it."),
    cmd,
    sensitive,
  }),
]);

const ReportFormat = z.enum(["markdown", "sarif", "infracost"]);
export type ReportFormat = z.output<typeof ReportFormat>;

const RunStep = z.strictObject({
  type: z.literal("run").describe("Runs a command."),
  cmd,
  env,
  run_on: z
    .enum(["success", "failure", "always"])
    .default("success")
    .describe("Whether it runs when the earlier steps succeeded, when one failed, or always."),
  ignore_errors: z.boolean().default(false).describe("Carry on if the command fails."),
  capture_output: z.boolean().default(false).describe("Show what it prints in the pull request's comment."),
  report: ReportFormat.optional().describe("Read its standard output as a report in this format. Only under `plan`."),
});

export const HookStep = z.discriminatedUnion("type", [EnvStep, RunStep, OidcStep]);
export type HookStep = z.output<typeof HookStep>;

export const Step = z.discriminatedUnion("type", [InitStep, PlanStep, ApplyStep, EnvStep, RunStep, OidcStep]);
export type Step = z.output<typeof Step>;

/** A report is about one stack's plan, so no other list of steps can have one. */
export function refuseReports(steps: Step[], context: z.RefinementCtx): void {
  for (const [index, step] of steps.entries()) {
    if (step.type === "run" && step.report)
      context.addIssue({ code: "custom", path: [index, "report"], message: "works only under a workflow's `plan`" });
  }
}

/**
 * The steps of one phase. It must have exactly one step of its own type, or it proves nothing, and none of the other
 * phase's, which would skip review.
 */
export function phaseSteps(phase: "plan" | "apply") {
  return z
    .array(Step)
    .superRefine((steps, context) => {
      const types = steps.map(({ type }) => type);
      const other = phase === "plan" ? "apply" : "plan";
      if (types.filter((type) => type === phase).length !== 1) {
        context.addIssue(`must have exactly one step of type \`${phase}\``);
      }
      if (types.includes(other)) context.addIssue(`cannot have a step of type \`${other}\``);
      if (phase === "apply") refuseReports(steps, context);
    })
    .prefault([{ type: "init" }, { type: phase }]);
}
