import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { documentIn } from "../../domain/json-document.js";
import { MAX_PLAN_BYTES, parsePlan, planTooLarge, type Plan } from "../../domain/plan/parse.js";
import type { EngineName, Stack } from "../../domain/stacks/stack.js";
import { UserError } from "../../domain/user-error.js";
import type { Environment, Finished } from "../process.js";
import { inTurnAtPluginCache } from "./plugin-cache.js";
import type { ProviderCache } from "./provider-cache.js";
import { ProgramFailed, type CallOptions, type Shell } from "./shell.js";

export interface StepOptions {
  args: string[];
  env: Environment;
}

/** The backend as `init` configured it. Its settings hold secrets. */
const Backend = z.object({ type: z.string(), config: z.record(z.string(), z.unknown()) });
export type Backend = z.infer<typeof Backend>;

/** A plan file as `show -json` gives it. Both forms hold secrets in clear. */
export interface Shown {
  json: string;
  plan: Plan;
}

const QUIET = ["-input=false", "-no-color"];

/** The absolute directories of the dependencies that Terragrunt says it has mocked. */
export const mockedIn = (stderr: string): string[] =>
  [...stderr.matchAll(/Config (.+?)\/[^/]+ is a dependency of .+ mock outputs provided/g)].map(([, dir = ""]) => dir);

/** Terraform or OpenTofu for one stack, directly or through Terragrunt. */
export class Engine {
  /** Where the engine really runs. Terragrunt copies a unit elsewhere, so this is known after `init`. */
  workDir: string;

  constructor(
    readonly name: EngineName,
    readonly version: string,
    private readonly program: string,
    private readonly stack: Stack,
    private readonly shell: Shell,
  ) {
    this.workDir = shell.cwd;
  }

  get workspace(): string {
    return this.shell.env.TF_WORKSPACE ?? this.stack.workspace;
  }

  async init({ args, env }: StepOptions, providers: ProviderCache): Promise<void> {
    if (this.stack.engine.terragrunt) this.workDir = await this.terragruntWorkDir(env);
    // Another variant of this directory may have left its backend and workspace here.
    for (const file of [".terraform/terraform.tfstate", ".terraform/environment"]) {
      await rm(join(this.workDir, file), { force: true });
    }
    const settings = this.stack.backendConfig.map((setting) => `-backend-config=${setting}`);
    const init = () => this.succeed(["init", ...QUIET, ...settings, ...args], { env });
    await providers.around(this.workDir, () => inTurnAtPluginCache({ ...this.shell.env, ...env }, init));
    if (this.stack.engine.terragrunt) this.assertWorkDir();
    if (this.workspace === "default" || this.shell.env.TF_WORKSPACE) return;
    await this.succeed(["workspace", "select", "-no-color", "-or-create=true", this.workspace], { env });
  }

  /** Undefined where the configuration has no backend block. */
  async backend(): Promise<Backend | undefined> {
    const text = await readFile(join(this.workDir, ".terraform/terraform.tfstate"), "utf8").catch(() => "");
    return z.object({ backend: Backend }).safeParse(documentIn(text)).data?.backend;
  }

  /** Without the backend's lock, so that a read-only role suffices and a cancelled plan leaves nothing behind. */
  plan(file: string, destroy: boolean, { args, env }: StepOptions): Promise<Finished> {
    const varFiles = this.stack.varFiles.map((path) => `-var-file=${path}`);
    const mode = destroy ? ["-destroy"] : [];
    return this.call(["plan", ...QUIET, "-lock=false", ...mode, ...varFiles, ...args, `-out=${file}`], {
      env,
      secret: true,
    });
  }

  async show(file: string, env: Environment): Promise<Shown> {
    const limit = { bytes: MAX_PLAN_BYTES, error: planTooLarge };
    const json = await this.succeed(["show", "-no-color", "-json", file], { env, secret: true, limit });
    return { json, plan: parsePlan(json) };
  }

  /** `fmt`, `validate` or `test`. They need no inputs, so Terragrunt and its dependencies are left out. */
  check(args: string[], cwd = this.workDir): Promise<Finished> {
    return this.shell.attempt(this.program, args, { cwd });
  }

  /** As an event stream, which says how far the apply got and, unlike the text, prints no outputs. */
  apply(
    file: string,
    lockTimeout: number,
    { args, env }: StepOptions,
    onLine: (line: string) => void,
  ): Promise<Finished> {
    const wait = `-lock-timeout=${Math.ceil(lockTimeout / 1000)}s`;
    return this.call(["apply", ...QUIET, "-json", wait, ...args, "-lock=true", file], { env, secret: true, onLine });
  }

  /** What a command that changes nothing prints. It stays out of the log. */
  ask(args: [string, ...string[]], env: Environment): Promise<string> {
    return this.succeed(args, { env, secret: true });
  }

  /** Empty before the first apply. */
  pullState(): Promise<string> {
    return this.succeed(["state", "pull"], { secret: true });
  }

  /** The addresses in the state. Empty before the first apply. */
  async listState(): Promise<string[]> {
    const { code, stdout, stderr } = await this.call(["state", "list", "-no-color"], { secret: true });
    if (code === 0) return stdout.toString().split("\n").filter(Boolean);
    if (stderr.includes("No state file was found")) return [];
    throw new ProgramFailed(`\`${this.name} state list\` failed.`, stderr);
  }

  /** The state that an apply could not write to its backend. */
  erroredState(): Promise<Buffer | undefined> {
    return readFile(join(this.workDir, "errored.tfstate")).catch(() => undefined);
  }

  async forceUnlock(id: string): Promise<void> {
    await this.succeed(["force-unlock", "-no-color", "-force", "--", id]);
  }

  private async succeed(args: [string, ...string[]], options?: CallOptions): Promise<string> {
    const { code, stdout, stderr } = await this.call(args, options);
    if (code !== 0) throw new ProgramFailed(`\`${this.name} ${args[0]}\` failed.`, stderr);
    return stdout.toString();
  }

  private call(args: string[], options: CallOptions = {}): Promise<Finished> {
    if (!this.stack.engine.terragrunt) return this.shell.attempt(this.program, args, options);
    return this.terragrunt(["run", "--", ...args], options);
  }

  private terragrunt(args: string[], options: CallOptions): Promise<Finished> {
    const env = {
      ...options.env,
      TG_TF_PATH: this.program,
      TG_NON_INTERACTIVE: "true",
      TG_NO_COLOR: "true",
      TG_TF_FORWARD_STDOUT: "true",
      TG_LOG_FORMAT: "bare",
    };
    // Terragrunt takes it that the engine got the signal too, and passes its own on only after a cancelled job is gone.
    return this.shell.attempt("terragrunt", args, { ...options, env, group: true });
  }

  /** Where `info print` may not use mock outputs and `init` may, it names the unit's own directory without an error. */
  private assertWorkDir(): void {
    if (this.workDir !== this.shell.cwd || !existsSync(join(this.workDir, ".terragrunt-cache"))) return;
    throw new UserError(
      "`terragrunt` could not read the outputs of the unit's dependencies.",
      "Apply them first. For a preview until then, remove `mock_outputs_allowed_terraform_commands`: planlock applies no plan that was made on mock outputs.",
    );
  }

  private async terragruntWorkDir(env: Environment): Promise<string> {
    const { stdout, stderr } = await this.terragrunt(["info", "print"], { env, secret: true });
    const { data } = z.object({ working_dir: z.string() }).safeParse(documentIn(stdout.toString()));
    if (!data) throw new ProgramFailed("`terragrunt` could not read the unit.", stderr);
    return data.working_dir;
  }
}
