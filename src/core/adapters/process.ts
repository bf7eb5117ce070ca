import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { UserError } from "../domain/user-error.js";

export type Environment = Readonly<Record<string, string | undefined>>;

export interface RunOptions {
  cwd: string;
  /** The child's whole environment: nothing is inherited. */
  env: Environment;
  input?: string;
  /** On abort the child gets one SIGINT, and is then waited for. */
  cancel?: AbortSignal;
  /** Sends that SIGINT to the child's children too, as a terminal would. */
  group?: boolean;
  onLine?: (line: string) => void;
  /** Ends the child, and throws this, once its standard output passes that size. */
  limit?: { bytes: number; error: () => Error };
}

export interface Finished {
  /** Null when a signal ended the program. */
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

/** Runs a program without a shell. A failing exit is a result, not an error. */
export async function run(program: string, args: readonly string[], options: RunOptions): Promise<Finished> {
  const { cwd, env, input, cancel, group, onLine, limit } = options;
  if (cancel?.aborted) return { code: null, stdout: Buffer.alloc(0), stderr: "The job was cancelled." };

  const child = spawn(program, args, { cwd, env, detached: group });
  const interrupt = () => (group && child.pid ? process.kill(-child.pid, "SIGINT") : child.kill("SIGINT"));
  cancel?.addEventListener("abort", interrupt);
  child.once("exit", () => cancel?.removeEventListener("abort", interrupt));

  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  let size = 0;
  child.stdout.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (limit && size > limit.bytes) child.kill();
    else stdout.push(chunk);
  });
  child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
  if (onLine) createInterface(child.stdout).on("line", onLine);
  // A child may exit without reading its input; its exit code tells that story.
  child.stdin.on("error", () => undefined).end(input);

  try {
    await once(child, "close");
  } catch (cause) {
    cancel?.removeEventListener("abort", interrupt);
    throw new UserError(`\`${program}\` could not be started.`, "Install it, and put it on PATH.", { cause });
  }
  if (limit && size > limit.bytes) throw limit.error();
  return { code: child.exitCode, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() };
}
