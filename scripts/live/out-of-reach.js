// The assumptions that one person's click cannot settle, by what each needs.
export const OUT_OF_REACH = {
  "a second person": [
    "A colleague's approval is listed with its time and commit, and a dismissed one is not",
    "A comment by somebody without write access is told from a writer's",
    "A fork's pull request gets a read-only token and no secrets",
    "An apply job's token can read who approved it, and its environment's \"Prevent self-review\"",
  ],
  "a person's action": [
    "A person's push, comment and merge each start a run",
    "Closing a pull request that has a conflict fires `closed`",
    "A pull request that is archived answers 404 to the job's token",
    'A person\'s "Re-run failed jobs" keeps the artifacts',
  ],
  "an App, or Copilot": [
    "An App's approval is listed among the writers' reviews",
    "The approval of whoever prompted Copilot is accepted and listed",
    "An App's token expires after an hour",
  ],
  "an organisation's teams": [
    "The job's token counts a request for a team's review, even if it cannot see the team",
    "A team that the job's token mentions is not notified",
  ],
  "branch rules or a merge queue": [
    "The job's token cannot bypass a rule, and a push ruleset covers the ledger's ref",
    "A merge queue's ref and OIDC subject are `gh-readonly-queue/BASE/pr-N-SHA`",
    "A pull request that the queue merged may read as open for a minute",
  ],
  "a spent quota, or days of waiting": [
    "Deleting artifacts does not lift a full storage quota",
    "A spent budget is answered with the time at which it returns",
    "A deployment that stays `in_progress` is never abandoned",
  ],
};
