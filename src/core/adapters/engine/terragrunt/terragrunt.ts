import { realpath } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { isAtLeast, OLDEST, tooOld } from "../../../domain/engine/versions.js";
import { lastDocumentIn } from "../../../domain/json-document.js";
import { secretsInOutputs } from "../../../domain/plan/state-secrets.js";
import type { Environment, Finished } from "../../process.js";
import { noteFetchedUnit } from "../../programs/fetched.js";
import { LEFT_BEHIND, type Launched, type Launcher, type LaunchOptions } from "../../programs/launcher.js";
import { ProgramFailed, type CallOptions, type Shell } from "../../programs/shell.js";
import { hidingVariables, OWN, Relay, type Answer, type RelaySettings, type Workspaces } from "./relay.js";

/**
 * These override the job's settings, so that Terragrunt logs its warnings but none of the values that `debug` prints.
 */
export const SETTINGS = {
  ...{ TG_NON_INTERACTIVE: "true", TG_NO_COLOR: "true", TG_TF_FORWARD_STDOUT: "true" },
  ...{ TG_LOG_FORMAT: "bare", TG_LOG_LEVEL: "info", TG_LOG_DISABLE: undefined, TG_LOG_CUSTOM_FORMAT: undefined },
  ...{ TERRAGRUNT_LOG_LEVEL: undefined, TERRAGRUNT_LOG_DISABLE: undefined, TERRAGRUNT_LOG_CUSTOM_FORMAT: undefined },
};

/** Terragrunt must ask the engine for a dependency's outputs, where the relay sees which of them are sensitive. */
const THROUGH_THE_ENGINE = {
  TG_NO_DEPENDENCY_FETCH_OUTPUT_FROM_STATE: "true",
  TG_DEPENDENCY_FETCH_OUTPUT_FROM_STATE: undefined,
  TERRAGRUNT_FETCH_DEPENDENCY_OUTPUT_FROM_STATE: undefined,
};

/** Without this, older versions create or change the state's bucket, for a plan that nobody has reviewed. */
const NO_BOOTSTRAP = "require-explicit-bootstrap";

/** Terragrunt ended without starting the engine. */
export class EngineNotStarted extends ProgramFailed {}

const printedBy = async (shell: Shell, cwd: string, args: string[]): Promise<string> =>
  (await shell.attempt("terragrunt", args, { cwd, secret: true })).stdout.toString();

export async function assertSupported(shell: Shell, cwd: string): Promise<void> {
  const [, version] = /version v?(\d+\.\d+\.\d+)/.exec(await printedBy(shell, cwd, ["--version"])) ?? [];
  if (version && !isAtLeast(version, OLDEST.terragrunt)) throw tooOld("terragrunt", version);
  // A build from source calls itself `latest`, and is known by its commands.
  const help = version ? "" : await printedBy(shell, cwd, ["--help"]);
  if (help && !/^\s+render\s/m.test(help)) throw tooOld("terragrunt");
}

/** Terragrunt, for one unit. */
export class Terragrunt implements Launcher {
  workDir: string;
  added: Environment = {};
  workspaces: Workspaces = { unit: "default", dependencies: "default" };
  /** The sensitive outputs of the unit's dependencies, as far as Terragrunt has read them. */
  readonly secretsOfDependencies = new Set<string>();
  /** How often the engine has told Terragrunt that a dependency has no outputs. */
  emptyReads = 0;
  private initialised: string | undefined;
  private pullsStates = false;
  private trustsMarks = true;

  private constructor(
    private readonly shell: Shell,
    private readonly relay: Relay,
    /** The output of `terragrunt info strict list`, which shows what this version does by default. */
    private readonly controls: string,
  ) {
    this.workDir = shell.cwd;
  }

  /** `folder` is private, and outside the workspace. */
  static async open(shell: Shell, folder: string, name: string, program: string): Promise<Terragrunt> {
    await assertSupported(shell, shell.cwd);
    const relay = await Relay.write(join(folder, "relay"), name, program);
    return new Terragrunt(shell, relay, await printedBy(shell, shell.cwd, ["info", "strict", "list"]));
  }

  get unitDir(): string {
    return this.shell.cwd;
  }

  /**
   * Fetches the unit's source, and sets `workDir` to its folder.
   * A failure is ignored here, since `init` reports it.
   */
  async locate(env: Environment): Promise<void> {
    const { stdout } = await this.ask(["info", "print"], { env });
    const { data } = z.object({ working_dir: z.string() }).safeParse(lastDocumentIn(stdout.toString()));
    this.workDir = data?.working_dir ?? this.workDir;
    if (data) await noteFetchedUnit(data.working_dir);
  }

