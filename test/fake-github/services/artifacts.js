// The two protocols behind @actions/artifact: Twirp for the records, Azure block blobs for the bytes.
import { Artifact, digestOf, isOverQuota } from "../model/artifact.js";
import { found, Refusal, Violation } from "../refusal.js";
import { parseJson } from "../rest/service.js";

const ofRun = (hub, job) => hub.artifacts.filter((artifact) => artifact.job.run === job.run && !artifact.removed);
const named = (hub, job, name) => ofRun(hub, job).find((artifact) => artifact.name === name);

const methods = {
  CreateArtifact(hub, job, { name, expires_at }) {
    if (isOverQuota(hub)) throw new Refusal(403, "insufficient usage to create artifact");
    if (named(hub, job, name)) throw new Refusal(409, "an artifact with this name already exists on the workflow run");
    if (ofRun(hub, job).filter((artifact) => artifact.job === job).length >= 500) {
      throw new Violation(400, "a job may create at most 500 artifacts");
    }
    const artifact = new Artifact(hub, job, name, expires_at);
    hub.artifacts.push(artifact);
    return { ok: true, signed_upload_url: artifact.url };
  },

  FinalizeArtifact(hub, job, { name, size, hash }) {
    const artifact = found(named(hub, job, name));
    const zip = found(artifact.uploaded);
    if (Number(size) !== zip.length || hash !== digestOf(zip)) throw new Violation(400, "size or hash is wrong");
    Object.assign(artifact, { listed: true, zip, digest: hash });
    return { ok: true, artifact_id: String(artifact.id) };
  },

  ListArtifacts(hub, job, { name_filter, id_filter }) {
    const artifacts = ofRun(hub, job)
      .filter(({ listed, name, id }) => listed && (name_filter ?? name) === name && Number(id_filter ?? id) === id)
      .map((artifact) => ({
        workflow_run_backend_id: job.run.backendId,
        workflow_job_run_backend_id: artifact.job.backendId,
        database_id: String(artifact.id),
        name: artifact.name,
        size: String(artifact.zip.length),
        created_at: artifact.created_at,
        digest: artifact.digest,
      }));
    return { artifacts };
  },

  GetSignedArtifactURL: (hub, job, { name }) => ({ signed_url: found(named(hub, job, name)).url }),

  DeleteArtifact(hub, job, { name }) {
    const artifact = found(named(hub, job, name));
    artifact.remove();
    return { ok: true, artifact_id: String(artifact.id) };
  },
};

export function artifactService(hub, { url, raw, grant }) {
  const method = url.pathname.split("/").pop();
  return {
    kind: "artifact",
    operation: `artifact/${method}`,
    write: ["FinalizeArtifact", "DeleteArtifact"].includes(method),
    perform() {
      if (!Object.hasOwn(methods, method)) throw new Violation(404, "unknown method");
      if (!grant?.runtime) throw new Refusal(401, "invalid runtime token");
      return { status: 200, json: methods[method](hub, grant.job, parseJson(raw)) };
    },
  };
}

export function putBlob(artifact, query, raw) {
  if (artifact.listed) throw new Refusal(403, "The blob is immutable");
  if (query.get("comp") === "block") artifact.blocks.set(query.get("blockid"), raw);
  else if (query.get("comp") !== "blocklist") artifact.uploaded = raw;
  else {
    const ids = [...String(raw).matchAll(/<Latest>(.*?)</g)].map((match) => match[1]);
    artifact.uploaded = Buffer.concat(ids.map((id) => artifact.blocks.get(id)));
  }
  return { status: 201 };
}

export function blobService(hub, { method, url, raw, secret }) {
  const signed = `${url.pathname}?sig=${url.searchParams.get("sig")}`;
  const artifact = hub.artifacts.find((each) => !each.removed && each.url.endsWith(signed));
  return {
    kind: "blob",
    operation: method === "PUT" ? "blob/upload" : "blob/download",
    job: method === "PUT" ? artifact?.job : undefined,
    perform() {
      if (secret) throw new Violation(403, "a token was sent to the blob store");
      if (method === "PUT") return putBlob(found(artifact), url.searchParams, raw);
      found(artifact?.listed && !artifact.expired);
      return { status: 200, headers: { "content-type": "application/zip" }, body: artifact.zip };
    },
  };
}
