name: probe
description: Calls a function given as text, so that a test can watch the runner from inside.
inputs:
  script: { description: The function's source }
  github-token: { description: The job's token, default: "${{ github.token }}" }
  encryption-key: { description: A secret }
runs:
  using: node24
  main: main.js
