# Tries planlock's assumptions about GitHub on this repository, and writes a table to the job summary.
# It has run only against the tests' fake GitHub. See docs/live-check.md.
name: Live check

on:
  workflow_dispatch:
    # planlock sets these when it hands a lock over, and so starts a second run.
    inputs:
      command: { description: Leave this empty }
      pull-request: { description: Leave this empty }

permissions: {}

jobs:
  # How GitHub refuses a token shows only to a job that may not write.
  read-only:
    if: ${{ !inputs.command }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: read
    outputs:
      answers: ${{ steps.probe.outputs.answers }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./scripts/live
        id: probe
        with:
          part: probe

  check:
    needs: read-only
    if: ${{ !cancelled() && !inputs.command }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    concurrency: live-check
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
        with:
          persist-credentials: false
      - uses: opentofu/setup-opentofu@v1
        with: { tofu_version: 1.11.x, tofu_wrapper: false }
      - uses: ./scripts/live
        timeout-minutes: 45
        with:
          part: play
          answers: ${{ needs.read-only.outputs.answers }}
          patience: 300
      - uses: ./scripts/live
        if: always()
        with:
          part: clean-up

  woken:
    if: inputs.command
    runs-on: ubuntu-latest
    timeout-minutes: 10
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
        with:
          persist-credentials: false
      - uses: opentofu/setup-opentofu@v1
        with: { tofu_version: 1.11.x, tofu_wrapper: false }
      - uses: ./scripts/live
        with:
          part: wake
