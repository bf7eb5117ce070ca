// Downloads from Git LFS: the batch API and the basic transfer, as git-lfs's docs/api specifies them.
import { randomUUID } from "node:crypto";
import { Violation } from "../refusal.js";
import { openRepository } from "./git.js";

const MEDIA_TYPE = "application/vnd.git-lfs+json";

const answer = (status, value, headers) => ({
  status,
  body: JSON.stringify(value),
  headers: { "content-type": MEDIA_TYPE, ...headers },
});

/** Like GitHub's, each link is signed, and takes no token. */
const links = new Map();

function describe(hub, repository, { oid, size }) {
  const bytes = repository.lfs.get(oid);
  if (!bytes) return { oid, size, error: { code: 404, message: "Object does not exist on the server" } };
  const path = `/lfs-objects/${randomUUID()}`;
  links.set(path, bytes);
  return { oid, size, authenticated: true, actions: { download: { href: hub.url + path, expires_in: 3600 } } };
}

export const lfsBatchService = (hub, request) => ({
  kind: "lfs",
  operation: "lfs/batch",
  perform() {
    const { repository, refusal } = openRepository(hub, request);
    if (refusal) {
      const challenge = refusal.status === 401 && { "lfs-authenticate": 'Basic realm="Git LFS"' };
      return answer(refusal.status, { message: refusal.body }, challenge);
    }
    if (!request.headers.accept?.startsWith(MEDIA_TYPE)) return answer(406, { message: "Not Acceptable" });
    const { operation, objects } = JSON.parse(request.raw);
    if (operation !== "download") throw new Violation(501, "Only downloads are served.");
    return answer(200, { transfer: "basic", objects: objects.map((object) => describe(hub, repository, object)) });
  },
});

export const lfsObjectService = (hub, { url, authorizations }) => ({
  kind: "lfs",
  operation: "lfs/download",
  perform() {
    if (authorizations > 0) throw new Violation(400, "A token was sent to the LFS storage.");
    const body = links.get(url.pathname);
    return body ? { status: 200, body, headers: { "content-type": "application/octet-stream" } } : { status: 404 };
  },
});
