import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { DROP, encode } from "./answer.js";
import { Faults } from "./faults.js";
import { Hub } from "./model/hub.js";
import { Refusal, Violation } from "./refusal.js";
import { restService } from "./rest/service.js";
import { artifactService, blobService } from "./services/artifacts.js";
import { cacheBlobService, cacheService } from "./services/cache.js";
import { gitService } from "./services/git.js";
import { graphqlService } from "./services/graphql.js";
import { lfsBatchService, lfsObjectService } from "./services/lfs.js";
import { logService } from "./services/logs.js";
import { mirrorService } from "./services/mirror.js";
import { StateBackend } from "./services/state-backend.js";

/** Bodies that are neither text nor GitHub's to see. */
const OPAQUE = ["blob", "state"];

function credentials(header = "") {
  const [scheme, value = ""] = header.split(" ");
  if (scheme.toLowerCase() !== "basic") return { secret: value };
  const [user, ...password] = String(Buffer.from(value, "base64")).split(":");
  return { user, secret: password.join(":") };
}

function serviceFor({ hub, states }, request) {
  const path = request.url.pathname;
  if (path === "/graphql" && request.method === "POST") return graphqlService(hub, request);
  if (path.startsWith("/twirp/github.actions.results.api.v1.ArtifactService/")) return artifactService(hub, request);
  if (path.startsWith("/twirp/github.actions.results.api.v1.CacheService/")) return cacheService(hub, request);
  if (path.startsWith("/cache/")) return cacheBlobService(hub, request);
  if (path.startsWith("/mirror/")) return mirrorService(hub, request);
  if (path.startsWith("/blob/")) return blobService(hub, request);
  if (path.startsWith("/logs/")) return logService(hub, request);
  if (path.startsWith("/state/")) return states.service(request);
  if (path.startsWith("/lfs-objects/")) return lfsObjectService(hub, request);
  if (path.endsWith(".git/info/lfs/objects/batch") && request.method === "POST") return lfsBatchService(hub, request);
  if (/^\/[^/]+\/[^/]+\/(info\/refs|git-(upload|receive)-pack)$/.test(path)) return gitService(hub, request);
  return restService(hub, request);
}

function errorAnswer(hub, call, error) {
  const refused = error instanceof Refusal;
  if (!refused || error instanceof Violation) {
    hub.violations.push(`${call.method} ${call.path}: ${refused ? error.message : error.stack}`);
  }
  const { status = 500, message, errors, headers } = error;
  const json = ["artifact", "cache"].includes(call.kind)
    ? { code: "refused", msg: message }
    : { message, errors, status: String(status) };
  return { status, headers, json };
}

async function serve(github, incoming, response) {
  const { hub, faults } = github;
  // A client that dies while it is still sending has asked for nothing.
  const raw = await buffer(incoming).catch(() => undefined);
  if (!raw) return;
  const { method, headers } = incoming;
  const url = new URL(incoming.url, hub.url);
  const { user, secret } = credentials(headers.authorization);
  const grant = hub.grantOf(secret);
  const authorizations = incoming.headersDistinct.authorization?.length ?? 0;
  const request = { method, url, headers, raw, user, secret, grant, authorizations };

  const { perform, job = grant?.job, ...traits } = serviceFor(github, request);
  const readable = traits.kind === "git" ? traits.repeatable : !OPAQUE.includes(traits.kind);
  const call = {
    write: false,
    ...traits,
    method,
    path: url.pathname,
    query: url.search,
    body: readable ? String(raw) : "",
  };
  Object.assign(call, { runId: job?.run.id, jobId: job?.id });
  hub.calls.push(call);

  const answer = await faults.pass(call, async () => {
    try {
      return encode(await perform());
    } catch (error) {
      return encode(errorAnswer(hub, call, error));
    }
  });
  if (answer === DROP) return void response.destroy();
  const { status, headers: own, body } = encode(answer);
  call.status = status;
  response.writeHead(status, { ...own, date: new Date(hub.clock.now()).toUTCString(), "content-length": body.length });
  response.end(body);
}

/** Starts GitHub, its artifact store and a state backend on one loopback port. `dir` holds the repository. */
export async function startFakeGitHub(options) {
  const hub = new Hub(options);
  const github = { hub, faults: new Faults(), states: new StateBackend(hub) };
  const pending = new Set();
  // Story steps block the event loop, and an idle timeout that fires late would race with the next request.
  const server = createServer({ keepAliveTimeout: 0 }, (incoming, response) => {
    const serving = serve(github, incoming, response)
      .catch((error) => {
        hub.violations.push(`${incoming.method} ${incoming.url}: ${error.stack}`);
        response.destroy();
      })
      .finally(() => pending.delete(serving));
    pending.add(serving);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  hub.url = `http://127.0.0.1:${server.address().port}`;
  // @actions/artifact refuses every host but github.com, *.ghe.com and *.localhost.
  hub.serverUrl = `http://github.localhost:${server.address().port}`;

  async function close() {
    github.faults.clear();
    server.close().closeAllConnections();
    await Promise.all(pending);
  }
  return { ...github, close };
}
