import { join } from "node:path";
import type { StepOptions } from "../../adapters/engine/engine.js";
import type { Oidc } from "../../adapters/oidc.js";
import type { Environment, Finished } from "../../adapters/process.js";
import { ProgramFailed, Shell } from "../../adapters/programs/shell.js";
import { expand } from "../../domain/config/expand.js";
import type { OidcStep } from "../../domain/config/oidc.js";
import type { HookStep, Step } from "../../domain/config/schema.js";
import { MAX_REPORT_BYTES, TOO_LARGE, type Printed } from "../../domain/plan/reports/read.js";
import type { Failure, Note } from "../../domain/plan/results.js";
import type { Stack } from "../../domain/stacks/stack.js";
import { quote } from "../../domain/text/quoting.js";
import { UserError } from "../../domain/user-error.js";
import type { Ports } from "../ports.js";

export type EngineSteps = Partial<Record<"init" | "plan" | "apply", (options: StepOptions) => Promise<void>>>;

/** Prints the environment on a descriptor of its own, so that the script may print what it likes. */
const SOURCE = 'exec 3>&1 1>&2; set -eu; source "$@"; env -0 >&3';
const SHELL_OWN = ["_", "PWD", "OLDPWD", "SHLVL"];

class ReportTooLarge extends Error {}

/** Runs a workflow's steps in one directory. After a failure, only the steps whose `run_on` allows it still run. */
export class Steps {
  /** What the steps with `report` have printed, not yet scrubbed. */
  readonly reported: Printed[] = [];
  private readonly printed: Note[] = [];
  private error: UserError | undefined;

  constructor(
    readonly shell: Shell,
    private readonly oidc: Oidc,
  ) {}

  /** Steps that run in the repository's root, as hooks do. `about` says what they run for. */
  static atRoot(
    {
      env,
      scrubber,
      cancel,
      rules,
      runner: { oidc },
      workspace: { root },
    }: Ports<"cancel" | "env" | "rules" | "runner" | "scrubber" | "workspace">,
    about: Environment,
  ): Steps {
    const addressesOnly = rules.plan.show === "addresses";
    return new Steps(
      new Shell(root, { ...env, ...variables({ ROOT: root }), ...about }, scrubber, cancel, addressesOnly),
      oidc,
    );
  }

  /**
   * Steps that run in a stack's directory, with the variables that have been set so far. An earlier failure fails the
   * stack too.
   */
  forStack(
    { name, dir, variant, workspace, env }: Pick<Stack, "name" | "dir" | "variant" | "workspace" | "env">,
    planFile: string,
  ): Steps {
    const { shell } = this;
    const own = variables({ DIR: dir, WORKSPACE: workspace, PLAN_FILE: planFile, TMPDIR: join(planFile, "..") });
    const steps = new Steps(
      new Shell(
        join(shell.cwd, dir),
        { ...(variant && { VARIANT: variant }), ...shell.env, ...own, PLANLOCK_STACK: name, ...env },
        shell.scrubber,
        shell.cancel,
        shell.addressesOnly,
      ),
      this.oidc,
    );
    steps.error = this.error;
    return steps;
  }

  async run(steps: readonly Step[], engine: EngineSteps = {}, failedElsewhere = false): Promise<void> {
    for (const step of steps) {
      const when = step.type === "run" ? step.run_on : "success";
      const hasFailed = failedElsewhere || this.error !== undefined;
      if (when !== "always" && (when === "failure") !== hasFailed) continue;
      this.shell.env = { ...this.shell.env, PLANLOCK_OUTCOME: hasFailed ? "failure" : "success" };
      await this.guard(async () => {
        if (step.type === "oidc") return this.signIn(step);
        if (step.type === "run" || step.type === "env") return this.runOwn(step);
        const env = this.expanded(step.env);
        const args = step.extra_args.map((arg) => expand(arg, { ...this.shell.env, ...env }));
        this.shell.keepSecretsOf({ args });
        await engine[step.type]?.({ env, args });
      });
    }
  }

  /** Runs `work` as a step: it is skipped after a failure, and a failure that it throws is recorded. */
  async attempt(work: () => Promise<void>): Promise<void> {
    if (!this.error) await this.guard(work);
  }

  /** Whether the first failure is of this class. */
  failedWith(kind: abstract new (...args: never[]) => Error): boolean {
    return this.error instanceof kind;
  }

