name: planlock
description: Plan, lock and apply Terraform, OpenTofu and Terragrunt from pull requests, with no server.
branding:
  icon: lock
  color: purple
inputs:
  encryption-key:
    description: >-
      The secret that seals plans and state backups. Without it, plans are speculative. To rotate it, give several keys,
      one per line: the first seals, and all of them open.
  engine:
    description: "`terraform` or `tofu`. By default, the configuration's, else whichever of the two is on PATH."
  working-directory:
    description: The one root to work on. By default, stacks are found in the repository.
  workspace:
    description: The workspace to use. By default, `default`.
  var-files:
    description: Variable files, one per line, relative to the stack's directory.
  backend-config:
    description: Backend settings, one per line, each `name=value` or a file relative to the stack's directory.
  engine-mirror:
    description: The address from which an engine that is not on PATH is installed. By default, its makers' releases.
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
    description: A stable code for what happened, such as `planned`, `applied` or `refused`.
  summary:
    description: What happened and who acts next, as plain text.
  stacks:
    description: What this step has planned or applied, as a JSON list with `stack`, `result`, `plan` and `counts` for each stack.
runs:
  using: node24
  main: dist/root.js
