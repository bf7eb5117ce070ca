import { distance } from "fastest-levenshtein";
import { comment } from "../advice.js";
import { renderAdvice } from "../text/advice.js";
import type { Finding } from "./check.js";
import { formatPath, type Remark } from "./problem.js";

/** The effect of leaving out a key or step that the schema does not know. */
export interface Omission extends Remark {
  /**
   * `harmless`: the setting asks for what planlock does anyway. `lost`: a feature is missing. `unsafe`: a safeguard is.
   */
  effect: "harmless" | "lost" | "unsafe";
}

interface KnownKey {
  /** The end of the key's path, without list indexes. */
  at: RegExp;
  instead: string;
  /** Values that describe what planlock does. */
  same?: unknown[];
}

/** Stategraph's keys that planlock has no use for. */
const KNOWN_KEYS: KnownKey[] = [
  { at: /when_modified\.autoplan_draft_pr$/, same: [true], instead: "Drafts are planned, and take no lock." },
  { at: /when_modified\.autoapply$/, same: [false], instead: "Set `mode: after-merge`." },
  { at: /^checkout_strategy$/, same: ["merge"], instead: "Plans are made on the head merged into its base." },
  { at: /^cost_estimation$/, instead: "Run your estimator in a `run` step with `report: infracost`." },
  { at: /^indexer$/, instead: "Local modules are always followed." },
  { at: /^drift$/, instead: "Schedules belong in the GitHub workflow." },
  { at: /^storage$/, instead: "Plans are sealed and kept as workflow artifacts." },
  { at: /^notifications$/, instead: "One comment is edited in place. Here `notifications` is a list of receivers." },
  { at: /^(parallel_runs|batch_runs)$/, instead: "The GitHub workflow decides what runs in parallel." },
  { at: /^default_branch_overrides$/, instead: "Rules always come from the default branch." },
  { at: /^(config_builder|tree_builder)$/, instead: "Stacks are found without running code; see `variants_from`." },
  { at: /^stacks$/, instead: "Order stacks with `when_modified.depends_on`, and give them variables with `env`." },
  { at: /^dirs\..+\.stacks$/, instead: "Use `workspaces` or `environments`." },
  { at: /^dirs\..+\.create_if_missing$/, same: [false], instead: "A stack's directory must be committed." },
  { at: /^(workflows\.)?integrations$/, instead: "Call the tool in a `run` step." },
  { at: /^workflows\.lock_policy$/, same: ["strict"], instead: "See `locks.take`." },
  { at: /^workflows\.terragrunt$/, same: [true, false], instead: "Terragrunt runs wherever there is a unit." },
  { at: /^workflows\.cdktf$/, same: [false], instead: "Only Terraform, OpenTofu and Terragrunt are run." },
  { at: /^workflows\.plan\.mode$/, same: ["strict"], instead: "Every plan refreshes the state." },
  { at: /^workflows\.apply\.retry$/, instead: renderAdvice(comment("apply", { note: "again after a failure" })) },
  { at: /^(workflows|hooks)\..+\.visible_on$/, same: ["always"], instead: "`capture_output` decides what is shown." },
  { at: /^(workflows|hooks)\..+\.format$/, instead: "`capture_output` decides what is shown." },
  { at: /engine\.override_tf_cmd$/, instead: "The engine is run by its own name." },
  { at: /engine\.version$/, instead: "Install that Terragrunt in the GitHub workflow. The engine's is `tf_version`." },
  { at: /engine\.outputs$/, instead: "Outputs are never collected." },
  {
    at: /^automerge\.delete_branch$/,
    same: [false],
    instead: "GitHub's repository settings can delete merged branches.",
  },
  { at: /^automerge\.require_explicit_apply$/, same: [true], instead: "Only an apply leads to a merge." },
  { at: /^automerge\.retain_pr_title$/, same: [false], instead: "GitHub's repository settings choose the title." },
];

/** Stategraph's rules that ask for nothing, or only grant what planlock never does. Any other is a safeguard. */
const HARMLESS =
  /^apply_requirements\.create_\w+$|^access_control\.(\w+_require_all_dirspace_access|policies\.(apply_autoapprove|apply_with_superapproval|superapproval))$/;

function asksNothing(value: unknown): boolean {
  if (Array.isArray(value)) return value.includes("*");
  if (typeof value !== "object" || value === null) return value === false;
  return "enabled" in value ? value.enabled === false : Object.values(value).every(asksNothing);
}

const POLICY = {
  effect: "unsafe",
  instead: "List Rego policies under `policies`, and run a scanner in a `run` step, which fails the plan.",
} as const;

const KNOWN_STEPS = new Map<unknown, { effect: Omission["effect"]; instead: string }>([
  ["slack", { effect: "lost", instead: "List the channel under `notifications`." }],
  ["drift_create_issue", { effect: "lost", instead: "Remove the step." }],
  ["conftest", POLICY],
  ["checkov", POLICY],
  ["opa", POLICY],
  ["gates", POLICY],
]);

const RULE_SECTIONS = ["access_control", "apply_requirements"] as const;
/** A gate on a step, or rules that are written under a workflow or a directory. */
const STRAY_SAFEGUARD = /\.(gate|on_error|access_control|apply_requirements)$/;

/** Judges an unknown key or step. Returns undefined for a finding that cannot be fixed by leaving something out. */
export function judgeOmission(finding: Finding): Omission[] | undefined {
  if (finding.kind === "unknown-key") return judgeKey(finding);
  const step = finding.kind === "unknown-step" ? KNOWN_STEPS.get(finding.value) : undefined;
  if (!step) return undefined;
  const message = `The \`${String(finding.value)}\` step is not supported. ${step.instead}`;
  return [{ path: finding.path, effect: step.effect, message }];
}

function judgeKey({ path, value, message }: Finding): Omission[] {
  const name = path.filter((key) => typeof key === "string").join(".");
  const section = RULE_SECTIONS.find((candidate) => distance(candidate, name.toLowerCase()) <= 2);
  if (RULE_SECTIONS.some((candidate) => name.startsWith(`${candidate}.`))) {
    return [{ path, message, effect: HARMLESS.test(name) || asksNothing(value) ? "harmless" : "unsafe" }];
  }
  if (section) return [{ path, effect: "unsafe", message: `Unknown key \`${name}\`. Did you mean \`${section}\`?` }];
  if (STRAY_SAFEGUARD.test(name)) {
    return [
      {
        path,
        effect: "unsafe",
        message: `\`${formatPath(path)}\` is not enforced. Rules belong under \`apply_requirements\` and \`access_control\`, at the top.`,
      },
    ];
  }

  const known = KNOWN_KEYS.find(({ at }) => at.test(name));
  if (!known) return [{ path, effect: "lost", message }];
  const effect = known.same?.includes(value) ? "harmless" : "lost";
  return [{ path, effect, message: `\`${formatPath(path)}\` is not supported. ${known.instead}` }];
}
