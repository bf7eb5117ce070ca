name: drift
on:
  schedule: [{ cron: "43 4 * * *" }]
  workflow_dispatch:
permissions: {}
concurrency: drift # two checks at once could open one issue twice
jobs:
  drift:
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: write # the ledger
      deployments: read
      issues: write
    steps:
      - uses: actions/checkout@v6
        with: { persist-credentials: false }
      - uses: opentofu/setup-opentofu@v1 # or hashicorp/setup-terraform
        with: { tofu_wrapper: false }
      # Sign in to your cloud here. A read-only role is enough.
      - uses: OWNER/planlock/actions/drift-check@v1
        id: check
        with:
          encryption-key: ${{ secrets.PLANLOCK_KEY }}
      - name: Tell the team # put your chat's action here
        if: ${{ !cancelled() && steps.check.outputs.news == 'true' }}
        env:
          SUMMARY: ${{ steps.check.outputs.summary }}
          ISSUES: ${{ join(fromJSON(steps.check.outputs.issues || '[]'), ' ') }}
        run: echo "News from the drift check. $SUMMARY $ISSUES"
