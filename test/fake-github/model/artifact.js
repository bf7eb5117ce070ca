import { createHash, randomUUID } from "node:crypto";
import { unzipSync, zipSync } from "fflate";

const RETENTION = 90 * 24 * 3600 * 1000;

export const digestOf = (bytes) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;

export function unzip(zip) {
  const entries = Object.entries(unzipSync(new Uint8Array(zip))).filter(([path]) => !path.endsWith("/"));
  return Object.fromEntries(entries.map(([path, bytes]) => [path, Buffer.from(bytes)]));
}

/** Storage accrues for the billing cycle, so an artifact that is deleted still counts. */
export const isOverQuota = ({ artifacts, settings }) =>
  settings.artifactQuota < Infinity &&
  artifacts.reduce((sum, { zip }) => sum + (zip?.length ?? 0), 0) >= settings.artifactQuota;

export class Artifact {
  #clock;
  /** False until the upload is finalized, and again after deletion. */
  listed = false;
  removed = false;
  blocks = new Map();
  /** What the client sent, whatever `replace` did since. */
  uploaded;
  zip;
  digest;

  constructor(hub, job, name, expiresAt) {
    Object.assign(this, hub.stamp(), { job, name });
    this.#clock = hub.clock;
    // The client's clock is the real one, so only the length of the retention that it asks for is meaningful.
    this.expires_at = hub.clock.iso(Math.min(expiresAt ? Date.parse(expiresAt) - Date.now() : Infinity, RETENTION));
    this.url = `${hub.url}/blob/artifacts/${this.id}?sig=${randomUUID()}`;
  }

  get expired() {
    return Date.parse(this.expires_at) <= this.#clock.now();
  }

  get files() {
    return unzip(this.zip);
  }

  expire() {
    this.expires_at = this.#clock.iso();
  }

  remove() {
    Object.assign(this, { listed: false, removed: true });
  }

  /** Changes the named files (null deletes one). The API's digest follows unless `keepDigest` is set. */
  replace(files, { keepDigest = false } = {}) {
    const entries = Object.entries({ ...this.files, ...files }).filter(([, content]) => content !== null);
    const contents = entries.map(([path, content]) => [path, new Uint8Array(Buffer.from(content))]);
    this.zip = Buffer.from(zipSync(Object.fromEntries(contents)));
    if (!keepDigest) this.digest = digestOf(this.zip);
  }
}
