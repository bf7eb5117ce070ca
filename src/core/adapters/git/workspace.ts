import { existsSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { sha256 } from "../../domain/digest.js";
import { UserError } from "../../domain/user-error.js";
import type { Git } from "./git.js";
import { fetchFrom, type Remote } from "./remote.js";

/** `--unshallow` that also works on a complete repository. A shallow history can name the wrong merge base. */
const WHOLE_HISTORY = "--depth=2147483647";
const EPOCH = { GIT_AUTHOR_DATE: "@0 +0000", GIT_COMMITTER_DATE: "@0 +0000" };

export type Merge = { kind: "merged"; commit: string; tree: string } | { kind: "conflict"; paths: string[] };

/** The job's checkout: its history, and the tree that the engine runs in. */
export class Workspace {
  private readonly tips = new Map<string, string | undefined>();
  private readonly fetched = new Set<string>();

  private constructor(
    readonly git: Git,
    private readonly remote: Remote,
    private readonly emptyFolder: string,
  ) {}

  static async open(git: Git, remote: Remote, scratch: string): Promise<Workspace> {
    // A job that only keeps locks needs no checkout step.
    if (!existsSync(join(git.cwd, ".git"))) await git.text(["init", "-q", "--template="]);
    return new Workspace(git, remote, await mkdtemp(join(scratch, "empty-")));
  }

  get root(): string {
    return this.git.cwd;
  }

  /** The branch's tip as this run last saw it. Undefined if there is no such branch. */
  async tipOf(branch: string): Promise<string | undefined> {
    return this.tips.has(branch) ? this.tips.get(branch) : this.fetchTip(branch);
  }

  async fetchTip(branch: string): Promise<string | undefined> {
    const found = await fetchFrom(this.git, this.remote, this.depth(), [`+refs/heads/${branch}:refs/planlock/base`]);
    const tip = found ? await this.git.text(["rev-parse", "refs/planlock/base"]) : undefined;
    this.tips.set(branch, tip);
    if (tip) this.fetched.add(tip);
    return tip;
  }

  /**
   * The pull requests in a merge group, those ahead of its own first. Undefined once it has left the queue.
   * By the queue's branches, since GitHub can refuse its API for the queue to a job's token.
   */
  async inGroup(branch: string, head: string): Promise<number[] | undefined> {
    const [theirs, ours] = [`refs/heads/gh-readonly-queue/${branch}/pr-`, "refs/planlock/queue/"];
    await fetchFrom(this.git, this.remote, ["--prune", ...this.depth()], [`+${theirs}*:${ours}*`]);
    const listed = await this.git.text(["for-each-ref", "--format=%(objectname) %(refname)", ours]);
    const entries = [...listed.matchAll(/^(\w+) refs\/planlock\/queue\/(\d+)-\w+$/gm)];
    const base = await this.tipOf(branch);
    if (!base || !entries.some(([, commit]) => commit === head)) return undefined;
    const steps = await this.stepsBetween(base, head);
    return steps.flatMap((step) => entries.flatMap(([, commit, number]) => (commit === step ? Number(number) : [])));
  }

  /** False if GitHub no longer has one of them. */
  async fetchCommits(...commits: string[]): Promise<boolean> {
    const wanted = commits.filter((commit) => !this.fetched.has(commit));
    if (wanted.length > 0 && !(await fetchFrom(this.git, this.remote, this.depth(), wanted))) return false;
    for (const commit of wanted) this.fetched.add(commit);
    return true;
  }

  /** Once the history is whole, git without a depth downloads only what is missing, which is often nothing. */
  private depth(): string[] {
    const has = (name: string) => existsSync(join(this.root, ".git", name));
    return has("objects") && !has("shallow") ? [] : [WHOLE_HISTORY];
  }

  /** The same two commits give the same merge commit in every job. */
  async merge(base: string, head: string): Promise<Merge> {
    // From an empty folder, so that the checked-out `.gitattributes` has no say in the result.
    const { code, stdout, stderr } = await this.git.attempt(
      [
        `--git-dir=${join(this.root, ".git")}`,
        "--work-tree=.",
        "merge-tree",
        "--write-tree",
        "-z",
        "--name-only",
        "--no-messages",
        base,
        head,
      ],
      { cwd: this.emptyFolder },
    );
    const [tree, ...paths] = stdout.toString().split("\0").filter(Boolean);
    if (!tree) {
      throw new UserError(
        `git could not merge the pull request into its base: ${stderr.trim()}`,
        "The two must share history, and the runner needs git 2.38 or newer.",
      );
    }
    if (code !== 0) return { kind: "conflict", paths };
    const args = ["commit-tree", "--no-gpg-sign", "-p", base, "-p", head, "-m", "planlock", tree];
    return { kind: "merged", tree, commit: await this.git.text(args, { env: EPOCH }) };
  }

  /** The commits that a branch went through after `from`, oldest first. */
  async stepsBetween(from: string, to: string): Promise<string[]> {
    return (await this.git.text(["rev-list", "--first-parent", "--reverse", `${from}..${to}`]))
      .split("\n")
      .filter(Boolean);
  }

  /** For a commit that this job may have made itself. */
  async has(commit: string): Promise<boolean> {
    return (await this.git.attempt(["cat-file", "-e", `${commit}^{commit}`])).code === 0;
  }

  async contains(commit: string, ancestor: string): Promise<boolean> {
    return (await this.git.attempt(["merge-base", "--is-ancestor", ancestor, commit])).code === 0;
  }

  /** A first commit stands for its own parent. */
  async parentOf(commit: string): Promise<string> {
    return (await this.git.text(["rev-list", "--first-parent", "-2", commit])).split("\n").at(-1) ?? commit;
  }

  forkPoint(base: string, head: string): Promise<string> {
    return this.git.text(["merge-base", base, head]);
  }

  /** A digest of a pull request's own diff. Unlike a patch id, it sees white space and where an edit is. */
  async ownDiff(base: string, head: string): Promise<string> {
    const from = await this.forkPoint(base, head);
    return sha256(await this.git.bytes(["diff-tree", "-r", "-z", "--raw", "--no-renames", "--no-abbrev", from, head]));
  }

  /** Runs `work` on exactly that commit's files, and undoes its edits to them. Untracked files stay. */
  async at<T>(commit: string, work: () => Promise<T>): Promise<T> {
    const { code, stderr } = await this.git.attempt(["checkout", "-q", "--detach", "--no-overwrite-ignore", commit]);
    if (code !== 0) throw meddled(`The workspace could not be brought to the pull request's tree: ${stderr.trim()}`);
    await this.assertPristine();
    try {
      return await work();
    } finally {
      await this.git.text(["reset", "-q", "--hard"]);
    }
  }

  /** Digests are made of blob ids, which see neither an edited file nor a missing one. */
  private async assertPristine(): Promise<void> {
    const [edits, sparse] = await Promise.all([
      this.git.fields(["status", "--porcelain", "-z", "-uno", "--no-renames"]),
      this.git.text(["config", "--type=bool", "--default=false", "core.sparseCheckout"]),
    ]);
    if (sparse === "true")
      throw new UserError("The checkout is sparse.", "Remove `sparse-checkout` from the checkout step.");
    if (edits[0]) throw meddled(`\`${edits[0].slice(3)}\` in the workspace is not as the pull request has it.`);
  }

  /** Files that no commit accounts for: untracked, ignored or edited. */
  uncommitted(exclude: string[]): Promise<string[]> {
    return this.git.fields(["ls-files", "-z", "--others", "--modified", ...exclude.map((name) => `--exclude=${name}`)]);
  }
}

const meddled = (problem: string) =>
  new UserError(problem, "Move the job step that writes this file into a `run` step of the configuration's workflow.");
