// The two protocols behind @actions/cache: Twirp for the entries, Azure block blobs for the bytes.
import { randomUUID } from "node:crypto";
import { found, Refusal, Violation } from "../refusal.js";
import { parseJson } from "../rest/service.js";
import { putBlob } from "./artifacts.js";

const LOW_TRUST = ["issue_comment", "pull_request_target", "workflow_run"];

/** A run reads the entries of its own ref, its pull request's base and the default branch. */
function scopesOf({ ref, payload }) {
  const branches = [payload.pull_request?.base.ref, payload.repository.default_branch].filter(Boolean);
  return [ref, ...branches.map((branch) => `refs/heads/${branch}`)];
}

const own = (hub, { ref }, { key, version }) =>
  hub.caches.find((entry) => entry.ref === ref && entry.key === key && entry.version === version);

const methods = {
  CreateCacheEntry(hub, event, { key, version }) {
    if (key.length > 512) throw new Violation(400, "a key has at most 512 characters");
    if (LOW_TRUST.includes(event.name)) return { ok: false, message: "cache write denied: the token is read-only" };
    if (own(hub, event, { key, version })) throw new Refusal(409, "a cache entry with this key already exists");
    const url = `${hub.url}/cache/entries/${randomUUID()}?sig=${randomUUID()}`;
    hub.caches.push({ key, version, ref: event.ref, url, blocks: new Map() });
    return { ok: true, signed_upload_url: url };
  },

  FinalizeCacheEntryUpload(hub, event, request) {
    const entry = found(own(hub, event, request));
    if (Number(request.size_bytes) !== found(entry.uploaded).length) throw new Violation(400, "the size is wrong");
    entry.listed = true;
    return { ok: true, entry_id: String(hub.caches.indexOf(entry) + 1) };
  },

  GetCacheEntryDownloadURL(hub, event, { key, restore_keys = [], version }) {
    const matches = scopesOf(event).flatMap((ref) => {
      const entries = hub.caches.filter((entry) => entry.listed && entry.ref === ref && entry.version === version);
      return [key, ...restore_keys].map(
        (start) => entries.find((entry) => entry.key === start) ?? entries.findLast(({ key }) => key.startsWith(start)),
      );
    });
    const entry = matches.find(Boolean);
    return entry ? { ok: true, signed_download_url: entry.url, matched_key: entry.key } : { ok: false };
  },
};

export function cacheService(hub, { url, raw, grant }) {
  const method = url.pathname.split("/").pop();
  return {
    kind: "cache",
    operation: `cache/${method}`,
    perform() {
      if (!Object.hasOwn(methods, method)) throw new Violation(404, "unknown method");
      if (!grant?.runtime) throw new Refusal(401, "invalid runtime token");
      return { status: 200, json: methods[method](hub, grant.job.run.event, parseJson(raw)) };
    },
  };
}

export function cacheBlobService(hub, { method, url, raw }) {
  const entry = hub.caches.find((each) => each.url.endsWith(`${url.pathname}?sig=${url.searchParams.get("sig")}`));
  return {
    kind: "blob",
    operation: method === "PUT" ? "cache/upload" : "cache/download",
    perform() {
      if (method === "PUT") return putBlob(found(entry), url.searchParams, raw);
      found(entry?.listed);
      return { status: 200, headers: { "content-type": "application/octet-stream" }, body: entry.uploaded };
    },
  };
}
