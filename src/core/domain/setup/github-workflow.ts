import type { Config } from "../config/schema.js";

/** `init` writes the first, unless either exists. */
export const WORKFLOW_PATHS = [".github/workflows/planlock.yml", ".github/workflows/planlock.yaml"] as const;

/** In GitHub's branch filters `*` stops at `/`, and `+` repeats. */
const asFilter = (destination: string) => destination.replace(/\*+/g, "**").replaceAll("+", "\\+");

/** Quotes what YAML would read as an alias, a number or a boolean. */
const asYaml = (text: string) => (/^(?!(true|false|null)$)[a-z][\w./-]*$/i.test(text) ? text : JSON.stringify(text));

/** examples/one-job.yml, for a repository's own destinations and trigger words. */
export function renderWorkflow({ destination_branches, commands }: Config, defaultBranch: string): string {
  const destinations = destination_branches.map(({ branch }) => branch);
  const branches = new Set((destinations.length > 0 ? destinations : [defaultBranch]).map(asFilter));
  const mentions = [...new Set(["planlock", ...commands.triggers])].map(
    (word) => `contains(github.event.comment.body, '${word}')`,
  );

  return `name: planlock
on:
  pull_request: { types: [opened, synchronize, reopened, ready_for_review, edited, closed] }
  issue_comment: { types: [created] }
  push: { branches: [${[...branches].map(asYaml).join(", ")}] } # every destination branch
  schedule: [{ cron: "17 5 * * *" }]
  workflow_dispatch:
    inputs:
      command: { description: "As in a comment, without 'planlock'", default: plan }
      pull-request: { description: Pull request number }
permissions: {}
jobs:
  planlock:
    if: >-
      (github.event_name != 'issue_comment' || ${mentions.join(" || ")}) &&
      !github.event.pull_request.head.repo.fork
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with: { persist-credentials: false }
      - uses: OWNER/planlock@v1
        with:
          encryption-key: \${{ secrets.PLANLOCK_KEY }}
`;
}
