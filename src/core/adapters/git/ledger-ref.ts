import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { parseLedger, type Ledger } from "../../domain/ledger/state.js";
import { UserError } from "../../domain/user-error.js";
import type { Environment } from "../process.js";
import { Git } from "./git.js";
import { DENIED, fetchFrom, type Remote } from "./remote.js";

export interface Tip {
  commit: string;
  ledger: Ledger;
}

/** `unsure` is a lost race or a lost reply. Only the ledger's recent event ids tell which. */
export type Push = { kind: "landed" } | { kind: "unsure"; detail: string };

/** The git ref that holds the ledger, seen through a private repository. */
export class LedgerRef {
  private constructor(
    private readonly git: Git,
    private readonly remote: Remote,
    readonly name: string,
  ) {}

  static async open(scratch: string, env: Environment, remote: Remote, name: string): Promise<LedgerRef> {
    const folder = await mkdtemp(join(scratch, "ledger-"));
    const git = new Git(folder, { ...env, GIT_DIR: folder });
    await git.text(["init", "-q", "--bare", "--template="]);
    return new LedgerRef(git, remote, name);
  }

  async read(): Promise<Tip | undefined> {
    if (!(await fetchFrom(this.git, this.remote, ["--depth=1"], [`+${this.name}:refs/tip`]))) return undefined;
    const [commit, state] = await Promise.all([
      this.git.text(["rev-parse", "refs/tip"]),
      this.git.attempt(["cat-file", "blob", "refs/tip:state.json"]),
    ]);
    return { commit, ledger: parseLedger(state.stdout.toString()) };
  }

  /** Pushes one child of `parent`. It is never forced, so of two racing pushes only one lands. */
  async append(parent: string | undefined, ledger: Ledger, message: string): Promise<Push> {
    const { git, remote } = this;
    const blob = await git.text(["hash-object", "-w", "--stdin"], { input: `${JSON.stringify(ledger)}\n` });
    const tree = await git.text(["mktree"], { input: `100644 blob ${blob}\tstate.json\n` });
    const commit = await git.text(["commit-tree", tree, ...(parent ? ["-p", parent] : [])], { input: message });

    const push = await git.attempt(["push", "--porcelain", "--", remote.url, `${commit}:${this.name}`], {
      env: remote.env,
    });
    if (push.code === 0) return { kind: "landed" };

    const detail = `${push.stderr}${push.stdout.toString()}`.trim();
    if (DENIED.test(detail)) {
      throw new UserError("This job's token may not write to the ledger.", remote.ifDenied);
    }
    if (/hook declined|GH013|refusing to allow/.test(detail)) {
      throw new UserError(
        `A repository rule refused the push to \`${this.name}\`: ${detail}`,
        "Exempt that ref from the rule, or choose another with `locks.ledger_ref`.",
      );
    }
    return { kind: "unsure", detail };
  }

  /** The bodies of all commit messages, oldest first. */
  async history(): Promise<string[] | undefined> {
    if (!(await fetchFrom(this.git, this.remote, [], [`+${this.name}:refs/tip`]))) return undefined;
    return this.git.fields(["log", "-z", "--reverse", "--format=%b", "refs/tip"]);
  }
}
