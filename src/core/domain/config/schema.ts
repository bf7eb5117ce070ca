import * as z from "zod";
import { typed } from "../text/advice.js";
import type { UserError } from "../user-error.js";
import { Checks, Pattern, Policy } from "./checks.js";
import { Dirs, WhenModified } from "./dirs.js";
import { Extends } from "./extends.js";
import { Receiver, Schedule, WindowEntry } from "./operations.js";
import type { Problem } from "./problem.js";
import { AccessControl, ApplyRequirements, Count } from "./requirements.js";
import { Directory, Duration, LuaPatternText, Name, Path, Ref, TagQueryText, Variables } from "./values.js";
import { Engine, Hooks, Workflow } from "./workflows.js";

export type { Dir, StackSettings, VariantSettings, VariantsFrom, WhenModified } from "./dirs.js";
export type { HookStep, Step } from "./steps.js";
export type { Engine, Hooks, Workflow } from "./workflows.js";

const Lifetime = Duration.refine((milliseconds) => milliseconds > 0, "must be longer than zero");

const Locks = z.strictObject({
  store: z
    .enum(["deployments", "issues"])
    .default("deployments")
    .describe("Where people see a lock: as a deployment, or as a labelled issue."),
  take: z.enum(["on-plan", "on-apply"]).default("on-plan").describe("When a pull request takes its locks."),
  idle_timeout: Lifetime.prefault("3d").describe(
    "How long a holder that has applied nothing may idle while others wait.",
  ),
  remind_after: Lifetime.prefault("24h").describe(
    "How long a pull request stays applied and unmerged before its author is reminded.",
  ),
  ledger_ref: Ref.default("refs/planlock/ledger").describe("The git ref that holds the ledger."),
});

const Plan = z.strictObject({
  max_age: Lifetime.prefault("24h").describe("After this long, a plan is made again before it is applied."),
  show: z
    .enum(["diffs", "addresses"])
    .default("diffs")
    .describe("With `addresses`, no value reaches a comment or a log: for public repositories."),
});

const Apply = z.strictObject({
  lock_timeout: Duration.prefault("5m").describe("How long an apply waits for the backend's own state lock."),
});

const MergeMethod = z.enum(["merge", "squash", "rebase"]);

const Train = z.strictObject({
  max_size: Count.pipe(z.number().min(1).max(100)).prefault(10).describe("The most pull requests in one train."),
  method: MergeMethod.default("merge").describe("How the train merges them."),
});

const Rollback = z.strictObject({
  auto: z
    .boolean()
    .optional()
    .describe("Apply a wholly safe rollback after a failed apply. By default, only in `train` mode."),
});

const Sandboxes = z.strictObject({
  tag_query: TagQueryText.optional().describe("The stacks of the default branch that may be copied. By default, none."),
  ttl: Lifetime.prefault("3d").describe(`How long a sandbox lives after ${typed("sandbox")}.`),
  var_files: z
    .array(Path.refine((path) => !path.startsWith("^/"), "cannot start with `^/` here"))
    .default([])
    .describe("More var files for a copy, relative to its directory."),
  env: Variables.default({}).describe("More environment variables for a copy."),
});

const Automerge = z
  .union([
    z.boolean().transform((enabled) => ({ enabled, method: undefined, merge_strategy: undefined })),
    z.strictObject({
      enabled: z.boolean().default(false).describe("Merge the pull request once its gate is green after an apply."),
      method: MergeMethod.optional().describe("How to merge. By default, with a merge commit."),
      merge_strategy: z
        .enum([...MergeMethod.options, "auto"])
        .optional()
        .describe("Stategraph's name for `method`. `auto` is `merge`."),
    }),
  ])
  .transform(({ enabled, method, merge_strategy = "auto" }) => ({
    enabled,
    method: method ?? (merge_strategy === "auto" ? "merge" : merge_strategy),
  }));

const Trigger = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[\p{L}\p{N}@/][\p{L}\p{N}_.-]*$/u, "must be one word");

const Commands = z.strictObject({
  triggers: z
    .array(Trigger)
    .default([])
    .describe("Words that start a command, besides `planlock`. In a Stategraph file: `terrateam` and `stategraph`."),
  override_role: z
    .enum(["write", "maintain", "admin"])
    .default("maintain")
    .describe("The lowest role that may use an override, such as `unlock --force` or `freeze`."),
});

const branchLabels = (description: string) => z.record(z.string(), LuaPatternText).default({}).describe(description);

const Tags = z.strictObject({
  dest_branch: branchLabels(
    "Label to Lua pattern. The first label, sorted, that matches the base is `dest_branch:label`.",
  ),
  branch: branchLabels("The same for the pull request's own branch, giving `branch:label`."),
});

const Destination = z.union([
  Name.transform((branch) => ({ branch, source_branches: ["*"] })),
  z.strictObject({
    branch: Name.describe("The destination. `*` matches anything, `/` included, and letter case is ignored."),
    source_branches: z.array(Name).prefault(["*"]).describe("The branches that may merge into it. `!` excludes."),
  }),
]);

const Promotion = z
  .array(Name.pipe(z.string().regex(/^[\p{L}\p{N}_-]+$/u, "must be one word of letters, digits, `-` and `_`")))
  .max(100)
  .refine(
    (words) => words.length !== 1 && new Set(words).size === words.length,
    "must list two or more words, each once",
  );