  async launch(
    [command = "", ...args]: string[],
    { workspace, afresh, copy, ...options }: LaunchOptions,
  ): Promise<Launched> {
    const env = this.envFor(options.env, { workspace, copy, ownArgs: args, remove: afresh ? LEFT_BEHIND : [] });
    const finished = await this.run(["run", "--", command, OWN, ...hidingVariables(args)], { ...options, env });
    const call = await this.relay.takeCall();
    if (!call) {
      throw new EngineNotStarted(
        `\`terragrunt\` did not start the engine's \`${command}\`.`,
        finished.stderr,
        finished.code === 0
          ? "Remove the unit's `exclude`, `skip` or `engine`, or have planlock ignore it."
          : undefined,
      );
    }
    this.initialised = call.dir;
    // The engine reports its real path, which would seem to be outside a checkout that is behind a symbolic link.
    this.workDir = call.dir.replace(await realpath(this.unitDir), () => this.unitDir);
    const given = { ...this.shell.env, ...env };
    this.added = Object.fromEntries(Object.entries(call.env).filter(([name, value]) => given[name] !== value));
    return { ...finished, ...call, code: finished.code === 0 ? call.code : finished.code };
  }

  /** One of Terragrunt's own commands. What it prints may hold values, and stays out of the log. */
  ask(args: string[], { env, cwd }: Pick<CallOptions, "env" | "cwd">): Promise<Finished> {
    return this.run(args, { cwd: cwd ?? this.unitDir, env: this.envFor(env, { remove: [] }), secret: true });
  }

  /** Returns the states whose outputs Terragrunt reads during `work`. */
  async statesReadIn(work: () => Promise<void>): Promise<string[]> {
    this.pullsStates = true;
    await work().finally(() => (this.pullsStates = false));
    return this.relay.takeStates();
  }

  /** From now on, these units have these outputs. Returns the stacks whose earlier answers Terragrunt has read. */
  async assume(answers: Answer[]): Promise<string[]> {
    const real = answers.map(async (answer) => ({
      ...answer,
      dir: await realpath(answer.dir).catch(() => answer.dir),
    }));
    return this.relay.answer(await Promise.all(real));
  }

  /** From now on, every output of a dependency counts as sensitive. */
  distrustOutputs(): void {
    this.trustsMarks = false;
    this.shell.note("A unit that this one's dependencies read could not be read, so all their outputs are masked.\n");
  }

  /** Keeps a `terragrunt` that a step runs from initialising the unit anew. */
  get envOfSteps(): Environment {
    const { initialised, workspaces } = this;
    return this.relay.envFor({ remove: [], workspaces, initialised });
  }

  private async run(args: string[], options: CallOptions): Promise<Finished> {
    // Terragrunt assumes that the engine got the signal too, and forwards it too late for a cancelled job.
    // So the whole process group gets the signal.
    const finished = await this.shell.attempt("terragrunt", args, { ...options, group: true });
    const outputs = await this.relay.takeOutputs();
    this.emptyReads += outputs.filter((json) => /^\{\s*\}$/m.test(json)).length;
    for (const secret of outputs.flatMap((json) => secretsInOutputs(json, this.trustsMarks)))
      this.secretsOfDependencies.add(secret);
    this.shell.keepSecret(this.secretsOfDependencies);
    return finished;
  }

  private envFor(env: Environment | undefined, settings: Omit<RelaySettings, "workspaces">): Environment {
    const { initialised, workspaces, shell, pullsStates } = this;
    const strict = [{ ...shell.env, ...env }.TG_STRICT_CONTROL || [], NO_BOOTSTRAP].flat().join();
    return {
      ...{ ...env, ...SETTINGS, ...THROUGH_THE_ENGINE, TF_CLI_ARGS: undefined },
      TF_WORKSPACE: workspaces.unit === "default" ? undefined : workspaces.unit,
      // Fetching the source anew would throw away what `init` has set up, the workspace too.
      ...(initialised && { TG_SOURCE_UPDATE: undefined, TERRAGRUNT_SOURCE_UPDATE: undefined }),
      ...(this.controls.includes(NO_BOOTSTRAP) && { TG_STRICT_CONTROL: strict }),
      // An older `render` would first read every unit of the repository, to list this one's dependents.
      ...(!this.controls.includes("disable-dependent-modules") && { TG_RENDER_DISABLE_DEPENDENT_MODULES: "true" }),
      ...this.relay.envFor({ ...settings, workspaces, initialised, pullsStates }),
    };
  }
}
