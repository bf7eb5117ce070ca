import { basename } from "node:path";
import { otherRunOf } from "../model/check-runs.js";
import { dispatchEvent } from "../model/events.js";
import { BOT, REPO, WORKFLOW } from "../model/hub.js";
import * as shapes from "../model/shapes.js";
import { found, Refusal } from "../refusal.js";
import { FIRST_VERSION } from "./versions.js";

function runOf(hub, { run_id, attempt_number }) {
  const attempts = hub.runs.filter(({ id }) => id === Number(run_id));
  return found(attempt_number ? attempts[attempt_number - 1] : attempts.at(-1));
}

const artifactOf = (hub, params) =>
  found(hub.artifacts.find((it) => it.listed && it.id === Number(params.artifact_id)));

/** A run gets its id here only when it starts, so one that waits is listed with a stand-in. */
const queuedRunsOf = (hub) =>
  hub.queuedRuns().map(({ event, path }, index) => ({
    ...{ id: 10 ** 9 + index, created_at: hub.clock.iso(), updated_at: hub.clock.iso(), attempt: 1 },
    ...{ event, path, status: "queued", conclusion: null, triggeredBy: event.actor },
  }));

const getRun = {
  needs: "actions: read",
  handle: ({ hub, params }) => [200, shapes.workflowRun(hub, runOf(hub, params))],
};

export const actionRoutes = {
  "actions/get-workflow-run": getRun,
  "actions/get-workflow-run-attempt": getRun,

  "actions/list-workflow-runs-for-repo": {
    needs: "actions: read",
    handle({ hub, query, page }) {
      const lastAttempts = [...new Map(hub.runs.map((run) => [run.id, run])).values()];
      const others = [...hub.joblessRuns, ...hub.checkRuns.flatMap((check) => otherRunOf(check) ?? [])];
      const runs = [...lastAttempts, ...queuedRunsOf(hub), ...others]
        .filter(({ event }) => (query.head_sha ?? event.headSha) === event.headSha)
        .filter(({ event }) => (query.event ?? event.name) === event.name)
        .filter(({ status, conclusion }) => !query.status || [status, conclusion].includes(query.status))
        .sort((a, b) => b.id - a.id);
      return [200, { total_count: runs.length, workflow_runs: page(runs).map((it) => shapes.workflowRun(hub, it)) }];
    },
  },

  "actions/list-jobs-for-workflow-run-attempt": {
    needs: "actions: read",
    handle({ hub, params, page }) {
      const { jobs } = runOf(hub, params);
      return [200, { total_count: jobs.length, jobs: page(jobs).map((job) => shapes.job(hub, job)) }];
    },
  },

  "actions/re-run-workflow": {
    needs: "actions: write",
    handle({ hub, params }) {
      const run = runOf(hub, params);
      if (run.status !== "completed") throw new Refusal(403, "This workflow is already running");
      hub.events.push({ ...run.event, rerunOf: run });
      return [201, {}];
    },
  },

  "actions/download-job-logs-for-workflow-run": {
    needs: "actions: read",
    handle({ hub, params, headers }) {
      const { backendId } = found(hub.runs.flatMap(({ jobs }) => jobs).find(({ id }) => id === Number(params.job_id)));
      headers.location = `${hub.url.replace("127.0.0.1", "localhost")}/logs/${backendId}`;
      return [302];
    },
  },

  "actions/get-workflow": {
    needs: "actions: read",
    handle({ hub, params: { workflow_id: file } }) {
      const state = hub.disabledWorkflows.includes(file) ? "disabled_manually" : "active";
      return [200, { name: file, path: `.github/workflows/${file}`, state }];
    },
  },

  "actions/create-workflow-dispatch": {
    needs: "actions: write",
    handle({ hub, params, body, version }) {
      found([WORKFLOW, basename(WORKFLOW)].includes(params.workflow_id));
      const { runId } = dispatchEvent(hub, BOT, body.ref, body.inputs);
      if (version === FIRST_VERSION && !body.return_run_details) return [204];
      const path = `actions/runs/${runId}`;
      return [
        200,
        { workflow_run_id: runId, run_url: `${hub.url}/repos/${REPO}/${path}`, html_url: shapes.page(hub, path) },
      ];
    },
  },

  "actions/get-reviews-for-run": {
    needs: "actions: read",
    handle({ hub, params }) {
      runOf(hub, params);
      const reviews = Object.entries(hub.environments).map(([name, { approver }]) => ({
        environments: [{ name }],
        state: "approved",
        comment: "",
        user: shapes.user(hub, approver),
      }));
      return [200, reviews];
    },
  },

  "repos/get-environment": {
    needs: "actions: read",
    handle({ hub, params: { environment_name: name } }) {
      const prevent_self_review = found(hub.environments[name]).preventsSelfReview;
      return [200, { name, protection_rules: [{ type: "required_reviewers", prevent_self_review }] }];
    },
  },

  "actions/get-artifact": {
    needs: "actions: read",
    handle: ({ hub, params }) => [200, shapes.artifact(hub, artifactOf(hub, params))],
  },

  "actions/download-artifact": {
    needs: "actions: read",
    handle({ hub, params, headers }) {
      const artifact = artifactOf(hub, params);
      found(params.archive_format === "zip");
      if (artifact.expired) throw new Refusal(410, "Artifact has expired");
      // Blobs are on another host, to which a client must not carry its token.
      headers.location = artifact.url.replace("127.0.0.1", "localhost");
      return [302];
    },
  },

  "actions/list-workflow-run-artifacts": {
    needs: "actions: read",
    handle({ hub, params, query, page }) {
      const { id } = runOf(hub, params);
      const all = hub.artifacts.filter(
        (it) => it.listed && it.job.run.id === id && (query.name ?? it.name) === it.name,
      );
      if (query.direction !== "asc") all.reverse();
      return [200, { total_count: all.length, artifacts: page(all).map((it) => shapes.artifact(hub, it)) }];
    },
  },
};
