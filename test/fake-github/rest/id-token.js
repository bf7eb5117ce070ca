import { allows, OWNER } from "../model/hub.js";
import { issueIdToken } from "../model/id-tokens.js";
import { Refusal } from "../refusal.js";

/** The endpoint behind `core.getIDToken`, which is no part of the OpenAPI description. */
export function idTokenService(hub, { url, grant }) {
  return {
    kind: "oidc",
    operation: "oidc/token",
    repeatable: true,
    perform() {
      if (!grant?.runtime) throw new Refusal(401, "Bad credentials");
      if (!allows(hub.tokens.get(grant.job.token), "id-token: write")) throw new Refusal(403, "Forbidden");
      const audience = url.searchParams.get("audience") ?? `${hub.serverUrl}/${OWNER}`;
      return { status: 200, json: { value: issueIdToken(hub, grant.job, audience) } };
    },
  };
}
