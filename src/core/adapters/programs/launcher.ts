import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Environment, Finished } from "../process.js";
import type { CallOptions, Shell } from "./shell.js";

/** The files in which another stack of the same directory may have left its backend and its selected workspace. */
export const LEFT_BEHIND = [".terraform/terraform.tfstate", ".terraform/environment"];

export interface LaunchOptions extends CallOptions {
  /** The engine's `TF_WORKSPACE`. Without it the engine uses the selected workspace. */
  workspace?: string;
  /** Removes `LEFT_BEHIND` first. */
  afresh?: boolean;
  /** A copy of the working directory, in which the engine is to run. */
  copy?: string;
}

/** A command that has ended, with the arguments and the environment that the engine really got. */
export interface Launched extends Finished {
  args: string[];
  env: Environment;
  /** When the engine itself ran, by this machine's clock. Terragrunt's hooks come before and after. */
  span: Span;
}

export interface Span {
  began: number;
  ended: number;
}

/** Starts `init`, `plan` and `apply`: directly, or through Terragrunt. */
export interface Launcher {
  /** The engine's working directory. With Terragrunt it is certain only after the first command. */
  readonly workDir: string;
  /** What the launcher adds to the engine's environment. */
  readonly added: Environment;
  launch(args: string[], options: LaunchOptions): Promise<Launched>;
}

export class DirectLauncher implements Launcher {
  readonly added = {};

  constructor(
    private readonly program: string,
    private readonly shell: Shell,
  ) {}

  get workDir(): string {
    return this.shell.cwd;
  }

  async launch(args: string[], { workspace, afresh, copy, ...options }: LaunchOptions): Promise<Launched> {
    if (afresh) for (const file of LEFT_BEHIND) await rm(join(this.workDir, file), { force: true });
    const env = { ...this.shell.env, ...options.env, TF_WORKSPACE: workspace };
    const began = Date.now();
    const finished = await this.shell.attempt(this.program, args, { ...options, ...(copy && { cwd: copy }), env });
    return { ...finished, args, env, span: { began, ended: Date.now() } };
  }
}
