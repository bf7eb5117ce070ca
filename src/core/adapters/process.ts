import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { UserError } from "../domain/user-error.js";

export type Environment = Readonly<Record<string, string | undefined>>;

export interface RunOptions {
  cwd: string;
  /** The child's whole environment: nothing is inherited. */
  env: Environment;
  input?: string;
  /** Gives the child its own process group, so that a terminal's Ctrl-C does not reach it a second time. */
  detached?: boolean;
  onStart?: (child: ChildProcess) => void;
}

export interface Finished {
  /** Null when a signal ended the program. */
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

/** Runs a program without a shell. A failing exit is a result, not an error. */
export async function run(program: string, args: readonly string[], options: RunOptions): Promise<Finished> {
  const { input, onStart, ...spawnOptions } = options;
  const child = spawn(program, args, spawnOptions);
  try {
    await once(child, "spawn");
  } catch (cause) {
    throw new UserError(`\`${program}\` could not be started.`, "Install it, and put it on PATH.", { cause });
  }
  onStart?.(child);
  // A child may exit without reading its input; its exit code tells that story.
  child.stdin.on("error", () => undefined).end(input);
  const [stdout, stderr] = await Promise.all([buffer(child.stdout), buffer(child.stderr), once(child, "close")]);
  return { code: child.exitCode, stdout, stderr: stderr.toString() };
}
