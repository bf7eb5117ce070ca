import { randomBytes, randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { mkdtemp, readFile } from "node:fs/promises";
import { join } from "node:path";
import pRetry from "p-retry";
import { sha256 } from "../../domain/digest.js";
import { StoredState, type Job, type StoredFile } from "../../domain/ledger/references.js";
import { UserError } from "../../domain/user-error.js";
import { statusOf, undefinedOn, type Client } from "../github/client.js";
import { unzip } from "../unzip.js";

/** A file's bytes, or a way to read them when their turn comes. */
export type Content = Uint8Array | (() => Promise<Uint8Array>);

export type Retrieved = { kind: "found"; data: Buffer } | { kind: "missing" | "expired" | "altered" };

type Download = { kind: "downloaded"; read: (file: string) => Promise<Buffer> } | Exclude<Retrieved, { kind: "found" }>;

/** The library is a megabyte of code, which few runs need but for an upload. */
const library = async () => (await import("@actions/artifact")).default;

const STATE_AFTER = "state-after";

const TRY_AGAIN = "Run this again. A self-hosted runner must be able to reach `*.blob.core.windows.net`.";

/** The remedy for an upload error that a retry would not fix. Only the library's message tells such errors apart. */
function lasting({ message }: Error): string | undefined {
  if (message.includes("storage quota"))
    return "Raise the budget for Actions, which is the only quick cure: what has been stored counts until the billing cycle ends. Then shorten the retention of artifacts.";
  return message.includes("GHES") ? "planlock does not run on GitHub Enterprise Server." : undefined;
}

function notStored(file: string): never {
  throw new Error(`${file} was not stored`);
}

/** Workflow artifacts. They are fetched by recorded id and digest, never by name, which any run may choose. */
export class Artifacts {
  private readonly downloads = new Map<number, Promise<Download>>();
  private readonly aside: Promise<unknown>[] = [];
  private readonly uploads = new Set<number>();
  /** A folder of the files that an earlier job of this run has handed on, each under its digest. */
  private handed: string | undefined;

  constructor(
    private readonly client: Client,
    private readonly job: Job,
    private readonly scratch: string,
  ) {}

  /** Loads the uploader while other programs run. A failure is left for `store` to throw. */
  expectUpload(): void {
    library().catch(() => undefined);
  }

  /** Uploads the files as one artifact, and returns how to refer to each. Without `days`, the repository's retention holds. */
  async store(purpose: string, files: Map<string, Content>, days?: number): Promise<(file: string) => StoredFile> {
    if (files.size === 0) return notStored;
    const folder = await mkdtemp(join(this.scratch, "artifact-"));
    const digests = new Map<string, string>();
    for (const [file, content] of files) {
      const data = typeof content === "function" ? await content() : content;
      // The files are mostly small, and waiting for the thread pool takes several times as long as writing one.
      writeFileSync(join(folder, file), data);
      digests.set(file, sha256(data));
    }

    const paths = [...files.keys()].map((file) => join(folder, file));
    const id = await this.upload(purpose, paths, folder, days);

    this.uploads.add(id);
    this.downloads.set(id, Promise.resolve({ kind: "downloaded", read: (file) => readFile(join(folder, file)) }));
    return (file) => ({ run: this.job.run, artifact: id, file, sha256: digests.get(file) ?? notStored(file) });
  }

  /** How to refer to a state that `storeStatesAside` is given. Its artifact has no id yet, so `retrieveState` looks for it. */
  stateAt(file: string, data: Uint8Array): StoredState {
    return { run: this.job.run, file, sha256: sha256(data) };
  }

  /** Uploads while the job goes on. */
  storeStatesAside(files: Map<string, Uint8Array>, onError: (error: unknown) => void): void {
    this.aside.push(this.store(STATE_AFTER, files).catch(onError));
  }

  async uploadsEnded(): Promise<void> {
    await Promise.all(this.aside);
  }

  async retrieveState({ artifact, ...stored }: StoredState): Promise<Retrieved> {
    if (artifact !== undefined) return this.retrieve({ ...stored, artifact });
    const all = [];
    for (const id of await this.idsIn(stored.run, STATE_AFTER))
      all.push(await this.retrieve({ ...stored, artifact: id }));
    return (
      all.find(({ kind }) => kind === "found") ?? all.find(({ kind }) => kind === "expired") ?? { kind: "missing" }
    );
  }

  /** One file from each artifact that this run's jobs stored for a purpose, oldest first. */
  async collect(purpose: string, file: string): Promise<Buffer[]> {
    const files: Buffer[] = [];
    for (const id of await this.idsIn(this.job.run, purpose)) {
      const download = await this.download(id);
      const data = download.kind === "downloaded" ? await download.read(file).catch(() => undefined) : undefined;
      if (data) files.push(data);
    }
    return files;
  }

  /** Copies files of other runs into this one, for its jobs whose token reads no artifacts. Returns the copy's id. */
  async handOn(files: StoredFile[]): Promise<number | undefined> {
    const found = new Map<string, Content>();
    for (const file of files) {
      const retrieved = await this.retrieve(file);
      if (retrieved.kind === "found") found.set(file.sha256, retrieved.data);
    }
    const [first] = found.keys();
    return first === undefined ? undefined : (await this.store("handed", found, 1))(first).artifact;
  }

  /** Lets `retrieve` find what `handOn` has copied. If the download fails, it asks GitHub as usual. */
  async takeOver(id: number): Promise<void> {
    const path = await mkdtemp(join(this.scratch, "artifact-"));
    const download = async () => (await library()).downloadArtifact(id, { path });
    this.handed = await download().then(
      () => path,
      () => undefined,
    );
  }

  /** Makes the next `retrieve` fetch the artifact from GitHub, as another job would. */
  forget({ artifact }: StoredFile): void {
    this.downloads.delete(artifact);
  }

  madeHere({ artifact }: StoredFile): boolean {
    return this.uploads.has(artifact);
  }

  /** Whether GitHub still has a file, without downloading it. */
  async isKept({ artifact: artifact_id }: StoredFile): Promise<boolean> {
    const { octokit, repo } = this.client;
    const reply = await this.client.needing("actions: write", () =>
      octokit.rest.actions.getArtifact({ ...repo, artifact_id }).catch(undefinedOn(404)),
    );
    return reply?.data.expired === false;
  }

  /** Downloads these files' artifacts side by side. A failure is left for `retrieve` to throw. */
  async fetchAhead(files: StoredFile[]): Promise<void> {
    await Promise.allSettled(files.map((file) => this.downloadOnce(file)));
  }

  async retrieve(stored: StoredFile): Promise<Retrieved> {
    const copy = this.handed && (await readFile(join(this.handed, stored.sha256)).catch(() => undefined));
    if (copy && sha256(copy) === stored.sha256) return { kind: "found", data: copy };

    const download = await this.downloadOnce(stored);
    if (download.kind !== "downloaded") return download;

    const data = await download.read(stored.file).catch(() => undefined);
    return data && sha256(data) === stored.sha256 ? { kind: "found", data } : { kind: "altered" };
  }

  /**
   * Retries what the library does not:
   * a reset connection, a throttled blob, or a lost reply to creating the artifact.
   */
  private async upload(purpose: string, paths: string[], folder: string, retentionDays?: number): Promise<number> {
    // What is sealed is compressed already.
    const compressionLevel = paths.some((path) => path.endsWith(".sealed")) ? 0 : undefined;
    const attempt = async () => {
      // A name must be new to its run, whatever other steps, jobs and attempts have uploaded.
      const name = `planlock-${purpose}-${this.job.attempt}-${randomBytes(4).toString("hex")}`;
      const { id } = await (await library()).uploadArtifact(name, paths, folder, { retentionDays, compressionLevel });
      if (id === undefined) throw new Error(`GitHub gave ${name} no id`);
      return id;
    };
    try {
      return await pRetry(attempt, { retries: 2, minTimeout: 500, shouldRetry: ({ error }) => !lasting(error) });
    } catch (cause) {
      if (!(cause instanceof Error)) throw cause;
      const why = "statusCode" in cause && cause.statusCode ? `status ${Number(cause.statusCode)}` : cause.message;
      const problem = `An artifact could not be uploaded (${why.replace(/\.?\n[^]*|\.$/, "")}).`;
      throw new UserError(problem, lasting(cause) ?? TRY_AGAIN, { cause });
    }
  }

  /** Oldest first. */
  private async idsIn(run_id: number, purpose: string): Promise<number[]> {
    const { octokit, repo } = this.client;
    const all = await this.client.needing("actions: read", () =>
      octokit
        .paginate(octokit.rest.actions.listWorkflowRunArtifacts, { ...repo, run_id, per_page: 100 })
        .catch(undefinedOn(404)),
    );
    return (all ?? [])
      .flatMap(({ id, name }) => (name.startsWith(`planlock-${purpose}-`) ? id : []))
      .sort((a, b) => a - b);
  }

  private downloadOnce({ artifact }: StoredFile): Promise<Download> {
    const download = this.downloads.get(artifact) ?? this.download(artifact);
    this.downloads.set(artifact, download);
    return download;
  }

  private async download(artifact_id: number): Promise<Download> {
    const { octokit, repo } = this.client;
    const redirect = await this.client.needing("actions: write", () =>
      octokit.rest.actions
        .downloadArtifact({ ...repo, artifact_id, archive_format: "zip", request: { redirect: "manual" } })
        .catch((error: unknown) => (statusOf(error) === 410 ? "expired" : undefinedOn(404)(error))),
    );
    if (redirect === "expired") return { kind: redirect };
    const zip = redirect && (await this.fetchBlob(String(redirect.headers.location)));
    if (!zip) return { kind: "missing" };
    return { kind: "downloaded", read: (file) => Promise.resolve().then(() => extract(zip, file)) };
  }

  /** Octokit would reach the blob's host as it does the API's, whatever `no_proxy` says about each. */
  private async fetchBlob(url: string): Promise<Buffer | undefined> {
    const { downloadTool, HTTPError } = await import("@actions/tool-cache");
    try {
      return await readFile(await downloadTool(url, join(this.scratch, randomUUID())));
    } catch (cause) {
      const status = cause instanceof HTTPError ? cause.httpStatusCode : undefined;
      if (status === 404 || status === 410) return undefined;
      const why = status ? `status ${status}` : "no answer";
      throw new UserError(`An artifact could not be downloaded (${why}).`, TRY_AGAIN, { cause });
    }
  }
}

const extract = (zip: Buffer, file: string): Buffer => unzip(zip, (name) => name === file)[file] ?? notStored(file);
