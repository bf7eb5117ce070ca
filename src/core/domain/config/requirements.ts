import * as z from "zod";
import { LuaPatternText, TagQueryText } from "./values.js";

const Who = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^(\*|user:[\w[\]-]+|team:[\w.-]+(\/[\w.-]+)?|(role|repo):(read|triage|write|maintain|admin))$/,
    "must be `*`, `user:LOGIN`, `team:SLUG` or `role:ROLE`",
  );

export const Count = z
  .union([z.number(), z.string()])
  .transform(Number)
  .pipe(z.number().refine((count) => Number.isInteger(count) && count >= 0, "must be a whole number"));

const Amount = z
  .union([z.number(), z.string()])
  .refine((amount) => /^\d+(\.\d+)?$/.test(String(amount)), "must be an amount without a currency, such as `99.50`")
  .transform(Number);

const Approved = z
  .strictObject({
    enabled: z.boolean().default(true).describe("With `false`, any writer's command is enough."),
    any_of_count: Count.optional().describe("How many people must approve. By default, 1."),
    count: Count.optional().describe("An older name for `any_of_count`."),
    any_of: z
      .array(Who)
      .default([])
      .describe("Whose approvals count: `user:LOGIN`, `team:SLUG`, `role:ROLE`. By default, any writer's."),
    all_of: z.array(Who).default([]).describe("Each of these needs an approver."),
    codeowners: z
      .boolean()
      .default(false)
      .describe("Each changed file that the stack reads needs the approval of one of its code owners."),
    destroy_threshold: Count.optional().describe(
      "A plan that destroys or replaces at least this many objects needs one more approval.",
    ),
    cost_threshold: Amount.optional().describe(
      "A plan that raises the monthly cost by at least this much, or whose cost is unknown, needs one more approval.",
    ),
    require_completed_reviews: z.boolean().default(false).describe("No request for a review may be outstanding."),
  })
  .transform(({ any_of_count, count, ...rest }) => ({ ...rest, count: any_of_count ?? count ?? 1 }));

const always = (description: string) =>
  z
    .strictObject({ enabled: z.boolean().optional().describe("planlock requires this whatever is written here.") })
    .optional()
    .describe(description);

const Requirement = z.strictObject({
  tag_query: TagQueryText.default("").describe("The stacks that it is for."),
  approved: Approved.prefault({}).describe("The approvals that an apply needs."),
  status_checks: z
    .strictObject({
      enabled: z
        .boolean()
        .default(true)
        .describe("Every status and check on the head must have passed, other than planlock's own."),
      ignore_matching: z
        .array(LuaPatternText)
        .default([])
        .describe("Names, or Lua patterns, of checks that do not count."),
    })
    .prefault({})
    .describe("Other tools' checks."),
  merge_conflicts: always("No conflict with the base."),
  require_ready_for_review_pr: z
    .boolean()
    .optional()
    .describe("Not a draft. planlock requires this whatever is written here."),
});
export type Requirement = z.output<typeof Requirement>;

export const ApplyRequirements = z.strictObject({
  checks: z
    .union([z.array(Requirement), Requirement.transform((only) => [only])])
    .prefault([{ status_checks: { enabled: false } }])
    .describe(
      "The first entry that matches a stack applies, and a stack that none matches is refused. By default, one approval.",
    ),
});

const everyone = (description: string) => z.array(Who).default(["*"]).describe(description);

const Policy = z.strictObject({
  tag_query: TagQueryText.describe("The stacks that it is for."),
  plan: everyone("Who may cause a plan, by a push or a command."),
  apply: everyone("Who may apply, or in `after-merge` mode merge."),
  apply_force: z
    .array(Who)
    .optional()
    .describe("Who may use `--break-glass`, among those with `commands.override_role`."),
});

export const AccessControl = z.strictObject({
  enabled: z.boolean().default(true).describe("With `false`, the rest of this section is ignored."),
  policies: z
    .array(Policy)
    .prefault([{ tag_query: "" }])
    .describe("The first entry that matches a stack applies, and a stack that none matches is refused."),
  unlock: everyone("Who may unlock."),
  terrateam_config_update: everyone("Who may plan or apply a change that also edits the configuration file."),
  ci_config_update: everyone("Who may plan or apply a change that also edits a GitHub workflow."),
});
