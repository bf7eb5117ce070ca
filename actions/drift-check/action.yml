name: planlock drift check
description: Plans the deployed branch, and keeps an issue for each stack that differs from its code. It never applies.
inputs:
  branch:
    description: The deployed branch to check. By default, the default branch.
  tag-query:
    description: Checks only the stacks that match, such as `env:prod and not dir:legacy`. By default, all.
  shard:
    description: This job's share of the matching stacks in a matrix, such as `2/8`. By default, all.
  refresh-only:
    description: Compares the state, not the code, with what is live. That reports ignored and computed attributes too.
    default: "false"
  max-new-issues:
    description: The most issues that one check opens or reopens. One more issue lists the rest.
    default: "5"
  encryption-key:
    description: The key of the workflow that applies. It gives each plan the id by which a comment approves it.
  engine:
    description: "`terraform` or `tofu`. By default, the configuration's, else whichever of the two is on PATH."
  engine-mirror:
    description: The address from which an engine that is not on PATH is installed. By default, its makers' releases.
  working-directory:
    description: The one root to work on. By default, stacks are found in the repository.
  workspace:
    description: The workspace to use. By default, `default`.
  var-files:
    description: Variable files, one per line, relative to the stack's directory.
  backend-config:
    description: Backend settings, one per line, each `name=value` or a file relative to the stack's directory.
  modules-token:
    description: A token with which planlock fetches a private `extends` file and private submodules from GitHub, and `init` private modules. No other step gets it.
  parallelism:
    description: How many stacks run at once. By default, one for each processor. A job with a Terragrunt unit runs one at a time.
  teams-token:
    description: A token that may read the organisation's members, for rules that name teams.
  github-token:
    description: The token for GitHub's API and for the ledger.
    default: ${{ github.token }}
  job-token:
    description: The job's own token, which takes over once a GitHub App's `github-token` has expired. Leave it as it is.
    default: ${{ github.token }}
outputs:
  result:
    description: A stable code for what happened, such as `no-drift`, `drifted` or `check-failed`.
  summary:
    description: The stacks that need attention, as a line of plain text.
  news:
    description: "`true` if this check found drift or a failure that the one before it did not."
  drifted:
    description: A JSON list of the stacks that have drifted or have unapplied changes.
  failed:
    description: A JSON list of the stacks that could not be checked.
  skipped:
    description: A JSON list of the stacks that were not checked, because of an apply.
  issues:
    description: A JSON list of the addresses of those stacks' issues.
  stacks:
    description: What this step has planned or applied, as a JSON list with `stack`, `result`, `plan` and `counts` for each stack.
runs:
  using: node24
  main: ../../dist/drift-check.js
