# An action, since only an action is given the runner's token for artifacts. It imports no package.
name: planlock live check
description: One part of .github/workflows/live-check.yml.
inputs:
  part:
    description: "`probe`, `play`, `wake` or `clean-up`."
    required: true
  answers:
    description: For `play`, the output of `probe`.
  patience:
    description: How many seconds to wait for GitHub to show something.
    default: "120"
  github-token:
    description: The job's own token.
    default: ${{ github.token }}
outputs:
  answers:
    description: How GitHub answered the requests of `probe`.
runs:
  using: node24
  main: main.js
