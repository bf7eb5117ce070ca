// Git's smart HTTP protocol, served by `git http-backend`.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { gunzipSync } from "node:zlib";
import { allows, BOT, REPO } from "../model/hub.js";
import { branchMoved } from "../model/pulls.js";
import { GIT_ENV } from "../model/repository.js";

const text = (status, body, headers) => ({ status, body, headers: { "content-type": "text/plain", ...headers } });

async function httpBackend(hub, { method, url, headers }, input) {
  const env = {
    ...GIT_ENV,
    GIT_PROJECT_ROOT: hub.repository.root,
    GIT_HTTP_EXPORT_ALL: "1",
    GIT_PROTOCOL: headers["git-protocol"] ?? "",
    REMOTE_USER: BOT,
    REQUEST_METHOD: method,
    PATH_INFO: url.pathname.replace(/^(\/[^/]+\/[^/]+?)(\.git)?\//, "$1.git/"),
    QUERY_STRING: url.search.slice(1),
    CONTENT_TYPE: headers["content-type"] ?? "",
    CONTENT_LENGTH: String(input.length),
  };
  const running = promisify(execFile)("git", ["http-backend"], { env, encoding: "buffer", maxBuffer: 2 ** 30 });
  // A backend that refuses stops reading and exits non-zero, but has written its answer.
  running.child.stdin.on("error", () => {}).end(input);
  const output = Buffer.from((await running.catch((error) => error)).stdout);
  const split = output.indexOf("\r\n\r\n");
  const lines = String(output.subarray(0, split)).split("\r\n");
  const { Status = "200", ...answerHeaders } = Object.fromEntries(lines.map((line) => line.split(": ")));
  return { status: parseInt(Status), headers: answerHeaders, body: output.subarray(split + 4) };
}

/** Protocol 2 advertises only git's capabilities, which are the same for every request. */
let capabilities;

function backendAnswer(hub, request, input) {
  const constant = request.url.search === "?service=git-upload-pack" && request.headers["git-protocol"] === "version=2";
  return constant ? (capabilities ??= httpBackend(hub, request, input)) : httpBackend(hub, request, input);
}

function recordPush(hub) {
  for (const { ref, before, after } of hub.repository.reload()) {
    if (after) hub.pushed.push(after);
    if (ref.startsWith("refs/heads/")) branchMoved(hub, ref.slice("refs/heads/".length), BOT, { before, after });
  }
}

function operationOf(url, input) {
  if (url.pathname.endsWith("/info/refs")) return "git/advertise";
  // Before a large push, git probes the server with a lone flush packet.
  if (url.pathname.endsWith("/git-receive-pack")) return input.length > 4 ? "git/push" : "git/probe";
  return input.includes("command=ls-refs") ? "git/ls-refs" : "git/fetch";
}

/** The repository that a request's path starts with, if its token may read it. */
export function openRepository(hub, { url, secret, grant, authorizations }) {
  if (authorizations > 1) return { refusal: text(400, 'Duplicate header: "Authorization"') };
  const [, name] = /^\/([^/]+\/[^/]+?)(\.git)?\//.exec(url.pathname);
  const other = hub.others.get(name);
  if (other && !other.readers && !secret) return other;
  if (!grant?.permissions)
    return { refusal: text(401, "Invalid username or token.", { "www-authenticate": 'Basic realm="GitHub"' }) };
  if (name === REPO && allows(grant, "contents: read")) return { repository: hub.repository };
  return other && (other.readers?.includes(secret) ?? true) ? other : { refusal: text(404, "Repository not found.") };
}

export function gitService(hub, request) {
  const { url, raw, headers, grant } = request;
  const input = headers["content-encoding"] === "gzip" ? gunzipSync(raw) : raw;
  const operation = operationOf(url, input);
  return {
    kind: "git",
    operation,
    write: operation === "git/push",
    repeatable: operation === "git/ls-refs",
    async perform() {
      const { repository, refusal } = openRepository(hub, request);
      if (refusal) return refusal;
      if (
        url.href.endsWith("git-receive-pack") &&
        !(repository === hub.repository && allows(grant, "contents: write"))
      ) {
        return text(403, "Write access to repository not granted.");
      }
      const answer = await backendAnswer(hub, request, input);
      if (operation === "git/push") recordPush(hub);
      return answer;
    },
  };
}
