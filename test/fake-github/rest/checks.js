// Commit statuses and check runs.
import { checkRunsOn } from "../model/check-runs.js";
import { BOT } from "../model/hub.js";
import * as shapes from "../model/shapes.js";
import { addStatus, latestStatuses, statusesOf } from "../model/statuses.js";
import { found, limit, Refusal, Violation } from "../refusal.js";

function commitOf(hub, name, status) {
  const sha = hub.repository.resolve(name);
  if (!sha) throw new Refusal(status, `No commit found for SHA: ${name}`);
  return sha;
}

function combinedState(statuses) {
  if (statuses.some(({ state }) => ["error", "failure"].includes(state))) return "failure";
  return statuses.length > 0 && statuses.every(({ state }) => state === "success") ? "success" : "pending";
}

function updateCheck(hub, check, { output = {}, ...fields }) {
  limit("output.title", output.title, 256);
  limit("output.summary", output.summary, 65_535, "bytes");
  limit("output.text", output.text, 65_535, "bytes");
  if (fields.status === "completed" && !fields.conclusion) throw new Violation(422, "conclusion wasn't supplied");
  const annotations = [...check.output.annotations, ...(output.annotations ?? [])];
  Object.assign(check, fields, { output: { ...check.output, ...output, annotations } });
  if (fields.conclusion)
    Object.assign(check, { status: "completed", completed_at: fields.completed_at ?? hub.clock.iso() });
  return shapes.checkRun(hub, check);
}

export const checkRoutes = {
  "repos/create-commit-status": {
    needs: "statuses: write",
    handle({ hub, params, body }) {
      if (/[\u{10000}-\u{10ffff}]/u.test(body.description ?? "")) {
        throw new Violation(422, "description doesn't accept 4-byte Unicode");
      }
      return [201, shapes.withCreator(hub, addStatus(hub, commitOf(hub, params.sha, 422), BOT, body))];
    },
  },

  "repos/get-combined-status-for-ref": {
    needs: "statuses: read",
    handle({ hub, params, page }) {
      const sha = commitOf(hub, params.ref, 404);
      const all = latestStatuses(hub, sha);
      // Unlike the full list, this one does not say who posted a status.
      const statuses = page(all).map((status) => ({ ...status, creator: undefined }));
      const repository = shapes.repository(hub);
      return [200, { sha, state: combinedState(all), total_count: all.length, statuses, repository }];
    },
  },

  "repos/list-commit-statuses-for-ref": {
    needs: "statuses: read",
    handle({ hub, params, page }) {
      return [200, page(statusesOf(hub, commitOf(hub, params.ref, 404))).map((it) => shapes.withCreator(hub, it))];
    },
  },

  "checks/create": {
    needs: "checks: write",
    handle({ hub, body }) {
      commitOf(hub, body.head_sha, 422);
      const check = { id: hub.stamp().id, status: "queued", started_at: hub.clock.iso(), output: { annotations: [] } };
      const shown = updateCheck(hub, check, body);
      hub.checkRuns.push(check);
      return [201, shown];
    },
  },

  "checks/update": {
    needs: "checks: write",
    handle({ hub, params, body }) {
      return [200, updateCheck(hub, found(hub.checkRuns.find(({ id }) => id === Number(params.check_run_id))), body)];
    },
  },

  "checks/list-for-ref": {
    needs: "checks: read",
    handle({ hub, params, query, page }) {
      const sha = commitOf(hub, params.ref, 422);
      const checks = checkRunsOn(hub, sha, query.filter)
        .filter(({ name }) => !query.check_name || name === query.check_name)
        .filter(({ status }) => !query.status || status === query.status)
        .reverse();
      return [200, { total_count: checks.length, check_runs: page(checks).map((it) => shapes.checkRun(hub, it)) }];
    },
  },
};
