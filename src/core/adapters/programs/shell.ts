import { comment, either, push, type Advice } from "../../domain/advice.js";
import { credentialsIn } from "../../domain/credentials.js";
import { addressesIn, headlinesOf } from "../../domain/plan/addresses-only.js";
import type { Scrubber } from "../../domain/scrubber.js";
import { UserError } from "../../domain/user-error.js";
import { run, type Environment, type Finished, type RunOptions } from "../process.js";

/** A program of the user's, or the engine, failed. `output` is what it printed, not yet scrubbed. */
export class ProgramFailed extends UserError {
  constructor(
    problem: string,
    readonly output: string,
    remedy: Advice = either(push("fix what its output names"), comment("plan", { note: "to try again" })),
  ) {
    super(problem, remedy);
  }
}

export type CallOptions = Partial<
  Pick<RunOptions, "env" | "cwd" | "input" | "group" | "onLine" | "outputFile" | "limit">
> & {
  /** Keeps standard output out of the transcript: it holds values in clear. */
  secret?: boolean;
};

/**
 * Where one stack's programs run. Steps change its environment and add to its secrets as they go, so what the
 * programs print is held back until those secrets are known.
 */
export class Shell {
  private transcript = "";

  constructor(
    readonly cwd: string,
    public env: Environment,
    readonly scrubber: Scrubber,
    readonly cancel: AbortSignal,
    /** Whether only resource addresses may be shown, and no values. */
    public addressesOnly: boolean,
  ) {}

  /** What may be shown of a program's output. */
  printable(output: string): string {
    return this.captured(this.addressesOnly ? headlinesOf(output) : output);
  }

  /** What may be shown of an output that a step's `capture_output` asks for. */
  captured(output: string): string {
    return this.scrubber.scrub(this.scrubber.lacksSecrets ? addressesIn(output) : output);
  }

  keepSecret(secrets: Iterable<string>): void {
    this.scrubber.learn(secrets);
  }

  /** Marks as secret the settings' values that look like credentials, or with `all` every string among them. */
  keepSecretsOf(settings: Record<string, unknown>, all = false): void {
    this.keepSecret(
      all ? Object.values(settings).filter((value) => typeof value === "string") : credentialsIn(settings),
    );
  }

  async attempt(program: string, args: string[], { secret, env, ...options }: CallOptions = {}): Promise<Finished> {
    const finished = await run(program, args, {
      cwd: this.cwd,
      ...options,
      env: { ...this.env, ...env },
      cancel: this.cancel,
    });
    this.transcript += (secret ? "" : finished.stdout.toString()) + finished.stderr;
    return finished;
  }

  /** Adds output that was kept out of the transcript, once its secrets are known. */
  note(output: string): void {
    this.transcript += output;
  }

  /** What has been printed since the last call, scrubbed. */
  takeTranscript(): string {
    const text = this.printable(this.transcript);
    this.transcript = "";
    return text;
  }
}
