import * as z from "zod";
import { check } from "./check.js";
import { formatPath, type Remark } from "./problem.js";

export const FIXED_RULE =
  "planlock has one rule: a writer commands, and the pull request has one approval, no conflict, and is not a draft.";

// These schemas describe the part of Stategraph's rules that asks no more than the fixed rule. Whatever they
// reject, a key that is new to us included, may ask more.

const EVERY_WRITER = /^(\*|(role|repo):(read|triage|write))$/;

const anything = z.unknown().optional();
const admitsEveryWriter = z.array(z.string()).refine((rules) => rules.some((rule) => EVERY_WRITER.test(rule)));
const nobodyInParticular = z.union([z.tuple([]), admitsEveryWriter]).optional();
const atMostOne = z.enum(["0", "1"]).optional();
const off = z.looseObject({ enabled: z.literal(false).optional() });

/** In Stategraph, a stack that no entry matches is refused. */
const coveringEveryStack = (entry: z.ZodType<{ tag_query?: string }>) =>
  z.array(entry).refine((entries) => entries.some(({ tag_query }) => tag_query?.trim() === ""));

const Policy = z.strictObject({
  tag_query: z.string(),
  plan: admitsEveryWriter.optional(),
  apply: admitsEveryWriter.optional(),
  // These only grant ways around the requirements, and planlock offers none of them.
  apply_autoapprove: anything,
  apply_force: anything,
  apply_with_superapproval: anything,
  superapproval: anything,
});

const AccessControl = z.strictObject({
  enabled: anything,
  apply_require_all_dirspace_access: anything,
  plan_require_all_dirspace_access: anything,
  ci_config_update: admitsEveryWriter.optional(),
  terrateam_config_update: admitsEveryWriter.optional(),
  unlock: admitsEveryWriter.optional(),
  files: z.record(z.string(), admitsEveryWriter).optional(),
  policies: coveringEveryStack(Policy).optional(),
});

const OneApproval = z.strictObject({
  enabled: anything,
  count: atMostOne,
  any_of_count: atMostOne,
  any_of: nobodyInParticular,
  all_of: z.tuple([]).optional(),
  require_completed_reviews: z.literal(false).optional(),
});

/** What is switched off asks for nothing, whatever else it says. */
const unless = (disabled: z.ZodType, schema: z.ZodType) =>
  z.preprocess((value) => (disabled.safeParse(value).success ? undefined : value), schema.optional()).optional();

const disabled = z.looseObject({ enabled: z.literal(false) });

const Checks = z.strictObject({
  tag_query: z.string().optional(),
  approved: unless(disabled, OneApproval),
  merge_conflicts: anything,
  require_ready_for_review_pr: anything,
  status_checks: disabled.optional(),
  apply_after_merge: off.optional(),
});

const ApplyRequirements = z.strictObject({
  create_pending_apply_check: anything,
  create_completed_apply_check_on_noop: anything,
  checks: z.union([Checks, coveringEveryStack(Checks)]).optional(),
});

const SECTIONS = {
  access_control: unless(disabled, AccessControl),
  apply_requirements: ApplyRequirements.optional(),
};

/** The places in a section of a Stategraph file that may ask for more than planlock enforces. */
export function stricterRules(section: keyof typeof SECTIONS, value: unknown): Remark[] {
  const checked = check(z.object(SECTIONS), { [section]: value });
  if (checked.kind === "valid") return [];
  return checked.findings.map(({ path }) => ({
    path,
    message: `\`${formatPath(path)}\` may ask for more than is enforced. ${FIXED_RULE}`,
  }));
}
