# For the live check alone: planlock takes its rules from the default branch, and these keep it on throw-away branches.
# The check refuses to run with any other file here. See docs/live-check.md.
destination_branches: [{ branch: planlock-live/* }]
locks: { ledger_ref: refs/planlock-live/ledger }
apply_requirements: { checks: [{ approved: { enabled: false }, status_checks: { enabled: false } }] }
ignore: [examples, scripts, test]
