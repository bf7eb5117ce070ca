import { run, type Environment, type Finished } from "../process.js";

interface CallOptions {
  input?: string;
  env?: Environment;
  cwd?: string;
}

/** Git, in one folder and with one environment. */
export class Git {
  constructor(
    readonly cwd: string,
    private readonly env: Environment,
  ) {}

  /** For commands whose failure means something. */
  attempt(args: readonly string[], { input, env, cwd = this.cwd }: CallOptions = {}): Promise<Finished> {
    // Some of git's messages are matched, so they must be in English.
    return run("git", args, { cwd, input, env: { ...this.env, LC_ALL: "C", ...env } });
  }

  async bytes(args: readonly string[], options?: CallOptions): Promise<Buffer> {
    const { code, stdout, stderr } = await this.attempt(args, options);
    if (code !== 0) throw new Error(`git ${args.join(" ")} failed: ${stderr.trim()}`);
    return stdout;
  }

  async text(args: readonly string[], options?: CallOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().trimEnd();
  }

  /** The fields of output that was asked for with `-z`. */
  async fields(args: readonly string[], options?: CallOptions): Promise<string[]> {
    return (await this.bytes(args, options)).toString().split("\0").slice(0, -1);
  }
}
