name: planlock discover
description: Turns the event into a request for split jobs. It calls no API, and runs none of the pull request's code.
inputs:
  max-jobs:
    description: The most jobs in one matrix, up to 256.
    default: "20"
  github-token:
    description: Not used. Every planlock action takes it.
    default: ${{ github.token }}
outputs:
  result:
    description: A stable code for what happened, such as `planned`, `applied` or `refused`.
  summary:
    description: What happened and who acts next, as plain text.
  request:
    description: What this run was asked to do, for the `request` input of `lock-acquire`.
runs:
  using: node24
  main: ../../dist/discover.js
