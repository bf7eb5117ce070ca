// The OIDC tokens of jobs. They are not signed.
import { REPO } from "./hub.js";

export const ID_TOKEN_PATH = "/idtoken";
const LIFETIME = 300;

const segment = (json) => Buffer.from(JSON.stringify(json)).toString("base64url");

/** What the runner sets for a job, which is nothing without `id-token: write`. */
export function idTokenVariables(hub, job) {
  if (hub.tokens.get(job.token).permissions["id-token"] !== "write") return {};
  return {
    ACTIONS_ID_TOKEN_REQUEST_URL: `${hub.url}${ID_TOKEN_PATH}?api-version=2.0`,
    ACTIONS_ID_TOKEN_REQUEST_TOKEN: job.runtimeToken,
  };
}

export function issueIdToken(hub, { run: { id, event } }, aud) {
  const iat = Math.floor(hub.clock.now() / 1000);
  const claims = {
    iss: "https://token.actions.githubusercontent.com",
    sub: `repo:${REPO}:${event.name === "pull_request" ? "pull_request" : `ref:${event.ref}`}`,
    ...{ aud, iat, exp: iat + LIFETIME, repository: REPO, event_name: event.name, run_id: String(id) },
  };
  return [segment({ alg: "none" }), segment(claims), "unsigned"].join(".");
}
