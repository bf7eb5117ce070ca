import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import pRetry from "p-retry";
import { isWithin } from "../../domain/stacks/files/paths.js";
import type { Git } from "./git.js";
import { raceOn } from "./race.js";
import { DENIED, type Remote } from "./remote.js";
import { listTree, SUBMODULE } from "./trees.js";

class PushFailed extends Error {}

export interface Unsigned {
  /** The remote must have this tree already. */
  tree: string;
  parent: string;
  message: string;
}

export interface Signer {
  /** Makes the commit, and creates or force-moves the branch to it. Returns the error if that fails. */
  publish(commit: Unsigned, branch: string): Promise<string | undefined>;
}

/** Makes and pushes planlock's own commits, such as a revert or a train's head. */
export class Authoring {
  constructor(
    private readonly git: Git,
    private readonly remote: Remote,
    private readonly scratch: string,
    private readonly signer: Signer,
  ) {}

  /**
   * Makes a child of `tip` that restores each source's paths from that source's commit.
   * Undefined if no file changes.
   */
  async restoring(
    tip: string,
    sources: { commit: string; paths: string[] }[],
    message: string,
  ): Promise<string | undefined> {
    const env = { GIT_INDEX_FILE: join(await mkdtemp(join(this.scratch, "index-")), "index") };
    await this.git.text(["read-tree", tip], { env });
    for (const { commit, paths } of sources) {
      const entries = await listTree(this.git, commit);
      // A file in a submodule is restored by restoring the submodule's commit.
      const submodules = [...entries].flatMap(([path, { mode }]) => (mode === SUBMODULE ? path : []));
      const tracked = paths.map((path) => submodules.find((submodule) => isWithin(path, submodule)) ?? path);
      const rows = tracked.map(
        (path) => `${entries.get(path)?.mode ?? "0"} ${entries.get(path)?.id ?? "0".repeat(tip.length)}\t${path}\0`,
      );
      await this.git.text(["update-index", "-z", "--index-info"], { env, input: rows.join("") });
    }
    const tree = await this.git.text(["write-tree"], { env });
    return tree === (await this.treeOf(tip))
      ? undefined
      : this.git.text(["commit-tree", "--no-gpg-sign", "-p", tip, tree], { input: message });
  }

  race(ledgerRef: string): Promise<void> {
    return raceOn(this.git, this.remote, ledgerRef);
  }

  /** Force-pushes a commit to one of planlock's own refs. Returns git's error if the push fails. */
  async publish(commit: string, ref: string): Promise<string | undefined> {
    const args = ["push", "-q", "--no-verify", "--", this.remote.url, `+${commit}:${ref}`];
    const push = async () => {
      const { code, stderr } = await this.git.attempt(args, { env: this.remote.env });
      if (code === 0) return;
      if (DENIED.test(stderr)) this.remote.refused?.();
      throw new PushFailed(stderr.trim());
    };
    try {
      await pRetry(push, { retries: 1, minTimeout: 0 });
      return undefined;
    } catch (error) {
      if (error instanceof PushFailed) return error.message;
      throw error;
    }
  }

  /**
   * Puts a signed twin of a commit on one of planlock's own branches. Git first brings the tree to the ref `via`, with
   * every mode and submodule as it is. Returns the error if either step fails.
   */
  async publishSigned(commit: string, message: string, via: string, branch: string): Promise<string | undefined> {
    const unsigned = {
      tree: await this.treeOf(commit),
      parent: await this.git.text(["rev-parse", `${commit}^`]),
      message,
    };
    return (await this.publish(commit, via)) ?? this.signer.publish(unsigned, branch);
  }

  private treeOf(commit: string): Promise<string> {
    return this.git.text(["rev-parse", `${commit}^{tree}`]);
  }
}
