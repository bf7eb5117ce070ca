name: planlock report
description: Takes the locks for plan jobs that had a read-only token, and records and publishes their results. It needs no key.
inputs:
  request:
    description: The `request` output of `lock-acquire`, so that both steps work on one tree. By default, the event's.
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
  modules-token:
    description: A token with which planlock fetches a private `extends` file and private submodules from GitHub, and `init` private modules. No other step gets it.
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
  main: ../../dist/report.js
