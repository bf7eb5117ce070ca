import { isStategraphFile } from "../config/parse.js";
import type { Config } from "../config/schema.js";
import type { EngineName, Stack } from "../stacks/stack.js";
import { engineOf } from "../stacks/workflow.js";
import { splitJobs } from "./split-jobs.js";

/** `init` writes the first of these files, unless either exists. */
export const WORKFLOW_PATHS = [".github/workflows/planlock.yml", ".github/workflows/planlock.yaml"] as const;

const INSTALLERS = { terraform: "hashicorp/setup-terraform@v3", tofu: "opentofu/setup-opentofu@v1" };

/** In GitHub's branch filters `*` stops at `/`, and `+` repeats. */
const asFilter = (destination: string) => destination.replace(/\*+/g, "**").replaceAll("+", "\\+");

/** Quotes what YAML would read as an alias, a number or a boolean. */
const asYaml = (text: string) => (/^(?!(true|false|null)$)[a-z][\w./-]*$/i.test(text) ? text : JSON.stringify(text));

type Pinning = Pick<Stack, "versionFiles">;

export function engineToInstall(config: Config, stacks: Pinning[]): { name: EngineName; version?: string } {
  const pinned = new Set(stacks.flatMap(({ versionFiles }) => versionFiles.map(({ engine }) => engine)));
  // Stategraph runs Terraform unless it is told otherwise.
  const isTerraform = pinned.size === 1 ? pinned.has("terraform") : isStategraphFile(config.source ?? "");
  const { name = isTerraform ? "terraform" : "tofu", version } = engineOf(config, undefined, false);
  return { name, version };
}

/** examples/one-job.yml or split-jobs.yml, for a repository's own destinations, trigger words and engine. */
export function renderWorkflow(config: Config, defaultBranch: string, split = false, stacks: Pinning[] = []): string {
  const { destination_branches, commands } = config;
  const { name, version } = engineToInstall(config, stacks);
  const destinations = destination_branches.map(({ branch }) => branch);
  const branches = new Set((destinations.length > 0 ? destinations : [defaultBranch]).map(asFilter));
  const mentions = [...new Set(["planlock", ...commands.triggers])].map(
    (word) => `contains(github.event.comment.body, '${word}')`,
  );

  const isForUs = `github.event_name != 'issue_comment' || ${mentions.join(" || ")}`;
  const installer = `      - uses: ${INSTALLERS[name]}
        with: { ${name}_wrapper: false${version === undefined ? "" : `, ${name}_version: ${JSON.stringify(version)}`} }`;

  return `name: planlock
on:
  pull_request: { types: [opened, synchronize, reopened, ready_for_review, converted_to_draft, edited, closed] }
  issue_comment: { types: [created] }
  push: { branches: [${[...branches].map(asYaml).join(", ")}] } # every destination branch
  merge_group: { types: [checks_requested] } # GitHub's merge queue, if you use it
  schedule: [{ cron: "17 5 * * *" }] # the sweep
  workflow_dispatch: # hand-over, and commands that have no pull request
    inputs:
      command: { description: "As in a comment, without 'planlock'", default: plan }
      pull-request: { description: Pull request number }
permissions: {}
jobs:
${split ? splitJobs(isForUs, installer) : oneJob(isForUs, installer)}`;
}

const oneJob = (isForUs: string, installer: string) => `  planlock:
    if: ${isForUs}
    runs-on: ubuntu-latest
    permissions:
      actions: write
      checks: write
      contents: write
      deployments: write
      issues: write
      pull-requests: write
      statuses: write
    steps:
      - uses: actions/checkout@v6
        with: { persist-credentials: false }
${installer}
      # Sign in to your cloud here.
      - uses: OWNER/planlock@v1
        with:
          encryption-key: \${{ secrets.PLANLOCK_KEY }}
`;
