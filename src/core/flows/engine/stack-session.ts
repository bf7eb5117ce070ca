import { mkdtemp } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import type { Backend, Engine, StepOptions } from "../../adapters/engine/engine.js";
import { findEngine } from "../../adapters/engine/find-engine.js";
import type { Shell } from "../../adapters/engine/shell.js";
import { digestOf } from "../../domain/digest.js";
import { quote } from "../../domain/render/prose.js";
import { backendIdentity } from "../../domain/stacks/backend.js";
import type { Stack } from "../../domain/stacks/stack.js";
import { UserError } from "../../domain/user-error.js";
import type { Services } from "../services.js";
import type { Steps } from "./steps.js";

/** Discovery sees the configuration, and these may come from the job. */
const FILLS_BACKEND = /^(TF_CLI_ARGS(_init)?|TF_HTTP_ADDRESS|PG_CONN_STR|TF_CLOUD_ORGANIZATION)$/;

/** Where a stack's state turned out to be. */
export interface Whereabouts {
  workspace: string;
  /** The backend identity, or just its type where the settings do not locate the state. */
  backend: string;
  identity?: string;
}

/** One stack's steps, its engine and its plan file, from `init` to the end of a plan or an apply. */
export class StackSession {
  /** The engine that made the saved plan, which no other version can read. */
  plannedWith: string | undefined;
  private found: Engine | undefined;

  private constructor(
    private readonly s: Services,
    readonly stack: Stack,
    readonly steps: Steps,
    readonly planFile: string,
  ) {}

  static async open(s: Services, stack: Stack, hooks: Steps): Promise<StackSession> {
    const planFile = join(await mkdtemp(join(s.scratch, "stack-")), "tfplan");
    const session = new StackSession(s, stack, hooks.forStack(stack, planFile), planFile);
    session.shell.keepSecretsOf({ settings: stack.backendConfig, ...stack.env });
    session.keepVariablesSecret();
    return session;
  }

  get shell(): Shell {
    return this.steps.shell;
  }

  /** Found at its first use, since an earlier step may install it. */
  async engine(): Promise<Engine> {
    this.keepVariablesSecret();
    return (this.found ??= await findEngine(this.stack, this.shell, this.s.installer, this.plannedWith));
  }

  readonly init = async (options: StepOptions): Promise<void> => {
    if (this.stack.missingBackendConfig && !Object.keys(this.shell.env).some((name) => FILLS_BACKEND.test(name))) {
      throw new UserError(
        `The backend block of ${quote(this.stack.name)} is empty, so its state cannot be found.`,
        "Give its settings in the `backend-config` input, or under `backend_config` in `.github/planlock.yml`.",
      );
    }
    const engine = await this.engine();
    await engine.init(
      { ...options, env: { ...this.s.modulesAccess(this.shell.env), ...options.env } },
      this.s.providers,
    );
    this.shell.keepSecretsOf((await engine.backend())?.config ?? {});
  };

  async whereabouts(): Promise<Whereabouts> {
    const engine = await this.engine();
    const backend = await engine.backend();
    if (!backend || this.wouldBeLost(backend, engine.workspace)) {
      throw new UserError(
        `${quote(this.stack.name)} keeps its state in a local file, which would be lost with this runner.`,
        "Give it a remote `backend`, and move any existing state there with `init -migrate-state`.",
      );
    }
    const { workspace } = engine;
    const identity = backendIdentity(backend.type, backend.config, workspace, this.stack.backendEnv);
    return { workspace, backend: identity ?? backend.type, identity };
  }

  /** Prints what the stack's programs said, now that its secrets are known. */
  flush(phase: string): void {
    this.s.log.section(`${phase} ${this.stack.name}`, this.shell.takeTranscript());
  }

  private wouldBeLost({ type, config }: Backend, workspace: string): boolean {
    if (type !== "local") return false;
    const path = workspace === "default" ? config.path : config.workspace_dir;
    return (
      this.s.ephemeral || typeof path !== "string" || !isAbsolute(path) || path.startsWith(`${this.s.workspace.root}/`)
    );
  }

  /** Until there is a plan, only the declarations say which values are sensitive. */
  private keepVariablesSecret(): void {
    const secret = [...this.stack.sensitiveVariables, ...this.s.rules.volatile_variables];
    this.shell.keepSecret(secret.flatMap((name) => this.shell.env[`TF_VAR_${name}`] ?? []));
  }
}

/** The job's variables that shape a plan, as a text to be digested with the key. */
export function variablesOf({ env, rules }: Services): string {
  const volatile = rules.volatile_variables.map((name) => `TF_VAR_${name}`);
  const shapes = (name: string) => /^TF_(VAR_|CLI_ARGS(_plan)?$)/.test(name) && !volatile.includes(name);
  return digestOf(Object.fromEntries(Object.entries(env).filter(([name]) => shapes(name))));
}