/** The configuration file. Durations come out in milliseconds, and short forms as their long ones. */
export const Settings = z.strictObject({
  version: z.literal(["1", 1]).optional().describe("The version of this format."),
  extends: Extends.optional().describe("`OWNER/REPO/PATH@COMMIT`: a file of shared settings, which this one adds to."),
  enabled: z
    .boolean()
    .default(true)
    .describe(
      "With `false`, planlock plans and applies nothing, and passes no gate of a change that affects a stack. A new pull request gets a gate only if it switches planlock on. The first sweep after that plans the others.",
    ),
  mode: z
    .enum(["before-merge", "after-merge", "train"])
    .default("before-merge")
    .describe("Apply on a comment before the merge, on the push after it, or in a train that then merges."),
  engine: Engine.prefault({}).describe("The engine of every stack whose workflow names none."),
  default_tf_version: Name.optional().describe("The engine's version, where no `engine` gives one."),
  locks: Locks.prefault({}).describe("Pull request locks."),
  plan: Plan.prefault({}).describe("Saved plans."),
  apply: Apply.prefault({}).describe("Applies."),
  apply_requirements: ApplyRequirements.prefault({}).describe("What an apply needs."),
  access_control: AccessControl.prefault({}).describe("Which writers may do what."),
  checks: Checks.prefault({}).describe("What a stack must pass before it takes a lock."),
  policies: z
    .array(Policy)
    .default([])
    .describe("Policies for `conftest`, which judges each plan's JSON. Every entry that matches applies."),
  redact: z
    .array(Pattern)
    .default([])
    .describe("Regular expressions whose matches are masked wherever the engine or a step prints them."),
  volatile_variables: z
    .array(Name)
    .default([])
    .describe(
      "Variables that differ in every job, and data sources (`data.TYPE.NAME`) that give a provider a credential. A plan that has one is made again at apply.",
    ),
  automerge: Automerge.prefault(false).describe("Merging after the last apply. `true` is short for `enabled: true`."),
  dashboard: z.boolean().default(false).describe("Keep one issue with what needs a person, and what runs where."),
  train: Train.prefault({}).describe("For `mode: train`."),
  rollback: Rollback.prefault({}).describe("Undoing an apply."),
  sandbox: Sandboxes.prefault({}).describe("A pull request's own copies of stacks."),
  windows: z
    .array(WindowEntry)
    .default([])
    .describe("When applies may start. Every entry that matches a stack applies."),
  schedules: z
    .array(Schedule)
    .default([])
    .describe(
      "When stacks of the default branch are parked and restored. The first entry that matches a stack applies.",
    ),
  notifications: z
    .array(Receiver)
    .max(20)
    .default([])
    .describe("Who is told outside GitHub. Every entry that matches an event is."),
  commands: Commands.prefault({}).describe("Comment commands."),
  destination_branches: z
    .array(Destination)
    .default([])
    .describe("The branches that are deployed; the first entry that matches decides. By default, the default branch."),
  tags: Tags.prefault({}).describe("Tags that every stack gets from the pull request's branches."),
  ignore: z
    .array(Directory)
    .default([])
    .describe(
      "Directories, files or globs. Nothing at or below one is a stack, holds the gate, or affects a stack that does not read it.",
    ),
  env: Variables.default({}).describe("Environment variables for every stack's steps."),
  when_modified: WhenModified.prefault({}).describe("For every stack that does not set the same key in `dirs`."),
  create_and_select_workspace: z
    .boolean()
    .default(true)
    .describe("With `false`, the names under `workspaces` only tell stacks apart, and all use the default workspace."),
  promotion: Promotion.default([]).describe(
    "Environments in order, such as `[dev, prod]`. A stack is promoted from the one whose name has the word before in the place of its own.",
  ),
  combine_dirs: z
    .boolean()
    .default(false)
    .describe(
      "With `true`, every entry of `dirs` that matches a directory applies. Its name wins, then the longest glob.",
    ),
  dirs: Dirs.prefault({}).describe(
    "Settings by directory. A key with `*` is a glob over file paths, and stands for the directories of its matches. " +
      "Without `combine_dirs`, one entry applies: the exact one, else the longest glob.",
  ),
  workflows: z
    .array(Workflow)
    .default([])
    .describe("Steps by tag query. The first entry that matches a stack applies."),
  hooks: Hooks.prefault({}).describe("Steps around those of the workflows."),
  definitions: z.unknown().optional().describe("No setting: a place for YAML anchors."),
});

export interface Config extends z.output<typeof Settings> {
  /** The file that the configuration was read from. Absent where the repository has none. */
  source?: string;
  /** Settings in a Stategraph file that planlock ignores. */
  warnings: Problem[];
  /** Safeguards in a Stategraph file that planlock cannot enforce. While there are any, nothing is applied. */
  refusals: Problem[];
  /** Why the commit's own file cannot be read. These settings are then the last ones that could be. */
  unreadable?: UserError["problem"];
  /** The file that `extends` names is not among these settings. They may list stacks, but never judge or run one. */
  incomplete?: true;
}
