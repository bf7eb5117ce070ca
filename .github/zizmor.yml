rules:
  unpinned-uses:
    config:
      # An example names a major version, since a commit hash in it would be stale when it is copied.
      # Pin hashes in your own workflows, where Dependabot can keep them current.
      policies:
        "*": ref-pin
  secrets-outside-env:
    # The secret is the key that seals plans. Every pull request's plan needs it, so no environment can keep it from a
    # writer, as docs/security.md says. Cloud credentials do belong in an environment.
    ignore: [one-job.yml, split-jobs.yml, drift.yml, trunk.yml]
