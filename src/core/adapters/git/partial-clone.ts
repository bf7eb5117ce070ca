import pRetry from "p-retry";
import type { Finished } from "../process.js";
import { Git, type CallOptions } from "./git.js";
import { DENIED, type Remote } from "./remote.js";

const MISSING = ["rev-list", "--objects", "--missing=print"];
const FETCH = ["fetch", "-q", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--no-write-fetch-head"];

/** Not a `UserError`, which discovery would take for a mistake in the commit that it was reading. */
class FilesUnfetched extends Error {}

/**
 * Git in the job's repository. That is a partial clone if the checkout step made one, or once planlock has fetched the
 * history without its files. Git then fetches what it lacks in the middle of any command, and needs the token for that.
 */
export class PartialClone extends Git {
  /** The remotes that have the missing objects. A full clone has none. */
  private promisors: string[] = [];

  constructor(
    { cwd, env }: Git,
    private readonly remote: Remote,
  ) {
    super(cwd, env);
  }

  async findPromisors(): Promise<void> {
    const { stdout } = await super.attempt(["config", "--type=bool", "--get-regexp", "^remote\\..*\\.promisor$"]);
    this.promisors = [...stdout.toString().matchAll(/^remote\.(.+)\.promisor true$/gm)].map(([, name = ""]) => name);
  }

  override attempt(args: readonly string[], options: CallOptions = {}): Promise<Finished> {
    if (this.promisors.length === 0) return super.attempt(args, options);
    // Some versions of git call an object missing when they have failed to fetch it, and succeed.
    const lacksObject = ({ code, stderr }: Finished) =>
      stderr.includes("promisor remote") || (code === 0 && /^fatal: (?!.*not our ref)/m.test(stderr));
    return this.signedIn(args, options, lacksObject);
  }

  override async provide(blobs: readonly string[]): Promise<void> {
    if (this.promisors.length === 0) return;
    const listed = await this.text([...MISSING, "--ignore-missing", "--stdin"], { input: linesOf(blobs) });
    const present = new Set(listed.split(/\s+/));
    await this.fetchBlobs(blobs.filter((id) => !present.has(id)));
  }

  /** Gets all of a commit's files at once, so that writing them needs no token. */
  async provideFilesOf(commit: string): Promise<void> {
    if (this.promisors.length === 0) return;
    // The clone may lack trees too. `ls-tree` fetches them, which `rev-list --missing` would not do.
    await this.text(["ls-tree", "-r", "-d", commit]);
    await this.fetchBlobs(await this.missingFrom([`${commit}^{tree}`]));
  }

  /** Gets at once the files that these heads add to a base, which would otherwise take a fetch for each head. */
  async provideChangesOf(heads: string[], base: string): Promise<void> {
    if (this.promisors.length === 0 || heads.length < 2) return;
    const kept = new Set(await this.missingFrom(heads.map((head) => `${head}^{tree}`)));
    await this.fetchBlobs((await this.missingFrom([...heads, `^${base}`])).filter((id) => kept.has(id)));
  }

  private async missingFrom(revisions: string[]): Promise<string[]> {
    const listed = await this.text([...MISSING, "--stdin"], { input: linesOf(revisions) });
    return [...listed.matchAll(/^\?(\w+)$/gm)].map(([, id = ""]) => id);
  }

  private async fetchBlobs(ids: string[]): Promise<void> {
    const [promisor] = this.promisors;
    if (ids.length === 0 || promisor === undefined) return;
    // Git would otherwise claim to have these, since it has the commits that name them.
    const args = ["-c", "fetch.negotiationAlgorithm=noop", ...FETCH, "--filter=blob:none", "--stdin", promisor];
    await this.signedIn(args, { input: linesOf(ids) }, ({ code }) => code !== 0);
  }

  private signedIn(args: readonly string[], options: CallOptions, hasFailed: (finished: Finished) => boolean) {
    const attempt = async () => {
      const finished = await super.attempt(args, { ...options, env: { ...this.remote.env, ...options.env } });
      if (!hasFailed(finished)) return finished;
      if (DENIED.test(finished.stderr)) this.remote.refused?.();
      throw new FilesUnfetched(`git could not fetch files from the repository: ${finished.stderr.trim()}`);
    };
    return pRetry(attempt, {
      retries: 5,
      minTimeout: 250,
      shouldRetry: ({ error }) => error instanceof FilesUnfetched,
    });
  }
}

const linesOf = (texts: readonly string[]): string => texts.map((text) => `${text}\n`).join("");
