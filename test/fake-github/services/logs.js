// Where the API redirects a request for a job's log. Each attempt keeps its own.
import { found, Violation } from "../refusal.js";

export const logService = (hub, { url, secret }) => ({
  kind: "blob",
  operation: "log/download",
  perform() {
    if (secret) throw new Violation(403, "a token was sent to the blob store");
    const job = hub.runs.flatMap(({ jobs }) => jobs).find(({ backendId }) => url.pathname === `/logs/${backendId}`);
    return { status: 200, headers: { "content-type": "text/plain" }, body: found(job?.log) };
  },
});
