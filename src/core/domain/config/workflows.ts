import * as z from "zod";
import { Runner } from "./dirs.js";
import { HookStep, phaseSteps } from "./steps.js";
import { Name, TagQueryText } from "./values.js";

export const Engine = z.strictObject({
  name: z
    .enum(["terraform", "tofu", "terragrunt"])
    .optional()
    .describe("The program that plans and applies. By default, whichever of `terraform` and `tofu` is on PATH."),
  version: Name.optional().describe("The version of `terraform` or `tofu`."),
  tf_cmd: z.enum(["terraform", "tofu"]).optional().describe("With `name: terragrunt`, the engine that it drives."),
  tf_version: Name.optional().describe("With `name: terragrunt`, the version of the engine that it drives."),
});
export type Engine = z.output<typeof Engine>;

export const Workflow = z.strictObject({
  tag_query: TagQueryText.describe('The stacks that it is for. `""` matches all of them.'),
  plan: phaseSteps("plan").describe("The steps that make a plan."),
  apply: phaseSteps("apply").describe("The steps that apply it."),
  engine: Engine.optional().describe("Replaces the top-level `engine` for these stacks."),
  terraform_version: Name.optional().describe("The engine's version, where this workflow's `engine` gives none."),
  terragrunt: z.boolean().default(false).describe("Run these stacks through Terragrunt."),
  environment: Name.optional().describe("The `github_environment` of these stacks, where `dirs` gives none."),
  runs_on: Runner.optional().describe("The `runner` of these stacks, where `dirs` gives none."),
});
export type Workflow = z.output<typeof Workflow>;

const hook = (description: string) =>
  z
    .strictObject({
      pre: z.array(HookStep).default([]).describe("`env` and `run` steps that run before."),
      post: z.array(HookStep).default([]).describe("`env` and `run` steps that run after."),
    })
    .prefault({})
    .describe(description);

export const Hooks = z.strictObject({
  all: hook("Around plans and applies, outside the other hooks."),
  plan: hook("Around plans."),
  apply: hook("Around applies."),
});
export type Hooks = z.output<typeof Hooks>;
