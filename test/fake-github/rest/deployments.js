import { BOT, MAIN } from "../model/hub.js";
import { moveBranch } from "../model/pulls.js";
import * as shapes from "../model/shapes.js";
import { addDeploymentStatus, latestStatuses } from "../model/statuses.js";
import { found, limit, Refusal } from "../refusal.js";

const ENDED = ["inactive", "failure", "error"];

const deploymentOf = (hub, params) => found(hub.deployments.find(({ id }) => id === Number(params.deployment_id)));

/** What `auto_merge` does unless it is switched off. Returns whether it merged. */
function mergeDefaultBranch(hub, ref, sha) {
  const { repository } = hub;
  const tip = repository.branch(MAIN);
  if (repository.isAncestor(tip, sha)) return false;
  const tree = repository.branch(ref) && repository.mergeTree(sha, tip);
  if (!tree) throw new Refusal(409, `Conflict merging ${MAIN} into ${ref}.`);
  moveBranch(hub, ref, repository.commitTree({ tree, parents: [sha, tip], by: BOT, message: "Auto-merged" }), BOT);
  return true;
}

function requireContexts(hub, sha, ref, required) {
  const states = new Map([
    ...hub.checkRuns.filter((check) => check.head_sha === sha).map((check) => [check.name, check.conclusion]),
    ...latestStatuses(hub, sha).map((status) => [status.context, status.state]),
  ]);
  if ((required ?? [...states.keys()]).some((context) => states.get(context) !== "success")) {
    throw new Refusal(409, `Conflict: Commit status checks failed for ${ref}.`);
  }
}

export const deploymentRoutes = {
  "repos/list-deployments": {
    needs: "deployments: read",
    handle({ hub, query, page }) {
      const fits = (it) => ["sha", "ref", "task", "environment"].every((key) => !query[key] || query[key] === it[key]);
      const newestFirst = hub.deployments.filter(fits).toReversed();
      return [200, page(newestFirst).map(({ statuses: _, ...it }) => shapes.withCreator(hub, it))];
    },
  },

  "repos/create-deployment": {
    needs: "deployments: write",
    handle({ hub, body }) {
      const { auto_merge = true, required_contexts, environment = "production", ...fields } = body;
      limit("description", body.description, 140);
      limit("payload", JSON.stringify(body.payload), 65_535, "bytes");
      const sha = hub.repository.resolve(body.ref);
      if (!sha) throw new Refusal(422, `No ref found for: ${body.ref}`);
      if (auto_merge && mergeDefaultBranch(hub, body.ref, sha)) {
        return [202, { message: `Auto-merged ${MAIN} into ${body.ref} on deployment.` }];
      }
      requireContexts(hub, sha, body.ref, required_contexts);
      const defaults = { task: "deploy", payload: {}, description: null, transient_environment: false };
      const production_environment = environment === "production";
      const deployment = {
        ...hub.stamp(),
        ...defaults,
        production_environment,
        ...fields,
        environment,
        sha,
        creator: BOT,
      };
      hub.deployments.push({ ...deployment, statuses: [] });
      return [201, shapes.withCreator(hub, deployment)];
    },
  },

  "repos/delete-deployment": {
    needs: "deployments: write",
    handle({ hub, params }) {
      const deployment = deploymentOf(hub, params);
      if (hub.deployments.length > 1 && !ENDED.includes(deployment.statuses.at(-1)?.state)) {
        throw new Refusal(422, "We cannot delete an active deployment unless it is the only deployment.");
      }
      hub.deployments.splice(hub.deployments.indexOf(deployment), 1);
      return [204];
    },
  },

  "repos/create-deployment-status": {
    needs: "deployments: write",
    handle({ hub, params, body }) {
      return [201, shapes.withCreator(hub, addDeploymentStatus(hub, deploymentOf(hub, params), BOT, body))];
    },
  },
};
