import * as z from "zod";
import type { Config } from "../config/schema.js";
import { readYaml } from "../config/yaml-file.js";
import type { Problem } from "../problem.js";
import { names, quote } from "../text/quoting.js";

/** One of the doctor's checks. It has passed if it has neither a problem nor a reason for being left out. */
export interface Finding {
  what: string;
  problems: Problem[];
  skipped?: string;
}

const Words = z.union([z.array(z.string()), z.string().transform((word) => [word])]);

const Trigger = z.object({
  types: Words.optional(),
  branches: Words.optional(),
  "branches-ignore": Words.optional(),
  tags: z.unknown().optional(),
  "tags-ignore": z.unknown().optional(),
  paths: z.unknown().optional(),
  "paths-ignore": z.unknown().optional(),
  inputs: z.record(z.string(), z.unknown()).optional(),
});
type Trigger = z.infer<typeof Trigger>;

const Concurrent = z.object({ concurrency: z.unknown().optional() });

const Workflow = Concurrent.extend({
  on: z.union([
    Words.transform((events) => Object.fromEntries(events.map((event) => [event, {}]))),
    z.record(z.string(), z.unknown()),
  ]),
  jobs: z.record(z.string(), Concurrent).default({}),
});

const PULL_TYPES = ["opened", "synchronize", "reopened", "ready_for_review", "edited", "closed"];

/** The branches that are deployed, as far as the configuration names them. */
export function namedDestinations({ destination_branches }: Config, defaultBranch: string): string[] {
  const named = destination_branches.map(({ branch }) => branch).filter((branch) => !branch.includes("*"));
  return destination_branches.length > 0 ? named : [defaultBranch];
}

const WILDCARDS: Record<string, string> = { "**": ".*", "*": "[^/]*" };

/** No file glob: `**` crosses a slash wherever it stands, and `?`, `+`, `[]` and `\\` are those of a RegExp. */
const filterOf = (pattern: string): RegExp =>
  new RegExp(`^${pattern.replace(/\\.|\*\*?|[.^$(){}|]/g, (part) => WILDCARDS[part] ?? `\\${part.slice(-1)}`)}$`);

/** As GitHub filters branches: the last pattern that matches decides, and a filter for tags alone admits none. */
function admits(trigger: Trigger, branch: string): boolean {
  const matches = (pattern: string) => filterOf(pattern).test(branch);
  const listed = (patterns: string[]) =>
    patterns.findLast((pattern) => matches(pattern.replace(/^!/, "")))?.startsWith("!") === false;
  if (trigger.branches) return listed(trigger.branches);
  if (trigger["branches-ignore"]) return !listed(trigger["branches-ignore"]);
  return trigger.tags === undefined && trigger["tags-ignore"] === undefined;
}

/** The features that a workflow's triggers would keep from working. */
export function triggerProblems(path: string, bytes: Uint8Array, branches: string[]): Problem[] {
  const { data: workflow } = Workflow.safeParse(readYaml(path, bytes).value);
  if (!workflow) return [{ cause: `${quote(path)} is not a workflow.`, remedy: "Write one with `planlock init`." }];
  const trigger = (event: string): Trigger | undefined =>
    event in workflow.on ? (Trigger.safeParse(workflow.on[event]).data ?? {}) : undefined;
  const [pull, push, dispatch] = [
    trigger("pull_request") ?? trigger("pull_request_target"),
    trigger("push"),
    trigger("workflow_dispatch"),
  ];

  const types = pull ? PULL_TYPES.filter((type) => !(pull.types ?? PULL_TYPES.slice(0, 3)).includes(type)) : PULL_TYPES;
  const unheard = branches.filter((branch) => !push || !admits(push, branch));
  const ungated = branches.filter((branch) => pull && !admits(pull, branch));
  const comment = trigger("issue_comment");
  const inputs = ["command", "pull-request"].filter((name) => !(name in (dispatch?.inputs ?? {})));
  const faults: [boolean, string, string][] = [
    [
      types.length > 0,
      `It does not run when a pull request is ${names(types)}.`,
      "Add those `types` under `pull_request`.",
    ],
    [
      [pull, push].some((each) => each?.paths ?? each?.["paths-ignore"]),
      "A path filter leaves some commits without a gate.",
      "Remove `paths` and `paths-ignore`.",
    ],
    [
      ungated.length > 0,
      `It does not run for pull requests into ${names(ungated)}.`,
      "Remove the branch filter under `pull_request`.",
    ],
    [
      !comment || comment.types?.includes("created") === false,
      "It does not hear commands.",
      "Add `issue_comment: { types: [created] }`.",
    ],
    [
      unheard.length > 0,
      `It does not run on pushes to ${names(unheard)}.`,
      "List every destination branch under `push`.",
    ],
    [!trigger("schedule"), "No sweep repairs what a dead run leaves.", "Add a daily `schedule`."],
    [inputs.length > 0, "Nothing can wake a waiter.", `Add \`workflow_dispatch\` with the inputs ${names(inputs)}.`],
    [
      [workflow, ...Object.values(workflow.jobs)].some(({ concurrency }) => concurrency !== undefined),
      "A `concurrency` group drops pending runs, and may cancel an apply.",
      "Remove it: the ledger keeps runs apart.",
    ],
  ];
  return faults.flatMap(([holds, cause, remedy]) => (holds ? { cause, remedy } : []));
}
