// Stands in for `@actions/core`, `@actions/artifact` and `@actions/tool-cache`.
import { basename } from "node:path/posix";
import { unzipSync, zipSync } from "fflate";
import { Artifact, digestOf, isOverQuota } from "../../fake-github/model/artifact.js";
import { machine } from "./current.js";
import { notModelled } from "./not-modelled.js";

export const getInput = (name) => machine.env[`INPUT_${name.toUpperCase()}`]?.trim() ?? "";
export const setSecret = (secret) => machine.job.masks.push(secret);
export const info = (text) => machine.job.print(text);
export const warning = info;
export const startGroup = info;
export const endGroup = () => {};
export const summary = {
  addRaw: (text) => ({ write: async () => machine.job.world.judge.sent("a job summary", text) }),
};

export function setOutput(name, value) {
  machine.job.world.judge.sent(`the output ${name}`, value);
  machine.job.step.outputs[name] = value;
}

export function setFailed(text) {
  machine.job.step.failed = true;
  info(text);
}

export class HTTPError extends Error {
  httpStatusCode = 404;
}

export function downloadTool(url, path) {
  const { job } = machine;
  return job.call({ operation: "blob/download" }, () => {
    const artifact = job.world.hub.artifacts.find((each) => each.url === url);
    if (!artifact?.listed || artifact.expired) throw new HTTPError();
    job.disk.write(path, artifact.zip);
    return path;
  });
}

function uploadArtifact(name, paths, _folder, { retentionDays } = {}) {
  const { job } = machine;
  const { hub, judge } = job.world;
  const files = Object.fromEntries(paths.map((path) => [basename(path), job.disk.read(path)]));
  return job.call({ operation: "blob/upload", write: true }, () => {
    if (isOverQuota(hub)) throw new Error("Artifact storage quota has been hit.");
    for (const [file, data] of Object.entries(files)) judge.sent(`the artifact's ${file}`, data.toString("latin1"));
    const zip = Buffer.from(zipSync(files, { level: 0, mtime: hub.clock.ms }));
    const artifact = Object.assign(new Artifact(hub, job.record, name), { listed: true, zip, digest: digestOf(zip) });
    if (retentionDays) artifact.expires_at = hub.clock.iso(retentionDays * 86_400_000);
    hub.artifacts.push(artifact);
    return { id: artifact.id };
  });
}

/** Without a token, the library finds only the artifacts of its own run. */
function downloadArtifact(id, { path }) {
  const { job } = machine;
  return job.call({ operation: "blob/download" }, () => {
    const artifact = job.world.hub.artifacts.find((each) => each.id === id && each.job.run.id === job.run.record.id);
    if (!artifact?.listed || artifact.expired) throw new Error("No artifacts found");
    for (const [file, data] of Object.entries(unzipSync(artifact.zip))) job.disk.put(`${path}/${file}`, data);
    return { downloadPath: path };
  });
}

export const getIDToken = () => notModelled("OIDC");

export default { uploadArtifact, downloadArtifact };