  /** The first failure, scrubbed of every secret that is known by now. */
  get failure(): Failure | undefined {
    if (!this.error) return undefined;
    const { scrubber } = this.shell;
    const output = this.error instanceof ProgramFailed ? this.error.output : "";
    return {
      cause: scrubber.scrub(this.error.message),
      remedy: this.error.remedy,
      output: this.shell.printable(output),
    };
  }

  get notes(): Note[] {
    const { shell } = this;
    return this.printed.map(({ title, output }) => ({
      title: shell.scrubber.scrub(title),
      output: shell.captured(output),
    }));
  }

  private async guard(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.error ??= error;
    }
  }

  private async signIn(step: OidcStep): Promise<void> {
    const { shell } = this;
    const settings = Object.entries(step).map(([name, value]) => [
      name,
      typeof value === "string" ? expand(value, shell.env) : value,
    ]);
    shell.env = { ...shell.env, ...(await this.oidc.signIn(Object.fromEntries(settings) as OidcStep)) };
  }

  private async runOwn(step: Exclude<HookStep, OidcStep>): Promise<void> {
    const { shell } = this;
    const env = step.type === "run" ? this.expanded(step.env) : {};
    const [program = "", ...args] = step.cmd.map((word) => expand(word, { ...shell.env, ...env }));
    const sourced = step.type === "env" && step.method === "source";
    const title = step.cmd.join(" ");
    const { code, stdout, stderr } = sourced
      ? await shell.attempt("bash", ["-c", SOURCE, "bash", program, ...args], { secret: true })
      : step.type === "run" && step.report
        ? await this.runForReport({ format: step.report, title }, program, args, env)
        : await shell.attempt(program, args, { env, secret: step.type === "env" });

    if (step.type === "run" && step.capture_output) this.printed.push({ title, output: stdout.toString() + stderr });
    if (code !== 0 && !(step.type === "run" && step.ignore_errors)) {
      throw new ProgramFailed(
        `The step ${quote(title)} failed.`,
        step.type === "run" ? stdout.toString() + stderr : stderr,
      );
    }
    if (step.type === "run") return;

    const before = shell.env;
    if (step.method === "source") shell.env = parseEnvironment(stdout.toString());
    else
      shell.env = {
        ...before,
        [step.name]: step.trim_trailing_newlines ? stdout.toString().replace(/[\r\n]+$/, "") : stdout.toString(),
      };
    shell.keepSecretsOf(
      Object.fromEntries(Object.entries(shell.env).filter(([name, value]) => before[name] !== value)),
      step.sensitive,
    );
  }

  /** A program that passes the limit is stopped, which is a failure of its step like any other. */
  private async runForReport(
    step: Pick<Printed, "format" | "title">,
    program: string,
    args: string[],
    env: Environment,
  ): Promise<Finished> {
    const limit = { bytes: MAX_REPORT_BYTES, error: () => new ReportTooLarge() };
    try {
      const finished = await this.shell.attempt(program, args, { env, limit });
      const outcome = finished.code === 0 ? "succeeded" : "failed";
      this.reported.push({ ...step, output: finished.stdout.toString(), outcome });
      return finished;
    } catch (error) {
      if (!(error instanceof ReportTooLarge)) throw error;
      this.reported.push({ ...step, output: "", outcome: "too-large" });
      return { code: null, stdout: Buffer.alloc(0), stderr: TOO_LARGE };
    }
  }

  private expanded(env: Record<string, string>): Environment {
    const expanded = Object.fromEntries(
      Object.entries(env).map(([name, value]) => [name, expand(value, this.shell.env)]),
    );
    this.shell.keepSecretsOf(expanded);
    return expanded;
  }
}

/** Sets each variable under Stategraph's name too, so that Stategraph's scripts run unchanged. */
const variables = (values: Record<string, string>): Environment =>
  Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) =>
      ["PLANLOCK", "TERRATEAM"].map((tool) => [`${tool}_${name}`, value]),
    ),
  );

function parseEnvironment(text: string): Environment {
  const pairs = text
    .split("\0")
    .map((pair): [string, string] => [pair.slice(0, pair.indexOf("=")), pair.slice(pair.indexOf("=") + 1)]);
  return Object.fromEntries(pairs.filter(([name]) => name !== "" && !SHELL_OWN.includes(name)));
}
