import { limit, Refusal } from "../refusal.js";

/** Newest first. */
export const statusesOf = (hub, sha) => hub.statuses.filter((status) => status.sha === sha).reverse();

export function latestStatuses(hub, sha) {
  const oldestFirst = statusesOf(hub, sha).reverse();
  return [...new Map(oldestFirst.map((status) => [status.context.toLowerCase(), status])).values()];
}

export function addStatus(hub, sha, creator, { state, context = "default", description = null, target_url = null }) {
  limit("description", description, 140);
  if (statusesOf(hub, sha).filter((other) => other.context.toLowerCase() === context.toLowerCase()).length >= 1000) {
    throw new Refusal(422, "This SHA and context has reached the maximum number of statuses.");
  }
  const status = { ...hub.stamp(), sha, creator, state, context, description, target_url };
  hub.statuses.push(status);
  return status;
}

export function addDeploymentStatus(hub, deployment, creator, { state, description = "", log_url, auto_inactive }) {
  limit("description", description, 140);
  const status = { ...hub.stamp(), creator, state, description, log_url, environment: deployment.environment };
  deployment.statuses.push(status);
  if (state === "success" && auto_inactive !== false) {
    const superseded = hub.deployments.filter(
      (other) =>
        other.id < deployment.id &&
        other.environment === deployment.environment &&
        !other.production_environment &&
        !other.transient_environment &&
        other.statuses.at(-1)?.state === "success",
    );
    for (const other of superseded) addDeploymentStatus(hub, other, creator, { state: "inactive" });
  }
  return status;
}
