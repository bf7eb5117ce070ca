import { createHash } from "node:crypto";

export const PEOPLE = {
  mira: "write",
  tomas: "write",
  ines: "write",
  maya: "maintain",
  tri: "triage",
  rex: "read",
  "dependabot[bot]": "none",
};

export const KEY = createHash("sha256").update("the world's encryption key").digest("base64");

/** The one-job workflow's `on`. Without `branches`, pushes count on main and on every pull request's base. */
export const TRIGGERS = {
  pull_request: {
    types: ["opened", "synchronize", "reopened", "ready_for_review", "converted_to_draft", "edited", "closed"],
  },
  issue_comment: { types: ["created"] },
  push: {},
  merge_group: { types: ["checks_requested"] },
  schedule: [{ cron: "17 5 * * *" }],
  workflow_dispatch: { inputs: { command: { default: "plan" }, "pull-request": {} } },
};

/** The one-job workflow's `permissions`. */
export const PERMISSIONS = {
  actions: "write",
  checks: "write",
  contents: "write",
  deployments: "write",
  "id-token": "write",
  issues: "write",
  "pull-requests": "write",
  statuses: "write",
};
