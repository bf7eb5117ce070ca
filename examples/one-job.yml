name: planlock
on:
  pull_request: { types: [opened, synchronize, reopened, ready_for_review, converted_to_draft, edited, closed] }
  issue_comment: { types: [created] }
  push: { branches: [main] } # every destination branch
  merge_group: { types: [checks_requested] } # GitHub's merge queue, if you use it
  schedule: [{ cron: "17 5 * * *" }] # the sweep
  workflow_dispatch: # hand-over, and commands that have no pull request
    inputs:
      command: { description: "As in a comment, without 'planlock'", default: plan }
      pull-request: { description: Pull request number }
permissions: {}
jobs:
  planlock:
    if: github.event_name != 'issue_comment' || contains(github.event.comment.body, 'planlock')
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
      - uses: opentofu/setup-opentofu@v1 # or hashicorp/setup-terraform
        with: { tofu_wrapper: false }
      # Sign in to your cloud here.
      - uses: OWNER/planlock@v1
        with:
          encryption-key: ${{ secrets.PLANLOCK_KEY }}
