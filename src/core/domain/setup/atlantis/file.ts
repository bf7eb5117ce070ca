import * as z from "zod";
import { check } from "../../config/check.js";
import { invalidFile, type KeyPath } from "../../config/problem.js";
import { Directory, Name, Text } from "../../config/values.js";
import { readYaml, type YamlFile } from "../../config/yaml-file.js";

export const ATLANTIS_PATHS: readonly string[] = ["atlantis.yaml", "atlantis.yml"];

/** Records something at `path` that was not carried over, or that a person should check. */
export type Note = (path: KeyPath, message: string) => void;

// Objects are loose, so that a key without a counterpart can be reported instead of stopping the conversion.

/** Atlantis reads YAML 1.1, where `yes` and `off` are booleans. */
const Flag = z.union([z.boolean(), z.stringbool()]);
const Names = z.array(Name).default([]);
const RepoLocks = z.object({ mode: z.string().optional() }).optional();
const BuiltIn = z.object({ extra_args: z.array(Text).default([]) }).prefault({});

const Step = z.preprocess(
  (step) => (typeof step === "string" ? { [step]: undefined } : step),
  z.record(z.string(), z.unknown()),
);

const StepBodies = z.looseObject({
  init: BuiltIn,
  plan: BuiltIn,
  apply: BuiltIn,
  run: z.union([Text, z.object({ command: Text }).transform(({ command }) => command)]).default(""),
  env: z.object({ name: Name, value: Text.default(""), command: Text.optional() }).optional(),
});

const NamedStep = Step.transform((step) => ({ kind: Object.keys(step).join(), ...step })).pipe(
  StepBodies.extend({ kind: z.string() }),
);
export type AtlantisStep = z.output<typeof NamedStep>;

const Stage = z.object({ steps: z.array(NamedStep).optional() }).optional();

const Workflow = z.looseObject({ plan: Stage, apply: Stage });
export type AtlantisWorkflow = z.output<typeof Workflow>;

export const Project = z.looseObject({
  name: Name.optional(),
  dir: Directory,
  workspace: Name.default("default"),
  workflow: Name.optional(),
  terraform_version: Name.transform((version) => version.replace(/^v/, "")).optional(),
  terraform_distribution: z.enum(["terraform", "opentofu"]).optional(),
  autoplan: z.object({ enabled: Flag.default(true), when_modified: Names }).prefault({}),
  apply_requirements: Names,
  depends_on: Names,
  execution_order_group: z
    .string()
    .regex(/^-?\d+$/, "must be a whole number")
    .transform(Number)
    .default(0),
});
export type Project = z.output<typeof Project>;

export const AtlantisFile = z.looseObject({
  version: Name.optional(),
  projects: z.array(Project).default([]),
  workflows: z.record(z.string(), Workflow.prefault({})).default({}),
  autodiscover: z
    .object({ mode: z.string().default("auto"), ignore_paths: z.array(Directory).default([]) })
    .prefault({}),
  automerge: Flag.default(false),
  repo_locks: RepoLocks,
});
export type AtlantisFile = z.output<typeof AtlantisFile>;

export function readAtlantisFile(path: string, bytes: Uint8Array): { file: AtlantisFile; locate: YamlFile["locate"] } {
  const { value = {}, locate } = readYaml(path, bytes);
  const checked = check(AtlantisFile, value);
  if (checked.kind === "invalid") throw invalidFile(checked.findings.map(locate));
  return { file: checked.output, locate };
}

const REASONS = new Map(
  Object.entries({
    parallel_plan: "The GitHub workflow decides what runs in parallel.",
    parallel_apply: "The GitHub workflow decides what runs in parallel.",
    abort_on_execution_order_fail: "A failed apply always stops those that depend on it.",
    delete_source_branch_on_merge: "GitHub's repository settings can delete merged branches.",
    allowed_regexp_prefixes: "Commands choose stacks by name, glob or tag query.",
    branch: "List the deployed branches under `destination_branches`; every stack is planned for each of them.",
    plan_requirements: "Any writer's pull request is planned.",
    repo_locks: "`locks.take` is set for the whole repository.",
    repo_locking: "Locks cannot be switched off.",
    policy_check: "List the Rego folders under `policies`.",
    custom_policy_check: "List the Rego folders under `policies`.",
    import: "Use an `import` block in a pull request.",
    import_requirements: "Use an `import` block in a pull request.",
    state_rm: "Use a `removed` block in a pull request.",
  }),
);

/** Notes each key of `value` that is not among those that the conversion reads, unless it is switched off. */
export function noteOtherKeys(value: object, read: readonly string[], path: KeyPath, note: Note): void {
  for (const [key, setting] of Object.entries(value)) {
    const isOff = !setting || (Array.isArray(setting) && setting.length === 0);
    if (read.includes(key) || isOff) continue;
    note([...path, key], `\`${key}\` was left out. ${REASONS.get(key) ?? "It has no counterpart."}`);
  }
}
